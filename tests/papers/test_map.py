import pkgutil
import re
from pathlib import Path


def test_every_name_in_the_map_of_the_papers_exists():
    page = (Path(__file__).parents[2] / "docs/papers.md").read_text("utf-8")
    names = re.findall(r"`((?:\w+\.)+\w+)`", page.partition("## The map")[2])
    assert len(names) > 40
    for name in names:
        module, _, attribute = name.rpartition(".")
        assert callable(pkgutil.resolve_name(f"chronotopics.{module}:{attribute}"))
