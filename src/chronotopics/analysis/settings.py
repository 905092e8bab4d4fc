"""The questions' names and options, described once for Python, the command and config.yaml."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from chronotopics.settings import Section, validate

QuestionName = Literal[
    "bands", "stability", "drift", "n_topics", "events", "groups", "forecast", "backtest",
    "regression", "wording", "quality", "agreement", "intrusion", "leaders", "interruption",
]  # fmt: skip
QUESTION_NAMES: tuple[QuestionName, ...] = get_args(QuestionName)
USUAL_QUESTIONS = QUESTION_NAMES[: QUESTION_NAMES.index("regression")]
OF_A_MEASURE = ("bands", "events", "groups", "forecast", "regression", "leaders", "interruption")
FILLED = "filled"  # within `sheets`, the folder of the readers' copies
# The options that only the other questions read.
_READ_BY = {
    "formula": ("regression",),
    "cluster": ("bands", "stability", "drift", "events", "groups", "regression", "wording", "leaders"),
    "measure": OF_A_MEASURE,
    "topic": ("wording",),
    "n_words": ("wording",),
    "codes": ("agreement",),
    "sheets": ("intrusion",),
    "eras": ("leaders",),
    "threshold": ("leaders",),
    "date": ("interruption",),
    "treated": ("interruption",),
    "window": ("interruption",),
}


def filled_sheets(sheets: Path | None) -> list[Path]:
    """Here, so that the workflow can make them a rule's input."""
    return [] if sheets is None else sorted((sheets / FILLED).glob("[!.]*"))


def as_where(where: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """A column may be given one value, or several."""
    return {
        column: tuple(
            map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
        )
        for column, given in where.items()
    }


class AnalysisSettings(Section):
    """A question receives those options that its function has as parameters."""

    questions: tuple[QuestionName, ...] = Field(USUAL_QUESTIONS, min_length=1, description="What to ask.")
    measure: tuple[str, ...] = Field(
        (),
        description="Ask about these in the topics' place: columns that hold a share, or names such as topic_3.",
    )
    where: dict[str, tuple[str, ...]] = Field(
        {},
        description="Ask only of the documents with these values, as in {region: [Asia], period: 1990..2020}.",
    )
    level: float = Field(0.9, ge=0.5, lt=1, description="How often a band should hold the truth.")
    refits: int = Field(
        20, ge=2, description="Fits on resampled sources, for stability and for words' bands."
    )
    false_alarms: float = Field(
        0.05,
        gt=0,
        le=0.5,
        description="The accepted chance of any false drift or gradual event, or of any false difference in a column.",
    )
    by: tuple[str, ...] = Field(
        (), description="The columns to compare groups by; by default, all with few values."
    )
    horizon: int = Field(5, ge=1, le=1000, description="How many periods to forecast.")
    origins: int = Field(
        5, ge=1, description="How many of the last periods `backtest` forecasts from their past."
    )
    formula: str | None = Field(None, description="What `regression` explains each topic's share by.")
    cluster: tuple[str, ...] = Field(
        (),
        max_length=2,
        description="One or two columns whose sources are not independent; by default, found from the data.",
    )
    topic: int | None = Field(None, description="The topic that `wording` looks into; by default, each.")
    n_words: int = Field(20, ge=1, description="How many words `wording` lists for a group and topic.")
    codes: str | None = Field(None, description="The column that `agreement` sets the topics against.")
    sheets: Path | None = Field(
        None, description="The folder that `intrusion` writes its sheets to, and scores."
    )
    eras: tuple[str, ...] = Field(
        (), description="The eras that `leaders` ranks groups in, as in 1990..2005; by default, six."
    )
    threshold: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The share that counts as adoption; by default, a quarter of the curve's rise.",
    )
    date: str | None = Field(None, description="The first period that an `interruption` could affect.")
    treated: dict[str, tuple[str, ...]] = Field(
        {},
        max_length=1,
        description="Whom it could affect, as in {country: [FJI, TUV]}. The rest are the control.",
    )
    window: int | None = Field(
        None, ge=3, le=1000, description="The periods on each side of the date; by default, up to 10."
    )

    def for_question(self, name: str) -> "AnalysisSettings":
        """Without the options of other questions, so that a new formula does not make every answer stale."""
        unread = {option for option, readers in _READ_BY.items() if name not in readers}
        return validate(AnalysisSettings, self.model_dump(exclude=unread) | {"questions": [name]})

    @model_validator(mode="after")
    def _options_are_read(self) -> Self:
        for option, readers in _READ_BY.items():
            if getattr(self, option) != type(self).model_fields[option].default and not set(readers) & set(
                self.questions
            ):
                raise ValueError(
                    f"`{option}` is for the question {' or '.join(readers)}, which was not asked."
                )
        return self

    @field_validator("by", "cluster", "measure", "eras", mode="before")
    @classmethod
    def _one_column(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else () if value is None else value

    @field_validator("date", mode="before")
    @classmethod
    def _date_as_text(cls, value: Any) -> Any:
        return None if value is None else str(value)

    @field_validator("where", "treated", mode="before")
    @classmethod
    def _values_as_text(cls, value: Any) -> Any:
        return as_where(value or {}) if isinstance(value, Mapping | None) else value

    @field_validator("questions", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value
