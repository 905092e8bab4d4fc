"""Run the tutorial's code, and check each thing that its text says of the output."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8")


def test_the_tutorial_runs_and_tells_the_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), seen)
    topic, years, events, rise = (seen[name] for name in ("topic", "years", "events", "rise"))

    assert topic["share"] == pytest.approx(0.04, abs=0.01)
    assert "1836" <= topic["peak"] <= "1840"
    assert years["share"]["1838"] > 0.1
    assert years["low"]["1838"] > years["high"].drop("1838").max()

    assert {("1931", "rise"), ("1934", "fall")} <= set(zip(events["period"], events["kind"], strict=True))
    assert rise["share_before"] == pytest.approx(0.03, abs=0.015)
    assert rise["share_after"] == pytest.approx(0.25, abs=0.06)
    assert seen["model"].prevalence_at([1932])[0, seen["banks"]] < 0.7 * rise["share_after"]
    assert "Hoover" in seen["passage"]["source_id"]
    assert "reorganize at once our banking system" in seen["passage"]["text"]

    assert seen["drift"]["p_adjusted"] < 0.01
    assert {"public", "money", "treasury"} <= set(seen["words"]["1838"])
    assert {"credit", "recovery"} <= set(seen["words"]["1932"])

    tested = seen["parties"].dropna()
    assert tested.index.tolist() == ["Democratic", "Republican"]
    assert tested["difference"].abs().max() < 0.01
    assert ((tested["low"] < 0) & (tested["high"] > 0)).all()
