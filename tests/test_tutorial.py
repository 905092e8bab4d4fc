"""Run the tutorial's code, and check each thing that its text says of the output."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")


def test_the_tutorial_runs_and_tells_the_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), seen)
    topic, years, shares = (seen[name] for name in ("topic", "years", "shares"))

    assert topic["share"] == pytest.approx(0.04, abs=0.005)
    assert "1837" <= topic["peak"] <= "1842"
    assert "1827" <= topic["born"] <= "1833"
    assert "1933" <= topic["died"] <= "1937"
    assert years["share"]["1838"] == pytest.approx(0.2, abs=0.03)
    assert years["low"]["1838"] > years["high"].drop("1838").max()

    assert shares["raw"][["1930", "1935"]].max() < 0.04
    assert shares["raw"][["1931", "1932"]].tolist() == pytest.approx([0.19, 0.16], abs=0.02)
    assert shares["smooth"]["1929":"1935"].max() < 0.1
    assert "Hoover" in seen["typical"]["source_id"]
    assert "Bank failures" in seen["passage"][:300]

    assert seen["drift"]["p_adjusted"] < 0.01
    assert {"public", "money", "treasury"} <= set(seen["words"]["1838"])
    assert {"credit", "deposits"} <= set(seen["words"]["1932"])

    tested = seen["parties"].dropna()
    assert tested.index.tolist() == ["Democratic", "Republican"]
    assert tested["difference"].abs().max() < 0.015
