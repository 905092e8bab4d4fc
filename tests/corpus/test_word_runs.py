import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text import counting, word_runs
from chronotopics.corpus.text.tokens import tokenize_batch

STOP_WORDS = {"of", "the"}
texts = st.lists(st.sampled_from(["war", "peace", "aid", "of", "the", "x", ","]), min_size=1).map(" ".join)


def runs_in(text):
    for clause in map(str.split, text.split(",")):
        runs = (clause[start : start + size] for size in (2, 3) for start in range(len(clause) - size + 1))
        yield from (" ".join(run) for run in runs if not {run[0], run[-1]} & {*STOP_WORDS, "x"})


@given(st.lists(texts, min_size=2, max_size=30), st.integers(1, 6), st.integers(3, 300))
def test_the_commonest_runs_and_their_uses_are_those_of_a_plain_count(documents, most, at_once):
    settings, half = CorpusSettings(paragraphs=0, max_length=0), len(documents) // 2
    periods = pd.Series([number % 3 for number in range(len(documents))])[1:]  # the first was set aside
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        for name, value in {"MAX_PHRASES": most, "RUNS_AT_ONCE": at_once, "LEAST_USES": 2}.items():
            patch.setattr(word_runs, name, value)
        runs = word_runs.WordRuns(STOP_WORDS, Path(scratch))
        for first, batch in ((0, documents[:half]), (half, documents[half:])):
            runs.add(tokenize_batch(list(enumerate(batch)), settings, {}), first)
        phrases = runs.commonest()
        uses = runs.uses([*phrases, "war unknown"], periods)
    totals = Counter(run for text in documents for run in runs_in(text))
    assert phrases == [run for _, run in sorted((-n, run) for run, n in totals.items() if n >= 2)[:most]]
    found = ((run, period) for row, period in periods.items() for run in runs_in(documents[row]))
    assert uses.set_index(["phrase", "period"])["count"].to_dict() == Counter(
        each for each in found if each[0] in phrases
    )


def test_a_dataset_has_its_phrases_unless_it_is_too_long(build, monkeypatch):
    table = pd.DataFrame({"text": [f"Social Security, item{n}" for n in range(8)], "year": [1935, 1936] * 4})
    options = {"min_df": 1, "max_df": 1.0}
    assert build(table, **options).phrase_counts().to_numpy().tolist() == [
        ["social security", 1935, 4],
        ["social security", 1936, 4],
    ]
    monkeypatch.setattr(counting, "MAX_CHARACTERS", 100)
    assert build(table, **options).phrase_counts() is None
