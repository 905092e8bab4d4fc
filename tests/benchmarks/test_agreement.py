import numpy as np
import pandas as pd
import pytest

from chronotopics.benchmarks.agreement import code_scores
from chronotopics.benchmarks.coded import read_coded
from chronotopics.errors import ChronotopicsError

RNG = np.random.default_rng(0)
PERIODS = np.arange(3000) % 6
SUBJECTS = np.array([RNG.choice(3, p=[(1 + period) / 10, 0.3, (6 - period) / 10]) for period in PERIODS])
CODES, LENGTHS = np.eye(3)[SUBJECTS], RNG.integers(5, 50, 3000)


def scores(mixtures, codes=CODES):
    return code_scores(codes, mixtures, PERIODS, LENGTHS)


def test_true_topics_score_one_even_if_each_is_split_in_two():
    halves = np.eye(6)[2 * SUBJECTS + RNG.integers(2, size=3000)]
    assert scores(halves) == pytest.approx({"agreement": 1, "trend_skill": 1})


def test_one_topic_for_each_code_is_scored_as_by_hand():
    mixtures = 0.5 * CODES + 0.5 * RNG.dirichlet([0.3] * 3, 3000)
    found, true, flat = (
        pd.DataFrame(shares * LENGTHS[:, None]).groupby(PERIODS).sum().transform(lambda c: c / c.sum())
        for shares in (mixtures, CODES, np.ones((3000, 3)))
    )
    by_hand = {
        "agreement": pd.DataFrame(mixtures).corrwith(pd.DataFrame(CODES)).mean(),
        "trend_skill": 1 - (found - true).abs().sum().sum() / (flat - true).abs().sum().sum(),
    }
    assert scores(mixtures) == pytest.approx(by_hand)


def test_many_random_topics_earn_nothing():
    assert abs(scores(RNG.dirichlet([0.1] * 300, 3000))["agreement"]) < 0.05


def test_topics_of_eras_are_charged_for_their_trends():
    assert scores(np.eye(6)[PERIODS])["trend_skill"] < -1


def test_uncoded_documents_are_not_scored():
    uncoded = (np.arange(3000) < 1000)[:, None]
    found = scores(np.where(uncoded, CODES[:, ::-1], CODES), np.where(uncoded, np.nan, CODES))
    assert found == pytest.approx({"agreement": 1, "trend_skill": 1})


TEXTS = {"sea": "ship harbour sailor", "farm": "wheat plough barley", "war": "army cannon battle"}
LABELS = ["sea", "farm"] * 20 + ["war"] * 5
TABLE = pd.DataFrame(
    {"id": range(100, 145), "year": np.arange(45) % 4 + 2000, "text": map(TEXTS.get, LABELS)}
)


def read(tmp_path, table, vectors=None):
    table.to_csv(tmp_path / "coded.csv", index=False)
    np.save(tmp_path / "vectors.npy", vectors)
    return read_coded(tmp_path / "coded.csv", None if vectors is None else tmp_path / "vectors.npy", 2)


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize("as_shares", [False, True])
def test_codes_and_vectors_stay_with_their_rows(tmp_path, as_shares):
    table = TABLE.assign(label=LABELS)
    table = pd.get_dummies(table, columns=["label"], dtype=float) if as_shares else table
    table.loc[1, "text"], table.loc[2, table.columns.str.startswith("label")] = "", None
    split = read(tmp_path, table, np.arange(45.0)[:, None])
    assert split.embeddings[:3, 0].tolist() == [0, 2, 3]
    np.testing.assert_array_equal(split.codes[:3], [[0, 1], [np.nan, np.nan], [1, 0]])  # war is too rare
    assert split.texts[2] == TEXTS["farm"]


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize(
    ("table", "vectors", "message"),
    [
        (TABLE, None, "needs a column label"),
        (TABLE.assign(label=range(45)), None, "No code has 10 documents"),
        (TABLE.assign(label_sea=LABELS), None, "label_sea must hold shares"),
        (TABLE.assign(label=LABELS).drop(columns="year"), None, "dates or years"),
        (TABLE.assign(label=LABELS), np.ones((44, 3)), "table's 45 rows"),
    ],
)
def test_a_table_that_cannot_be_scored_is_refused(tmp_path, table, vectors, message):
    with pytest.raises(ChronotopicsError, match=message):
        read(tmp_path, table, vectors)
