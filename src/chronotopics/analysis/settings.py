"""The questions' names and options, described once for Python, the command and config.yaml."""

from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from chronotopics.settings import Section

QuestionName = Literal["bands", "stability", "drift", "n_topics"]
QUESTION_NAMES: tuple[QuestionName, ...] = get_args(QuestionName)


class AnalysisSettings(Section):
    """A question receives those options that its function has as parameters."""

    questions: tuple[QuestionName, ...] = Field(QUESTION_NAMES, min_length=1, description="What to ask.")
    level: float = Field(0.9, ge=0.5, lt=1, description="How often a band should hold the truth.")
    refits: int = Field(
        20, ge=2, description="Fits on resampled sources, for stability and for words' bands."
    )
    false_alarms: float = Field(
        0.05, gt=0, le=0.5, description="The accepted chance of calling any still topic a drifting one."
    )

    @field_validator("questions", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value
