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

    assert topic["share"] == pytest.approx(0.03, abs=0.005)
    assert "1836" <= topic["peak"] <= "1840"
    assert years["share"]["1838"] > 0.1
    assert years["low"]["1838"] > years["high"].drop("1838").max()

    assert shares["raw"][["1930", "1935"]].tolist() == pytest.approx([0.03, 0.03], abs=0.01)
    assert shares["raw"][["1931", "1932"]].round(2).min() >= 0.2
    assert shares["smooth"]["1929":"1935"].max() < 0.08
    assert "Hoover" in seen["typical"]["source_id"]
    assert "reorganize at once our banking system" in seen["passage"][:300]

    assert seen["drift"]["p_adjusted"] < 0.01
    assert {"public", "money", "treasury"} <= set(seen["words"]["1838"])
    assert {"credit", "recovery"} <= set(seen["words"]["1932"])

    tested = seen["parties"].dropna()
    assert tested.index.tolist() == ["Democratic", "Republican"]
    assert tested["difference"].abs().max() < 0.01
    assert ((tested["low"] < 0) & (tested["high"] > 0)).all()
