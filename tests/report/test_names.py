import json
import shutil
from pathlib import Path

import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.report.names import model_names, read_names

STORED = Path(__file__).with_name("names-v1.json")


def test_the_first_format_still_reads():
    assert read_names(STORED, 6) == {0: "Diplomacy", 4: "Crème brûlée"}


def test_a_plain_object_written_by_hand_reads(tmp_path):
    (tmp_path / "names.json").write_text('{"1": " Two\\nlines ", "2": " "}', encoding="utf-8-sig")
    assert model_names(tmp_path, 3) == {1: "Two lines"}
    assert model_names(tmp_path / "elsewhere", 3) == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no file"),
        (b"topic,name", "is not JSON"),
        (b"\xff\xfe", "is not JSON"),
        (b'["War"]', "must map topic ids to names"),
        (b'{"3": "War"}', "no topic 3. The ids run from 0 to 2"),
        (b'{"0": 7}', "must be text"),
        (b'{"format_version": 2, "names": {}}', "Upgrade"),
        (b'{"n_topics": 20, "names": {}}', "for a model of 20 topics"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, content, message):
    if content is not None:
        (tmp_path / "names.json").write_bytes(content)
    with pytest.raises(ChronotopicsError, match=message):
        read_names(tmp_path / "names.json", 3)


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_names_from_before_a_refit_are_questioned(estimator, tmp_path):
    estimator.save(tmp_path)
    current = {"names": {"0": "First"}, "labels": {"0": estimator.table("topics")["label"][0]}}
    (tmp_path / "names.json").write_text(json.dumps(current))
    assert model_names(tmp_path, 6) == {0: "First"}
    shutil.copy(STORED, tmp_path / "names.json")
    with pytest.warns(ChronotopicsWarning, match="topic 0, 4"):
        model_names(tmp_path, 6)
