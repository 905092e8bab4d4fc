import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from chronotopics import ChronotopicsError
from chronotopics.cli.app import app
from chronotopics.cli.corpus_options import with_reading_options


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n01/02/2020,wheat taxes\n03/04/2020,wheat tax\n")
    return ["dataset", str(tmp_path / "a.csv"), "--out", str(tmp_path / "out")]


def test_options_reach_the_dataset_and_json_reaches_stdout(arguments):
    options = ["--date-order", "day-first", "--period", "month", "--min-df", "2", "--stem", "--json"]
    summary = json.loads(CliRunner().invoke(app, arguments + options).stdout)
    assert (summary["n_docs"], summary["n_words"], summary["n_periods"]) == (2, 2, 3)
    assert summary["first_period"] == "2020-02"


def test_an_error_is_one_line_and_a_failing_status(arguments):
    done = subprocess.run(
        [sys.executable, "-m", "chronotopics", "-q", *arguments], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "--date-order" in done.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--min-df=0.5", "--min-df cannot be '0.5'. Give 'auto', or a valid integer."),
        ("--period=fortnight", "'decade', or a valid number"),
        ("--time-format=iso", "or a pattern"),
    ],
)
def test_a_bad_value_says_what_would_do(option, message, arguments):
    with pytest.raises(ChronotopicsError, match=message):
        CliRunner().invoke(app, [*arguments, option], catch_exceptions=False)


def test_a_command_receives_only_the_reading_options_given():
    other = typer.Typer()

    @other.command()
    @with_reading_options
    def show(reading):
        print(json.dumps(reading))

    assert json.loads(CliRunner().invoke(other, ["--paragraphs", "0"]).stdout) == {"paragraphs": "0"}
