"""The questions' names and options, described once for Python, the command and config.yaml."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from chronotopics.errors import ChronotopicsError
from chronotopics.settings import MAX_TOPICS, Section, validate
from chronotopics.storage.small_files import read_mapping

QuestionName = Literal[
    "bands", "stability", "drift", "n_topics", "events", "groups", "forecast", "backtest",
    "regression", "wording", "quality", "agreement", "intrusion", "leaders", "interruption", "track",
    "robustness", "emerging",
]  # fmt: skip
QUESTION_NAMES: tuple[QuestionName, ...] = get_args(QuestionName)
USUAL_QUESTIONS = QUESTION_NAMES[: QUESTION_NAMES.index("regression")]
OF_A_MEASURE = (
    "bands",
    "events",
    "groups",
    "forecast",
    "regression",
    "leaders",
    "interruption",
    "robustness",
)
CORRECTED = ("groups", "regression")  # those that are linear in the shares, as a correction needs
MAX_SUBJECTS, MAX_WORDS = 100, 200
FILLED = "filled"  # within `sheets`, the folder of the readers' copies
# The options that only the other questions read.
_READ_BY = {
    "formula": ("regression", "robustness"),
    "cluster": (
        *("bands", "stability", "drift", "events", "groups", "regression", "wording", "leaders"),
        *("track", "robustness"),
    ),
    "measure": OF_A_MEASURE,
    "subjects": ("track", *OF_A_MEASURE),
    "coded_sheet": ("track", *CORRECTED),
    "topic": ("wording",),
    "n_words": ("wording",),
    "codes": ("agreement",),
    "sheets": ("intrusion",),
    "eras": ("leaders",),
    "threshold": ("leaders", "robustness"),
    "date": ("interruption", "robustness", "emerging"),
    **dict.fromkeys(("treated", "window"), ("interruption", "robustness")),
    **dict.fromkeys(("topic_counts", "random_seeds"), ("robustness",)),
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


class Subject(Section):
    """It may also be given as its words alone."""

    words: tuple[str, ...] = Field((), max_length=MAX_WORDS)
    exclude: tuple[str, ...] = Field((), max_length=MAX_WORDS)
    examples: tuple[str, ...] = ()

    @field_validator("words", "exclude", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return (
            [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value
        )

    @field_validator("examples", mode="before")
    @classmethod
    def _one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


def read_subjects(subjects: Any) -> dict[str, Subject]:
    """From a mapping, or a YAML file of one."""
    given = read_mapping(subjects) if isinstance(subjects, str | Path) else subjects
    if not isinstance(given, Mapping) or len(given) > MAX_SUBJECTS:
        raise ChronotopicsError(
            f"Give up to {MAX_SUBJECTS} subjects by name, as in {{'climate': ['emissions']}}."
        )
    found = {}
    for name, value in given.items():
        try:
            subject = validate(Subject, value if isinstance(value, Mapping | Subject) else {"words": value})  # type: ignore[arg-type]
        except ChronotopicsError as error:
            raise ChronotopicsError(f"In the subject {name!r}: {error}") from None
        if not (subject.words or subject.examples):
            raise ChronotopicsError(f"The subject {name!r} needs words or examples.")
        found[str(name)] = subject
    return found


def about_subjects(options: dict[str, Any]) -> dict[str, Any]:
    """In Python and the command, subjects are the measure unless one is named, and `codes` is their sheet."""
    if options.get("subjects") is None:
        return options
    options = options | {"subjects": read_subjects(options["subjects"])}
    options.setdefault("questions", ["track"])
    asked = AnalysisSettings._split_names(options["questions"])
    if set(asked) & set(OF_A_MEASURE) and not options.get("measure"):
        options["measure"] = list(options["subjects"])
    if "agreement" not in asked and "codes" in options:
        options["coded_sheet"] = options.pop("codes")
    return options


class AnalysisSettings(Section):
    """A question receives those options that its function has as parameters."""

    questions: tuple[QuestionName, ...] = Field(USUAL_QUESTIONS, min_length=1, description="What to ask.")
    measure: tuple[str, ...] = Field(
        (),
        description="Ask about these in the topics' place: subjects, columns of shares, or names such as topic_3.",
    )
    subjects: dict[str, Subject] = Field(
        {},
        description="Subjects and their words, or a YAML file of them, to `track` or to name in `measure`.",
    )
    coded_sheet: Path | None = Field(
        None, description="A filled sheet, which corrects the subjects in `track`, `groups` and `regression`."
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
    topic_counts: tuple[Annotated[int, Field(ge=1, le=MAX_TOPICS)], ...] = Field(
        (),
        description="The numbers of topics that `robustness` tries; by default, a quarter fewer and half more.",
    )
    random_seeds: int = Field(2, ge=0, le=100, description="How many other random seeds it tries.")

    def for_question(self, name: str) -> "AnalysisSettings":
        """Without the options of other questions, so that a new formula does not make every answer stale."""
        unread = {option for option, readers in _READ_BY.items() if name not in readers}
        if name != "track" and self.subjects.keys().isdisjoint(self.measure):
            unread |= {"subjects", "coded_sheet"}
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
        if self.coded_sheet and not self.subjects:
            raise ValueError("`coded_sheet` needs the `subjects` that were coded.")
        if self.subjects and "track" not in self.questions and self.subjects.keys().isdisjoint(self.measure):
            raise ValueError("`subjects` are for the question track, or to be named in `measure`.")
        return self

    @model_validator(mode="before")
    @classmethod
    def _read_subjects(cls, values: Any) -> Any:
        """Here, so that a fault is reported without the whole of the setting."""
        if not isinstance(values, Mapping) or "subjects" not in values:
            return values
        subjects = read_subjects(values["subjects"] or {})
        return dict(values) | {"subjects": subjects}

    @field_validator("by", "cluster", "measure", "eras", mode="before")
    @classmethod
    def _one_column(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else () if value is None else value

    @field_validator("topic_counts", mode="before")
    @classmethod
    def _one_count(cls, value: Any) -> Any:
        return [value] if isinstance(value, int) else value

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
