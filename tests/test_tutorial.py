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

    assert 0.45 < seen["model"].background_share_ < 0.5
    assert topic["share"] == pytest.approx(0.05, abs=0.005)
    assert "1837" <= topic["peak"] <= "1842"
    assert years["share"]["1839"] == pytest.approx(0.4, abs=0.04)
    assert years["low"]["1839"] > years["high"].drop("1839").max()

    assert shares["raw"][["1930", "1935"]].max() < 0.04
    assert shares["raw"][["1931", "1932"]].tolist() == pytest.approx([0.3, 0.3], abs=0.04)
    assert shares["smooth"]["1931"] > 5 * shares["smooth"]["1930"]
    assert seen["found"]["source_id"].str.contains("Hoover").all()
    assert seen["found"]["passage"].str.contains("Bank failures").any()

    assert seen["drift"]["p_adjusted"] < 0.01
    assert {"public", "money", "treasury"} <= set(seen["words"]["1838"])
    assert {"gold", "silver"} <= set(seen["words"]["1895"])
    assert {"credit", "deposits"} <= set(seen["words"]["1932"])

    tested = seen["parties"].dropna(subset="difference")
    assert tested.index.tolist() == ["Democratic", "Republican"]
    assert tested["difference"].abs().max() < 0.015
    assert not tested["differs"].any()
