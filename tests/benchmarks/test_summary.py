"""The arithmetic of the targets, on made-up runs."""

from dataclasses import asdict

import pandas as pd
import pytest

from chronotopics.benchmarks import solvers
from chronotopics.benchmarks.runner import Run
from chronotopics.benchmarks.summary import write_summary
from chronotopics.benchmarks.targets import targets


def run(name, *points, status="finished", cap=None, iterations=1000, peak=100.0, cores=2):
    checkpoints = [{"seconds": time, "iterations": iterations, "perplexity": score} for time, score in points]
    return asdict(Run(name, status, cores, cap, {}, None if status == "not installed" else peak, checkpoints))


def record(case, *runs):
    facts = {"corpus": {"documents": 5}, "scale": 1, "busy_percent": 0, "machine": {"processor": "abacus"}}
    return {"case": case, "runs": runs} | facts


def verdicts(case, *runs):
    return [(target.value, target.verdict) for target in targets(record(case, *runs))]


OURS = run("TemporalLDA", (2, 1800))


@pytest.mark.parametrize(
    ("peer", "verdict"),
    [
        (run("tomotopy LDAModel", (60, 2100)), "met"),
        (run("tomotopy LDAModel", (40, 2100)), "missed"),
        (run("tomotopy LDAModel", (40, 2100), status="capped", iterations=600), "undecided"),
        (run("tomotopy LDAModel", status="not installed"), "not measured"),
    ],
)
def test_a_capped_peer_gives_a_bound_and_a_missing_one_nothing(peer, verdict):
    assert verdicts("sotu", OURS, peer)[0][1] == verdict


@pytest.mark.parametrize(
    ("best", "result"), [(2500, (300, "met")), (1900, (150, "met")), (1700, (0, "missed"))]
)
def test_a_dynamic_peer_is_timed_to_its_best_checkpoint_against_our_quickest_fit_that_matches(best, result):
    peer = run("tomotopy DTModel", (10, 4000), (300, best), (600, best + 1), status="capped")
    assert verdicts("decades", OURS, run("TemporalLDA, refine=False", (1, 2000)), peer) == [result]


def test_a_static_start_never_counts_as_a_dynamic_model(tmp_path):
    start = run("Blei's DTM", (30, 2300), status="capped", iterations=0)
    ours, peer = (OURS, run("TemporalLDA, refine=False", (1, 2600))), run("tomotopy DTModel", (300, 2500))
    assert verdicts("decades", *ours, start, peer) == [(150, "met")]
    assert verdicts("decades", *ours, start)[0][1] == "not measured"
    write_summary([record("decades", *ours, start, peer)], tmp_path)
    for name in ("runs.csv", "checkpoints.csv"):
        table = pd.read_csv(tmp_path / name, index_col="perplexity")
        assert table["solver"][[2300, 2500]].tolist() == ["Static start of Blei's DTM", "tomotopy DTModel"]


def test_the_wait_is_counted_in_readings():
    times = [(solvers.READING, 4), (solvers.FIRST_FIT, 20), (solvers.SECOND_FIT, 16)]
    times += [(solvers.OTHER_FIT, 14), (solvers.FIRST_WORKFLOW, 90), (solvers.WORKFLOW, 40)]
    found = verdicts("wait", *(run(solver.label, (time, 1)) for solver, time in times))
    assert found == [(5, "met"), (4, "missed"), (3.5, "met"), (10, "met")]


def test_trends_are_judged_by_the_best_peer_that_is_no_static_start():
    def scored(name, misdated, error, iterations=1):
        scores = {"iterations": iterations, "misdated": misdated, "curve_error": error}
        return run(name) | {"checkpoints": [scores]}

    ours = scored("TemporalLDA", 0.1, 0.2), scored("TemporalLDA, drift=free", 0.4, 0.5)
    peers = (
        scored("BERTopic", 0.8, 0.1),
        scored("TopMost DETM", 0.2, 0.4),
        scored("Blei's DTM", 0.01, 0.01, 0),
    )
    assert verdicts("trends", *ours, *peers) == [(0.25, "met"), (0.5, "met"), (2, "missed")]
    assert [verdict for _, verdict in verdicts("trends", *ours)] == ["met", "not measured", "not measured"]


def test_the_large_corpus_is_judged_in_units_and_by_the_quickest_peer():
    runs = [run("One unit", (2, 0)), run("TensorLDA", (6, 900)), run("TemporalLDA", (30, 800), peak=3000)]
    capped = run("gensim LdaMulticore", (50, 2000), status="capped", cap=54)
    found = verdicts("large", *runs, capped)
    assert found[:4] == [(3, "met"), (9, "undecided"), (15, "missed"), (3, "missed")]
    assert found[4][1] == found[5][1] == "not measured"
    quick = run("tomotopy LDAModel", (12, 1000), (30, 899), (50, 850))
    assert verdicts("large", *runs, capped, quick)[1] == (5, "missed")


@pytest.mark.parametrize(("loop", "verdict"), [(1.0, "missed"), (1.6, "undecided")])
def test_two_cores_are_only_judged_where_a_plain_loop_scales(loop, verdict):
    times = {"TemporalLDA, one core": 3, "TemporalLDA, two cores": 2}
    times |= {"Plain loop, one core": 2, "Plain loop, two cores": loop}
    assert verdicts("cores", *(run(name, (time, 1)) for name, time in times.items())) == [(1.5, verdict)]


def test_the_summary_shows_caps_bounds_and_the_machine(tmp_path):
    peer = run("tomotopy LDAModel", (9, 2200), (40, 2100), status="capped", cap=40, iterations=600)
    growth = run("TemporalLDA, by ten days", (2, 1)), run("TemporalLDA, by day", (2.5, 1), peak=200)
    write_summary([record("sotu", OURS, peer), record("periods", *growth)], tmp_path)
    page = (tmp_path / "index.md").read_text("utf-8")
    assert all(text in page for text in ("| over 20 | at least 25 | undecided |", "| capped |", "abacus"))
    assert pd.read_csv(tmp_path / "targets.csv")["value"].tolist() == [20, 1.25, 2]
    assert len(pd.read_csv(tmp_path / "checkpoints.csv")) == 5
    assert (tmp_path / "quality.png").read_bytes().startswith(b"\x89PNG")
