import os
from pathlib import Path

import pytest
from hypothesis import settings

# These start Snakemake, a cluster or other programs in nearly every test, or fit the real corpus.
SLOW_FILES = (
    "workflow/",
    "benchmarks/test_runs.py",
    "compute/test_cluster.py",
    "papers/test_target.py",
    "publish/test_target.py",
    "test_tutorial.py",
)

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party corpora that CHRONOTOPICS_TEST_DATA names; they are not ours to ship."""
    folder = os.environ.get("CHRONOTOPICS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set CHRONOTOPICS_TEST_DATA to a folder of the third-party corpora")
    return Path(folder).resolve()


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        path = item.path.relative_to(Path(__file__).parent).as_posix()
        if path.startswith(SLOW_FILES) or {"browser", "real_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
