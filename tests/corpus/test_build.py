import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.corpus import (
    CorpusSettings,
    Dataset,
    Preprocessing,
    build_dataset,
    read_new_documents,
    spool,
)
from chronotopics.corpus import build as building
from chronotopics.corpus.options import OPTIONS
from chronotopics.corpus.readers import text_sources
from chronotopics.corpus.text import counting


def dated(times, **columns):
    return pd.DataFrame({"date": times, "text": [f"wheat crop{n}" for n in range(len(times))]} | columns)


def test_three_documents_in_each_of_two_years(articles, build):
    assert build(articles).periods[["period", "n_docs"]].to_numpy().tolist() == [["2019", 3], ["2020", 3]]


def test_a_year_with_no_documents_is_listed(build):
    periods = build(dated([2021, 2019])).periods
    assert periods["n_docs"].tolist() == [1, 0, 1]
    assert periods.loc[1, ["start", "end"]].tolist() == [pd.Timestamp("2020"), pd.Timestamp("2021")]


def test_the_zone_is_stated(build, caplog):
    with caplog.at_level("INFO", "chronotopics"):
        dataset = build(dated(["2020-01-01T00:30+01:00", "2020-07-01T00:30+02:00"]))
    assert "Time: column 'date', in UTC" in caplog.text
    assert dataset.documents["period"].tolist() == ["2019", "2020"]


@pytest.mark.parametrize(
    ("table", "options", "periods"),
    [
        (dated([2019, 2020], year=[1999, 2000]), {}, ["2019", "2020"]),
        (dated([2019, 2020], year=[1999, 2000]), {"time_column": " YEAR"}, ["1999", "2000"]),
        (dated([43830, 43831]), {"period": "day"}, ["2019-12-31", "2020-01-01"]),
        (dated([0.5, 2.25]), {"period": 0.5}, ["0.5", "2"]),
        (dated([2019, 0, 2020, 2020]), {}, ["2019", "2020", "2020"]),
        (dated([1790, 1850, 1900]), {"first_year": 1800, "last_year": 1850}, ["1850"]),
        (dated([3, 4]).rename(columns={"date": "month"}).assign(year=2020), {}, ["2020-Q1", "2020-Q2"]),
        (dated(pd.to_datetime(["2019", "2020"])).set_index("date"), {}, ["2019", "2020"]),
        (dated([2 * 10**8, 3 * 10**8]), {"time_format": "number"}, ["200000000", "300000000"]),
    ],
)
def test_finding_the_time(table, options, periods, build):
    assert build(table, **options).documents["period"].tolist() == periods


def test_nothing_is_dropped_silently(build, tmp_path):
    (tmp_path / "a.csv").write_text(
        "date,text\n2019-01-01,wheat\n,corn\n=soon(),rye\n2019-02-01, \n2019-03-01,of the\n2020-01-01,oats\n"
    )
    dataset = build(tmp_path / "a.csv", warns=r"Set aside 4 .*missing time: 1.*set_aside.csv")
    listed = pd.read_csv(dataset.folder / "set_aside.csv")
    assert listed.set_index("row")["reason"].to_dict() == {
        3: "missing time",
        4: "unreadable time",
        5: "empty text",
        6: "only stop words, numbers or punctuation",
    }
    assert listed["value"][1] == "'=soon()"
    assert dataset.texts([1, 0]) == ["oats", "wheat"]


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [(["the", ""], {}, "only stop words"), (["corn"], {"min_df": 2}, "--min-df")],
)
def test_an_empty_corpus_is_refused(texts, options, cause, build):
    with pytest.raises(ChronotopicsError, match=f"No documents are left.*{cause}"):
        build(texts, **options)


def test_own_columns_are_carried_and_clashes_renamed(build, tmp_path):
    (tmp_path / "a.csv").write_text(
        "ID,time,period,zip,likes,title,body\n007,2019,Tudor,01234,5,Wheat,Corn\n"
    )
    dataset = build(tmp_path / "a.csv", text_column="title+body")
    assert dataset.documents.iloc[0].to_dict() == {
        "doc_id": 0, "source_id": "007", "time": 2019, "period": "2019", "first_paragraph": 1,
        "last_paragraph": 2, "original_time": 2019, "original_period": "Tudor", "zip": "01234", "likes": 5,
    }  # fmt: skip
    assert dataset.vocabulary == ["corn", "wheat"]


@pytest.fixture
def many():
    random = np.random.default_rng(0)
    texts = [" ".join(f"word{n}" for n in random.zipf(1.5, 30) % 200) + " new york" for _ in range(300)]
    return pd.DataFrame({"year": random.integers(1990, 2000, 300), "text": texts})


@pytest.mark.parametrize("characters", [1, 10**9], ids=["processes", "threads"])
def test_order_batches_shards_and_workers_change_nothing(characters, many, tmp_path, monkeypatch):
    settings = CorpusSettings(phrases=True, max_words=60)
    plain = build_dataset(many, tmp_path / "plain", settings, workers=1)
    monkeypatch.setattr(text_sources, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(spool, "SHARD_NONZEROS", 500)
    monkeypatch.setattr(counting, "CHARACTERS_A_WORKER", characters)
    cut = build_dataset(many[::-1], tmp_path / "cut", settings, workers=2)
    assert "new_york" in plain.vocabulary
    assert (cut.vocabulary, cut.preprocessing) == (plain.vocabulary, plain.preprocessing)
    assert (cut.counts()[::-1] != plain.counts()).nnz == 0
    assert cut.texts([299, 0, 150]) == plain.texts([0, 299, 149])
    shards = cut.count_shards()
    assert len(shards) > 3
    assert (shards[2].load() != cut.counts()[shards[2].start : shards[2].stop]).nnz == 0
    assert pd.read_parquet(cut.folder / "counts.parquet")["count"].sum() == cut.n_tokens


def test_a_failure_leaves_the_previous_dataset_whole(articles, build, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    build(articles)
    monkeypatch.setattr(building, "write_table", full_disk)
    with pytest.raises(OSError, match="No space"):
        build(articles[:2])
    assert Dataset.open(tmp_path / "dataset").counts().shape[0] == 6
    assert [path.name for path in tmp_path.iterdir()] == ["dataset"]


def test_someone_else_s_folder_is_left_alone(articles, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ChronotopicsError, match="left alone"):
        build_dataset(articles, tmp_path)


def test_a_dataset_of_format_1_still_opens(bags):
    dataset = Dataset.open(Path(__file__).parents[1] / "stored" / "dataset-v1")
    assert bags(dataset) == [{"taxes": 2, "wheat": 1}, {"show": 1, "wheat": 1}]
    assert dataset.documents["period"].tolist() == ["2019", "2021"]
    assert (dataset.axis.unit, dataset.texts([1])) == ("year", ["Shew the wheat."])
    assert dataset.set_aside["reason"].tolist() == ["empty text"]
    new = read_new_documents(["taxing shew"], dataset.preprocessing, dataset.vocabulary)
    assert bags(new) == [{"taxes": 1, "show": 1}]


def test_stored_preprocessing_gives_the_same_counts_with_no_other_file(many, build, tmp_path):
    many["text"] += [" experiment", " experiments shew", " experiment"] * 100
    many.loc[0, "text"] += " experimental"  # rare, and its stem is spelt like the word of another stem
    (tmp_path / "variants.txt").write_text("shew show\n")
    dataset = build(many, stem=True, phrases=True, variants=tmp_path / "variants.txt")
    (tmp_path / "variants.txt").unlink()
    stored = Preprocessing.from_dict(json.loads(json.dumps(dataset.preprocessing.to_dict())))
    new = read_new_documents(many, stored, dataset.vocabulary, axis=dataset.axis)
    assert (new.counts != dataset.counts()).nnz == 0
    pd.testing.assert_frame_equal(new.documents, dataset.documents)


def test_new_text_of_unknown_words_stays_as_an_empty_row(articles, build, bags):
    dataset = build(articles)
    with pytest.warns(ChronotopicsWarning, match="Set aside 1"):
        new = read_new_documents(["zebras", "of the", "Wheat!"], dataset.preprocessing, dataset.vocabulary)
    assert bags(new) == [{}, {"wheat": 1}]
    assert new.documents["source_id"].tolist() == ["0", "2"]
    assert new.documents["time"].isna().all()


def test_a_growing_vocabulary_keeps_its_ids_and_its_limits(build, bags):
    dataset = build(["wheat corn", "wheat corn rye", "wheat oats"], stem=True, min_df=2, max_df=0.9)
    texts = ["wheat zebras corn", "wheat zebras apples"]
    new = read_new_documents(texts, dataset.preprocessing, dataset.vocabulary, grow=True)
    assert new.vocabulary == ["corn", "zebras"]
    assert bags(read_new_documents(["zebra"], new.preprocessing, new.vocabulary)) == [{"zebras": 1}]


def test_new_dates_are_read_as_the_corpus_s_were(build):
    dataset = build(dated(["13/02/2020", "01/03/2021"]))
    new = read_new_documents(dated(["01/02/2022"]), dataset.preprocessing, dataset.vocabulary)
    assert new.documents["time"].tolist() == [pd.Timestamp("2022-02-01")]
    with pytest.raises(ChronotopicsError, match="stem cannot change"):
        read_new_documents(["wheat"], dataset.preprocessing, dataset.vocabulary, stem=True)


def test_a_dataset_folder_can_be_new_documents(articles, build, bags):
    dataset = build(articles)
    new = read_new_documents(dataset.folder, dataset.preprocessing, ["wheat", "silver"])
    assert bags(new) == [{"wheat": 2}, {}, {}, {}, {"silver": 1}, {}]
    assert new.documents["time"].equals(dataset.documents["time"])


def test_a_preset_yields_to_a_stated_option():
    settings = CorpusSettings(
        **CorpusSettings().model_dump() | {"preset": "thesis", "min_df": 3}
    ).with_preset()
    assert (settings.paragraphs, settings.last_year, settings.min_df) == (3, 2006, 3)


def test_every_option_is_described_and_documented():
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join((docs / page).read_text(encoding="utf-8") for page in ("input.md", "text.md"))
    assert list(OPTIONS) == list(CorpusSettings.model_fields)
    assert [name for name in OPTIONS if f"--{name.replace('_', '-')}" not in manual] == []


def test_the_settings_import_nothing_heavy():
    code = "import sys, chronotopics.corpus.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_mistyped_year_and_a_placeholder_are_set_aside(build):
    dates = [f"2020-01-{day:02d}" for day in range(1, 29)] + ["0202-01-01", "9999-12-31"]
    assert build(dated(dates), warns="row 29, 0202-01-01, is far").set_aside["row"].tolist() == [29, 30]


@pytest.mark.parametrize("column", [{"word_count": [1200, 1900]}, {"seen": [150_000_000, 250_000_000]}])
def test_an_amount_is_not_taken_for_a_time(column, build):
    assert build({"text": ["wheat", "corn"]} | column, warns="No times").axis is None


def test_years_under_an_unknown_name_are_announced(build):
    records = [{"text": "wheat", "Jahrgang": 1850}, {"text": "corn", "Jahrgang": 1851}]
    assert build(records, warns="'Jahrgang' for years").documents["time"].tolist() == [1850, 1851]


def test_columns_of_any_type_are_carried(build):
    table = dated([2019, 2020], tags=[["a"], None], mixed=[1, "a"], kind=pd.Categorical([1, 2]), z=[1j, 2j])
    row = build(table).documents.iloc[0]
    assert row[["tags", "mixed", "kind", "z"]].tolist() == ['["a"]', "1", 1, "1j"]


def test_a_dataset_can_be_cut_into_other_periods(articles, build, tmp_path):
    again = build_dataset(build(articles).folder, tmp_path / "again", CorpusSettings(period="quarter"))
    assert again.documents["period"].tolist()[:2] == ["2019-Q1", "2019-Q2"]


def test_each_damaged_file_of_a_dataset_is_named(articles, build):
    dataset = build(articles)
    readers = {
        "vocabulary.parquet": lambda opened: opened.vocabulary,
        "preprocessing.json": lambda opened: opened.preprocessing,
        "texts.parquet": lambda opened: opened.texts([0]),
        "counts.parquet/part-00000.parquet": lambda opened: opened.counts(),
    }
    for name, read in readers.items():
        opened, whole = type(dataset).open(dataset.folder), (dataset.folder / name).read_bytes()
        (dataset.folder / name).write_bytes(whole[:20])
        with pytest.raises(ChronotopicsError, match=f"{name} is damaged"):
            read(opened)
        (dataset.folder / name).write_bytes(whole)
