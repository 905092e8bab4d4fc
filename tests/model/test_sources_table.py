import numpy as np
import pandas as pd

from chronotopics.model.sources import sources_table

DOCUMENTS = pd.DataFrame(
    {
        "doc_id": range(4),
        "source_id": ["b", "a", "b", "a"],
        "time": [1991, 1990, 1991, 1990],
        "speaker": ["x", "y", "x", "z"],
        "n_tokens": [30, 5, 10, 5],
        "main_topic": [0, 1, 1, 1],
        "topic_0": [1.0, 0.2, 0.0, 0.4],
        "topic_1": [0.0, 0.8, 1.0, 0.6],
    }
)


def test_a_source_has_its_columns_and_a_mixture_weighted_by_length():
    table = sources_table(DOCUMENTS, 2)
    assert list(table) == ["source_id", "time", "speaker", "n_tokens", "topic_0", "topic_1"]
    assert table["source_id"].tolist() == ["b", "a"]
    assert table["n_tokens"].tolist() == [40, 10]
    assert table["speaker"].fillna("mixed").tolist() == ["x", "mixed"]
    np.testing.assert_allclose(table["topic_0"], [0.75, 0.3])


def test_without_lengths_pieces_count_equally():
    table = sources_table(DOCUMENTS.drop(columns="n_tokens"), 2)
    assert table["n_tokens"].isna().all()
    np.testing.assert_allclose(table["topic_0"], [0.5, 0.3])


def test_a_source_may_arrive_in_several_updates():
    assert len(sources_table(DOCUMENTS.assign(update=[0, 0, 1, 0]), 2)) == 2


def test_a_piece_counts_by_its_text_that_is_in_topics():
    table = sources_table(DOCUMENTS.assign(background=[2 / 3, 0, 0, 0]), 2)
    np.testing.assert_allclose(table["background"], [0.5, 0])
    np.testing.assert_allclose(table["topic_0"], [0.5, 0.3])
