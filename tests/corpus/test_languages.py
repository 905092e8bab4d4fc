import sys
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning, load
from chronotopics.corpus import Dataset, Preprocessing, read_new_documents
from chronotopics.corpus.text.languages import detect_language

STORED = Path(__file__).parents[1] / "stored"
ENGLISH = "The council voted on the budget and the schools of the town"
FRENCH = "Le conseil a voté pour le budget et les écoles de la ville"


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("政府支持农业，我们的学校需要教师。", "chinese", "政府 支持 农业 学校 需要 教师"),
        ("我們的政府支持農業和教育。", "chinese", "政府 支持 農業 教育"),
        ("政府は大学の研究について説明しました。", "japanese", "政府 大学 研究 説明"),
        ("รัฐบาลประกาศนโยบายเศรษฐกิจและน้ำในประเทศ", "thai", "รัฐบาล ประกาศ นโยบาย เศรษฐกิจ น้ำ ประเทศ"),
        ("人工智能 的 发展 和 经济增长", "chinese", "人工智能 发展 经济增长"),
        ("ILIK ve ılık bir IRMAK için İZMİR'İN Irmak şu izmir", "turkish", "ılık ırmak izmir"),
        ("ذهب الوَلَدُ إِلَى المَدْرَسَةِ مع الولد في المــدرسة", "arabic", "ذهب الولد المدرسة"),
        ("שָׁלוֹם של שלום עם מֶלֶךְ", "hebrew", "שלום מלך"),
    ],
)
def test_each_word_of_a_script_is_counted_once(text, language, words, build):
    dataset = build([text])
    assert (dataset.preprocessing.settings.language, dataset.vocabulary) == (language, sorted(words.split()))
    assert dataset.texts([0]) == [text]


def test_a_long_text_with_no_spaces_is_cut(build):
    text = "政府支持农业和教育。" * 300
    dataset = build([text])
    assert dataset.n_docs == 6
    assert "".join(dataset.texts(range(6))) == text


def test_a_model_of_the_first_release_spells_new_text_as_before(build, bags):
    stored = build(["كتاب"]).preprocessing.to_dict() | {"format_version": 1}
    old = Preprocessing.from_dict(Preprocessing.from_dict(stored).to_dict())
    words = ["كِتَاب", "كتاب"]
    assert bags(read_new_documents(words[:1], old, words)) == [{words[0]: 1}]
    assert bags(read_new_documents(words[:1], replace(old, version=2), words)) == [{words[1]: 1}]


def test_a_stored_model_of_the_first_release_gives_new_text_the_mixtures_that_it_gave():
    then = pd.read_parquet(STORED / "model-v1-new-text.parquet")
    now = load(STORED / "model-v1").transform_text(then[["time", "text"]])
    pd.testing.assert_frame_equal(now[then.columns[2:]], then.iloc[:, 2:], atol=1e-5)


def test_stored_preprocessing_of_format_2_counts_new_text_as_it_did(bags):
    dataset = Dataset.open(STORED / "dataset-preprocessing-v2")
    assert bags(dataset)[:2] == [{"ırmak": 1, "ılık": 1}, {"ırmak": 1, "政府": 1, "支持": 1, "农业": 1}]
    texts = [f"ILIK İzmir'de كِتَاب 政府支持农业 {dataset.preprocessing.repeated[0]}", "[deleted]"]
    with pytest.warns(ChronotopicsWarning, match="placeholder text"):
        new = read_new_documents(texts, dataset.preprocessing, dataset.vocabulary, grow=True)
    assert bags(new) == [dict.fromkeys(["ılık", "izmir", "كتاب", "政府", "支持", "农业"], 1)]


def test_stored_preprocessing_of_format_3_counts_new_text_as_it_did(bags):
    dataset = Dataset.open(STORED / "dataset-preprocessing-v3")
    new = read_new_documents(
        dataset.texts([0]), dataset.preprocessing, [*dataset.vocabulary, "quill", "jats"]
    )
    assert bags(new) == bags(dataset)[:1] == [{"otters": 1, "swim": 1, "mill": 1}]


def test_mixed_languages_get_a_warning():
    with pytest.warns(ChronotopicsWarning, match=r"several languages \(french 80%, english 20%\)"):
        assert detect_language([FRENCH] * 8 + [ENGLISH] * 2) == "french"


@pytest.mark.parametrize("texts", [[ENGLISH] * 99 + [FRENCH], ["w1 w2 w33 w4 " * 50], ["tariff naval", "12"]])
def test_a_stray_text_or_a_list_of_codes_gets_none(texts):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert detect_language(texts) == "english"


def test_a_language_with_no_stop_list_says_so(build):
    build(["მთავრობამ ახალი ბიუჯეტი დაამტკიცა"], warns="no stop list for the language 'ka'")


def test_lemmas_apply_to_new_text_too(build, bags):
    dataset = build(["The mice were eating; a mouse ate"], lemmas=True)
    assert bags(dataset) == [{"mouse": 2, "eat": 2}]
    assert bags(read_new_documents(["Mice"], dataset.preprocessing, dataset.vocabulary)) == [{"mouse": 1}]
    with pytest.raises(ChronotopicsError, match="no lemmas for thai"):
        build(["wheat"], lemmas=True, language="th")


def test_a_missing_library_is_named_with_the_command(build, monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    with pytest.raises(ChronotopicsError, match=r"chronotopics\[formats\]"):
        build(["政府支持农业和教育"])


@pytest.mark.parametrize(
    ("language", "kept", "dropped"),
    [
        ("spanish", "estado estados trabajo empleo poder verdad tiempo valor", "de que porque había"),
        ("french", "état travail droit pouvoir valeur parole personnes", "les qu était cette"),
        ("italian", "stato lavoro governo paese vita casa ministro", "della che sono"),
        ("portuguese", "povo estado trabalho poder sistema área", "não uma foram"),
        ("russian", "жизнь человек мира россия война время город", "что который были"),
        ("german", "recht jahr menschen zeit arbeit", "und wurde nicht"),
        ("romanian", "stat muncă timp", "și şi pentru"),
        ("polish", "państwo pan rok praca", "się jest oraz"),
        ("indonesian", "negara kerja masalah", "yang dengan"),
    ],
)
def test_a_stop_list_holds_only_function_words(language, kept, dropped, build):
    assert build([f"{kept} {dropped}"], language=language).vocabulary == sorted(kept.split())


def test_new_text_loses_the_stop_words_that_its_corpus_lost(build, bags):
    stored = build(["estado molino"], language="spanish").preprocessing.to_dict()
    earlier = Preprocessing.from_dict(stored | {"stop_words": ["estado"], "format_version": 2})
    new = read_new_documents(["estado porque molino"], earlier, ["molino"], grow=True)
    assert bags(new) == [{"molino": 1, "porque": 1}]


OTHERS = [
    "Der Rat war für den Haushalt und die Schulen der Stadt",
    "El consejo votó sobre el presupuesto y las escuelas de la ciudad",
    "Il consiglio ha votato sul bilancio e sulle scuole della città",
    "De raad heeft gestemd over de begroting en de scholen van de stad",
    "Rada głosowała nad budżetem i szkołami w mieście",
    "Совет проголосовал за бюджет и школы города",
]


@pytest.mark.parametrize("texts", [[ENGLISH, FRENCH, *OTHERS] * 9, [ENGLISH] * 88 + OTHERS * 2])
def test_many_languages_with_small_shares_get_a_warning_too(texts):
    with pytest.warns(ChronotopicsWarning, match="several languages.*polish.*--encoder"):
        detect_language(texts)


def test_a_mixture_loses_each_languages_stop_words_but_not_their_namesakes(build):
    texts = [f"{ENGLISH} in the war"] * 5 + [FRENCH] * 3 + [OTHERS[0]] * 3
    dataset = build([f"{text} {n}" for n, text in enumerate(texts)], warns="several languages")
    assert {"war", "conseil", "haushalt"} <= set(dataset.vocabulary)
    assert not {"the", "les", "pour", "und", "der"} & set(dataset.vocabulary)
    with warnings.catch_warnings(action="error"):
        read_new_documents([FRENCH], dataset.preprocessing, dataset.vocabulary)
