"""The questions' names and options, described once for Python, the command and config.yaml."""

from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from chronotopics.settings import Section

QuestionName = Literal["bands", "stability", "drift", "n_topics", "events", "groups", "forecast", "backtest"]
QUESTION_NAMES: tuple[QuestionName, ...] = get_args(QuestionName)


class AnalysisSettings(Section):
    """A question receives those options that its function has as parameters."""

    questions: tuple[QuestionName, ...] = Field(QUESTION_NAMES, min_length=1, description="What to ask.")
    level: float = Field(0.9, ge=0.5, lt=1, description="How often a band should hold the truth.")
    refits: int = Field(
        20, ge=2, description="Fits on resampled sources, for stability and for words' bands."
    )
    false_alarms: float = Field(
        0.05,
        gt=0,
        le=0.5,
        description="The accepted chance of any false drift, or of any false difference in a column.",
    )
    by: tuple[str, ...] = Field(
        (), description="The columns to compare groups by; by default, all with few values."
    )
    horizon: int = Field(5, ge=1, le=1000, description="How many periods to forecast.")
    origins: int = Field(
        5, ge=1, description="How many of the last periods `backtest` forecasts from their past."
    )

    @field_validator("by", mode="before")
    @classmethod
    def _one_column(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("questions", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value
