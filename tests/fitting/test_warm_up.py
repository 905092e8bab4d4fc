import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from chronotopics.corpus.planted import plant

# The command, but reading lasts until any helper has ended. It says how many there were, and what it compiled itself.
SLOW_READER = """
import os, pathlib, psutil
from chronotopics.cli.app import app
from chronotopics.fitting import whole

def compiled():
    return {path.name for path in pathlib.Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc")}

def read(*arguments, original=whole.open_or_build):
    global helpers, before
    helpers = [child.wait() for child in psutil.Process().children()]
    before = compiled()
    return original(*arguments)

whole.open_or_build = read
app("fit texts.csv --out model --topics 3 --workers 2 --force".split(), standalone_mode=False)
print(helpers, sorted(compiled() - before))
"""


@pytest.mark.slow
def test_a_first_fit_has_its_kernels_compiled_while_it_reads_and_a_second_starts_no_helper(tmp_path):
    planted = plant(400, 100, 3, 6, length=40)
    texts = [" ".join(f"w{n}" for n in np.repeat(np.arange(100), row)) for row in planted.counts.toarray()]
    pd.DataFrame({"text": texts, "year": 2000 + planted.times}).to_csv(tmp_path / "texts.csv", index=False)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    for expected in ("[0] []", "[] []"):
        printed = subprocess.check_output(
            [sys.executable, "-c", SLOW_READER], cwd=tmp_path, env=environment, text=True
        )
        assert printed.splitlines()[-1] == expected
