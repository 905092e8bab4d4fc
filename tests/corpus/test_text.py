import re
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.corpus import CorpusSettings, read_new_documents
from chronotopics.corpus.text.passages import split_passages
from chronotopics.corpus.text.tokens import tokenize_batch


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("The bill won't cut the interest of 5% in the 1990s.", "english", "bill cut interest"),
        (
            "L'alcalde i els veïns del col·legi, amb la cançó que és per a tots",
            "catalan",
            "alcalde veïns col·legi cançó",
        ),
        ("Die Straße und der Bär sind nicht in Köln", "german", "straße bär köln"),
        ("Он и она не были в Москве, но это ёлка", "russian", "москве ёлка"),
        ("El niño y la cigüeña, pero no los del río", "spanish", "niño cigüeña río"),
        ("यह किसान और सरकार के लिए नहीं है", "hindi", "किसान सरकार"),
    ],
)
def test_languages_are_recognised_and_keep_their_letters(text, language, words, build):
    dataset = build([text])
    assert (dataset.preprocessing.settings.language, dataset.vocabulary) == (language, sorted(words.split()))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("cafe\u0301 CAFÉ ﬁsh co\u00adop don’t", {}, "café coop fish"),
        ('<p class="x">corn&amp;rye</p> https://a.example/wheat ann@a.example', {}, "corn rye"),
        ("regenera- \ntion of eye-brain _maps_ \x1b[31mred\x1b[0m", {}, "brain eye maps red regeneration"),
        ("covid19 in 2020", {"keep_numbers": True}, "2020 covid19"),
        ("ox corn", {"min_word_length": 3}, "corn"),
        ("C++ the U.S. e-mail ,", {"pretokenized": True}, "C++ U.S. e-mail"),
        ("the corn", {"stop_words": "none"}, "corn the"),
        ("the corn, rye, oats", {"extra_stop_words": "Corn,rye"}, "oats"),
        ("The 20th of 1790, 1599 or 2050: we'll not", {"preset": "thesis"}, "1790 20th ll"),
        (
            "The President. Jobs matter. [Applause]\n\nAudience members. Boo!\n\nRep. Omar. Lies (laughter)",
            {},
            "jobs lies matter",
        ),
        ("The President. Jobs [Applause]", {"transcripts": "no"}, "applause jobs president"),
        ("Jobs [and wages]", {}, "jobs wages"),
    ],
)
def test_tokens(text, options, words, build):
    assert build([text], **options).vocabulary == words.split()


def test_lists_of_tokens_are_taken_as_they_are(build, bags):
    assert bags(build(pd.DataFrame({"tokens": [["New York", "x-ray", "x-ray"]]}))) == [
        {"New_York": 1, "x-ray": 2}
    ]


def test_a_stop_list_from_a_file_replaces_ours(build, tmp_path):
    (tmp_path / "stop.txt").write_text("# mine\nCafé\n", encoding="utf-16")
    assert build(["the café"], stop_words=tmp_path / "stop.txt").vocabulary == ["the"]


def test_a_stem_is_shown_as_its_commonest_word(build, bags):
    dataset = build(["economies economy", "economy taxes"], stem=True)
    assert bags(dataset) == [{"economy": 2}, {"economy": 1, "taxes": 1}]


def test_phrases_join_neighbours_but_cross_no_pause(build, bags):
    texts = [f"The United States grew crop{n}." for n in range(30)] + ["United, states. United\n\nStates"]
    found = bags(build([text.replace(" grew", " and") for text in texts], phrases=True, stem=True))
    assert (found[0], found[-1]) == ({"united_states": 1, "crop0": 1}, {"united": 2, "states": 2})


@pytest.mark.parametrize(
    "table",
    [
        "shewe,shew\nshew,show\nto-day,today\nper cent,percent\n",
        "Note;Standard;Variant\n;shew;shewe\nold;show;shew\n;today;To-day\n;percent;per cent\n",
    ],
)
def test_spelling_variants(table, build, bags, tmp_path):
    (tmp_path / "variants.csv").write_text(table)
    dataset = build(["Shewe, shew and show to-day, per\ncent"], variants=tmp_path / "variants.csv")
    assert bags(dataset) == [{"show": 3, "today": 1, "percent": 1}]


@pytest.mark.parametrize(
    ("table", "cause"), [("a,b\na,c", "both b and c"), ("a,b\nb,a", "round"), ("", "neither")]
)
def test_a_contradictory_table_of_variants_is_refused(table, cause, build, tmp_path):
    (tmp_path / "variants.csv").write_text(table)
    with pytest.raises(ChronotopicsError, match=cause):
        build(["wheat"], variants=tmp_path / "variants.csv")


@pytest.mark.parametrize(
    ("options", "words"),
    [({"min_df": 2}, "corn wheat"), ({"max_df": 0.7}, "corn rye"), ({"max_words": 1}, "wheat")],
)
def test_frequency_limits(options, words, build):
    assert build(["wheat corn rye rye rye", "wheat corn", "wheat"], **options).vocabulary == words.split()


def test_long_texts_are_split_and_short_ones_are_not(build):
    def ranges(text, **options):
        return build([text], **options).documents[["first_paragraph", "last_paragraph"]].to_numpy().tolist()

    assert ranges("\n\n".join(["wheat " * 200] * 7)) == [[1, 3], [4, 6], [7, 7]]
    assert ranges("\n".join(["wheat " * 200] * 7)) == [[1, 3], [4, 6], [7, 7]]
    assert ranges("\n\n".join(["wheat " * 20] * 7)) == [[1, 7]]
    assert ranges("\n\n".join(["wheat " * 20] * 3), max_length=30) == [[1, 2], [2, 3]]
    assert ranges("wheat " * 1200) == [[1, 1]] * 4
    assert ranges("wheat " * 1200, paragraphs=0) == [[1, 1]]


def test_duplicates_get_a_warning_and_stay(build):
    assert build(["wheat corn", "rye", "wheat  corn"], warns="Duplicates.*1, the first in row 3").n_docs == 3


texts = st.text(st.sampled_from("abé -,.\n"), max_size=80)


@given(texts, st.integers(0, 3), st.integers(0, 5))
def test_splitting_loses_no_word(text, paragraphs, max_length):
    pieces = [passage.text.split() for passage in split_passages(text, paragraphs, max_length)]
    assert [word for piece in pieces for word in piece] == text.split()
    assert not max_length or all(len(piece) <= max_length for piece in pieces)


@given(st.lists(st.text("ab𝒳é \t\xa0\u3000", max_size=20).map("a{}".format), min_size=1), st.integers(1, 9))
def test_pieces_are_even_and_know_their_paragraphs(paragraphs, max_length):
    homes = [number for number, paragraph in enumerate(paragraphs, 1) for _ in paragraph.split()]
    n_pieces = -(-len(homes) // max_length)
    pieces = [homes[n * len(homes) // n_pieces : (n + 1) * len(homes) // n_pieces] for n in range(n_pieces)]
    found = split_passages("\n\n".join(paragraphs), 0, max_length)
    assert [(first, last, len(text.split())) for first, last, text in found] == [
        (piece[0], piece[-1], len(piece)) for piece in pieces
    ]


@given(st.lists(texts.map(lambda text: "a" + text.replace("-", "/"))))
def test_tokenising_by_distinct_chunks_matches_the_plain_way(batch):
    found = tokenize_batch(list(enumerate(batch)), CorpusSettings(paragraphs=0, max_length=0), {})
    pairs = [(owner, found.spellings[token]) for owner, token in zip(found.owners, found.tokens, strict=True)]
    paused = [re.sub(r"\n\s*\n", ".", text.strip()) for text in batch]
    assert pairs == [(n, word) for n, text in enumerate(paused) for word in re.findall(r"\w+|[.,]", text)]


@given(st.lists(st.text("aé·'t_1 \n\u00a0\u0915\u093f\u200d.", min_size=1).map(lambda text: f"a{text}")))
def test_tokens_are_those_of_nltks_tokeniser_for_the_thesis(batch):
    from nltk.tokenize import RegexpTokenizer

    batch = [text.replace("\u093f", "").replace("\u200d", "") for text in batch]  # old NLTKs cut at marks
    settings = CorpusSettings(preset="thesis", paragraphs=0, max_length=0)
    found = tokenize_batch(list(enumerate(batch)), settings, {})
    expected = [word for text in batch for word in RegexpTokenizer(r"\w+").tokenize(text)]
    assert [word for token in found.tokens if (word := found.spellings[token]) != "."] == expected


ABSTRACT = "Otters swim. Herons wade."


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{ABSTRACT} {notice}"
            for notice in (
                "© 2018 Quill B.V.",
                "© 2019, The Author(s), under exclusive licence to Inkwell Nature. Part of Inkwell.",
                "(C) 2012 Quill Ltd. All rights reserved.",
                "Crown Copyright © 2010 Published by Quill Inc.",
                "Copyright 2004 by the Wading Society",
                "Published by Quill Ltd.",
                "&copy; 2018 Quill",
                "(PsycINFO Database Record (c) 2016 APA, all rights reserved)",
                "[ABSTRACT FROM AUTHOR] Copyright of Birds is the property of Quill and may not be copied.",
                "\n\n© The Wading Society 2018. Published by Inkwell University Press. All rights reserved.",
            )
        ),
        f"© 2018 Quill B.V.{ABSTRACT}",
        f"© 2017, Inkwell Science+Business Media New York. {ABSTRACT}",
        f"© 2018 Quill Ltd {ABSTRACT}",
        f"© 2020 by the authors. Licensee Quill, Basel. {ABSTRACT}",
        f'<jats:title>Abstract</jats:title><jats:sec id="a"><jats:p>{ABSTRACT}</jats:p><mml:mi/></jats:sec>',
        f'&lt;jats:p&gt;{ABSTRACT}&lt;ext-link xlink:href="x"&gt;&lt;/jats:p&gt;',
    ],
)
def test_a_publisher_s_lines_and_tags_are_not_counted(text, build):
    dataset = build([text], language="en")
    assert dataset.vocabulary == ["herons", "otters", "swim", "wade"]


@pytest.mark.parametrize(
    "text",
    [
        "Laws changed. Copyright protects otters.",
        "The book was published by Quill Press, about otters.",
        "It has parts. (c) 2019 saw more otters.",
        "A photo © Ann shows otters.",
        "It sold well. Published by Ann, it describes otters.",
    ],
)
def test_a_sentence_about_copyright_is_text(text, build):
    assert "otters" in build([text], language="en").vocabulary


def test_notices_can_be_kept(build):
    assert "quill" in build([f"{ABSTRACT} © 2018 Quill"], keep_repeated=True).vocabulary


def test_a_transcript_keeps_the_words_that_an_editor_supplied(build, bags):
    text = "[Delivered in person]\n[Otters] swim (Laughter) past [the mill]. [The speaker holds a net.] [sic]"
    dataset = build([text], language="en")
    assert dataset.vocabulary == ["mill", "otters", "past", "swim"]
    earlier = replace(dataset.preprocessing, version=2)
    assert bags(read_new_documents([text], earlier, dataset.vocabulary)) == [{"past": 1, "swim": 1}]
