"""Placeholders, repeated passages, and even cuts."""

import itertools
import re
import tarfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronotopics.corpus import read_new_documents
from chronotopics.corpus.text.placeholders import is_placeholder
from chronotopics.corpus.text.repeated import find_repeated

WORDS = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "xz", "aeiou")]
LICENCE = "This article is distributed under a licence which permits reuse, provided that the publisher is credited."


def prose(n_texts, n_words=30, seed=0):
    return [" ".join(row) for row in np.random.default_rng(seed).choice(WORDS, (n_texts, n_words))]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "[No abstract available]",
            "No abstract available.",
            "Abstract not available",
            "no abstract",
            "N/A",
        ),
        *(
            "[deleted]",
            "[removed]",
            "[ Removed by Reddit ]",
            "\u200eimage omitted",
            "<Media omitted>",
            "NULL",
        ),
        *("This message was deleted", "No abstract is available for this article.", "(no description)"),
    ],
)
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text", ["No abstract art is available here", "They removed the tariff", "Nana", "data"]
)
def test_what_only_resembles_a_placeholder(text):
    assert not is_placeholder(text)


def test_a_placeholder_is_set_aside_and_its_title_kept(build, bags):
    table = pd.DataFrame({"title": ["Wheat", "Corn"], "body": ["rye", "[deleted]"]})
    listed = build(table, text_column="body").set_aside
    assert listed[["reason", "value"]].to_numpy().tolist() == [["placeholder text", "[deleted]"]]
    assert bags(build(table, text_column="title+body")) == [{"wheat": 1, "rye": 1}, {"corn": 1}]


@pytest.mark.parametrize(
    "layout",
    [
        lambda text, n: f"{text}\n\n{LICENCE}",
        lambda text, n: f"{LICENCE} {text}",
        lambda text, n: f"{text} {LICENCE.replace(' ', chr(10), n % 7)}" if n % 3 == 0 else text,
        lambda text, n: f"{text} © {1990 + n} Acme Ltd. All rights reserved.",
    ],
)
def test_a_repeated_passage_changes_no_count(layout, build, bags):
    texts = prose(60)
    plain = bags(build(texts))
    dataset = build([layout(text, n) for n, text in enumerate(texts)], warns="--keep-repeated")
    assert bags(dataset) == plain
    assert dataset.set_aside["reason"].tolist() == ["repeated passage"]


def test_a_footer_is_listed_in_full_and_left_out_of_new_text(build, bags):
    dataset = build([f"{text}\n\n{LICENCE}" for text in prose(40)])
    assert dataset.set_aside["value"].tolist() == [f"In 40 sources: {LICENCE}"]
    new = read_new_documents([f"{LICENCE} publisher"], dataset.preprocessing, ["publisher"])
    assert bags(new) == [{"publisher": 1}]


@pytest.mark.parametrize("option", [{"keep_repeated": True}, {"preset": "thesis"}])
def test_a_footer_can_be_kept(option, build):
    assert "publisher" in build([f"{text}\n\n{LICENCE}" for text in prose(40)], **option).vocabulary


def test_paragraphs_keep_their_numbers_after_a_header(build):
    dataset = build([f"{LICENCE}\n\n{text}" for text in prose(20)], paragraphs=1)
    assert dataset.documents["first_paragraph"].tolist() == [2] * 20


def test_a_quotation_and_whole_copies_are_not_boilerplate():
    texts = prose(100)
    assert find_repeated([f"{text} {LICENCE}" for text in texts[:9]] + texts[9:]) == ()
    assert find_repeated(texts + [LICENCE] * 50) == ()


def test_a_corpus_made_of_stock_passages_is_kept(build):
    texts = [f"{a} {b}" for a, b in itertools.permutations(prose(8), 2)]
    assert build(texts, warns="Most texts consist").n_tokens == 56 * 60


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.integers(12, 60), st.sampled_from([" ", "\n\n"]))
def test_a_passage_that_wanders_through_the_texts_is_counted(seed, length, gap):
    passage, rng = prose(1, length, seed + 1)[0], np.random.default_rng(seed)
    cuts = 5 * rng.integers(0, 60, 30)
    texts = [
        f"{t[:cut]}{gap}{passage}{gap}{t[cut:]}" for t, cut in zip(prose(30, 60, seed), cuts, strict=True)
    ]
    assert find_repeated(texts) == ()


@pytest.mark.parametrize(
    "layout",
    [
        "{0} {licence} Write to {name}",
        "{name} {name} {name}\n{licence}\n{0} {1}",
        "{0} {1} {0} {1}\n{licence}\n{name} {2}",
        "{0}\n{licence}\n{1}\n{licence}\n{2}",
    ],
)
def test_a_header_or_footer_may_stand_beside_a_few_words_or_on_each_page(layout):
    parts = zip(prose(30, 40, 1), prose(30, 40, 2), prose(30, 40, 3), WORDS, strict=False)
    texts = [layout.format(*own, name=name, licence=LICENCE) for *own, name in parts]
    (found,) = find_repeated(texts)
    assert found.startswith(LICENCE)


@pytest.mark.parametrize("cuts", [{"paragraphs": 0}, {"paragraphs": 1}, {"paragraphs": 0, "max_length": 7}])
def test_the_stored_text_is_whole(cuts, build):
    notice = LICENCE.replace("article", "copy…\nof it")
    texts = [
        f"{notice}\n\n{a} … {b}\n\n{b}\n\n© {n} Acme. All rights reserved." + "\n\nN/A" * (n == 3)
        for n, (a, b) in enumerate(zip(prose(30), prose(30, seed=1), strict=True))
    ]
    dataset = build(texts, warns="--keep-repeated", **cuts)
    assert not {"publisher", "acme"} & set(dataset.vocabulary)
    stored = pd.Series(dataset.texts(range(dataset.n_docs))).groupby(
        dataset.documents["source_id"], sort=False
    )
    assert [" ".join(each).split() for _, each in stored] == [text.split() for text in texts]
    assert cuts != {"paragraphs": 0} or dataset.texts(range(30)) == texts


def test_a_title_that_many_speeches_cite_is_counted_and_stored(real_data, build):
    title = "Conference of the Parties to the United Nations Framework Convention on Climate"
    with tarfile.open(real_data / "un-debates/speeches.tar.xz") as tar:
        recent = [tar.extractfile(each) for each in tar if re.search(r"_201\d\.txt$", each.name)]
        speeches = [file.read().decode("utf-8-sig") for file in recent]
    dataset = build(speeches, paragraphs=0, max_length=0)
    n_citing = [
        sum(title in " ".join(t.split()) for t in each)
        for each in (speeches, dataset.texts(range(dataset.n_docs)))
    ]
    assert dataset.preprocessing.repeated == ()
    assert n_citing[0] == n_citing[1] > 0.05 * len(speeches)


@pytest.mark.parametrize("n_with_breaks", [3, 7])
def test_speeches_are_cut_alike_whether_or_not_they_have_blank_lines(n_with_breaks, build):
    speeches = [("\n\n" if n < n_with_breaks else " ").join(prose(40, 30, n)) for n in range(10)]
    assert build(speeches).documents["source_id"].value_counts().tolist() == [4] * 10
