import numpy as np
import pytest

from chronotopics import ChronotopicsError, TensorLDA
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.classification import classification_accuracy

PLANTED = plant(800, 2000, 4, length=7, sway=0.0, alpha0=0.0)
LABELS = np.array(list("abcd"))[PLANTED.mixtures.argmax(1)]


def test_topics_beat_words_when_labels_are_few_and_noise_does_not():
    gamma = TensorLDA(4, alpha0=0.1, n_jobs=1).fit(PLANTED.counts).transform(PLANTED.counts, normalize=False)
    gammas = {"topics": gamma, "noise": np.random.default_rng(0).random((800, 4))}
    table = classification_accuracy(PLANTED.counts, gammas, LABELS, shares=[0.01]).set_index("features")
    assert table["n_labelled"].tolist() == [8, 8, 8]
    assert table["n_features"].tolist() == [2000, 4, 4]
    assert table.loc["topics", "accuracy"] > max(0.95, table.loc["words", "accuracy"] + 0.05)
    assert table.loc["noise", "accuracy"] == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize(
    ("labels", "share", "message"),
    [
        (LABELS[1:], 0.1, "one label"),
        (["a"] * 800, 0.1, "two or more classes"),
        ([None, *LABELS[1:]], 0.1, "Label every"),
        (LABELS, 1.0, "between 0 and 1"),
    ],
)
def test_bad_input_is_explained(labels, share, message):
    with pytest.raises(ChronotopicsError, match=message):
        classification_accuracy(PLANTED.counts, {}, labels, shares=[share])
