"""Every choice about reading a corpus, described once for Python, the command and config.yaml."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from chronotopics.corpus.options import OPTIONS
from chronotopics.corpus.readers.formats import FORMAT_NAMES
from chronotopics.errors import ChronotopicsError

Auto = Literal["auto"]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Period = Literal["auto", "day", "week", "month", "quarter", "year", "decade"]

TIME_FORMATS = ("auto", "number", "unix", "unix-ms", "excel", "stata", "stata-ms", "spss", "r")
_THESIS_RECIPE = {
    "last_year": 2006,
    "language": "english",
    "transcripts": "no",
    "keep_repeated": True,
    "paragraphs": 3,
    "max_length": 0,
    "min_word_length": 1,
    "min_df": 1,
    "max_words": 0,
}


class CorpusSettings(BaseModel):
    """How files become documents, times and counts. The data settle each "auto"."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    preset: Literal["default", "thesis"] = Field(default="default", description=OPTIONS["preset"].help)

    format: str = Field(default="auto", description=OPTIONS["format"].help)
    encoding: str = Field(default="auto", description=OPTIONS["encoding"].help)
    text_column: str = Field(default="auto", description=OPTIONS["text_column"].help)
    time_column: str = Field(default="auto", description=OPTIONS["time_column"].help)
    id_column: str = Field(default="auto", description=OPTIONS["id_column"].help)
    metadata: Path | None = Field(default=None, description=OPTIONS["metadata"].help)
    vocabulary: Path | None = Field(default=None, description=OPTIONS["vocabulary"].help)

    period: Period | Annotated[float, Field(gt=0, allow_inf_nan=False)] = Field(
        default="auto", description=OPTIONS["period"].help
    )
    time_format: str = Field(default="auto", description=OPTIONS["time_format"].help)
    date_order: Literal["auto", "day-first", "month-first"] = Field(
        default="auto", description=OPTIONS["date_order"].help
    )
    timezone: str = Field(default="auto", description=OPTIONS["timezone"].help)
    time_offset: int = Field(default=0, description=OPTIONS["time_offset"].help)
    first_year: int | None = Field(default=None, description=OPTIONS["first_year"].help)
    last_year: int | None = Field(default=None, description=OPTIONS["last_year"].help)
    keep_stray_times: bool = Field(default=False, description=OPTIONS["keep_stray_times"].help)

    paragraphs: Auto | Count = Field(default="auto", description=OPTIONS["paragraphs"].help)
    max_length: Auto | Count = Field(default="auto", description=OPTIONS["max_length"].help)
    transcripts: Literal["auto", "yes", "no"] = Field(default="auto", description=OPTIONS["transcripts"].help)
    keep_repeated: bool = Field(default=False, description=OPTIONS["keep_repeated"].help)
    pretokenized: bool = Field(default=False, description=OPTIONS["pretokenized"].help)
    language: str = Field(default="auto", description=OPTIONS["language"].help)
    stop_words: str = Field(default="auto", description=OPTIONS["stop_words"].help)
    extra_stop_words: tuple[str, ...] = Field(default=(), description=OPTIONS["extra_stop_words"].help)
    variants: Path | None = Field(default=None, description=OPTIONS["variants"].help)
    keep_numbers: bool = Field(default=False, description=OPTIONS["keep_numbers"].help)
    min_word_length: Positive = Field(default=2, description=OPTIONS["min_word_length"].help)
    stem: bool = Field(default=False, description=OPTIONS["stem"].help)
    lemmas: bool = Field(default=False, description=OPTIONS["lemmas"].help)
    phrases: bool = Field(default=False, description=OPTIONS["phrases"].help)
    min_df: Auto | Positive = Field(default="auto", description=OPTIONS["min_df"].help)
    max_df: float = Field(default=1.0, gt=0, le=1, description=OPTIONS["max_df"].help)
    max_words: Auto | Count = Field(default="auto", description=OPTIONS["max_words"].help)

    @field_validator("extra_stop_words", mode="before")
    @classmethod
    def _split_words(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("stop_words", "timezone", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @field_validator("transcripts", mode="before")
    @classmethod
    def _yes_or_no(cls, value: Any) -> Any:
        # YAML reads a bare yes or no as a Boolean.
        return ("yes" if value else "no") if isinstance(value, bool) else value

    @field_validator("format")
    @classmethod
    def _known_format(cls, value: str) -> str:
        if value not in FORMAT_NAMES:
            raise ValueError(f"give {', '.join(FORMAT_NAMES)}")
        return value

    @field_validator("time_format")
    @classmethod
    def _known_time_format(cls, value: str) -> str:
        if value not in TIME_FORMATS and "%" not in value:
            raise ValueError(f"give {', '.join(TIME_FORMATS)} or a pattern such as %d.%m.%y")
        return value

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """The constructor, with a one-line ChronotopicsError in place of pydantic's report."""
        try:
            return cls(**values)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            if name not in cls.model_fields:
                raise ChronotopicsError(
                    f"{name} is not a corpus option. They are: {', '.join(cls.model_fields)}."
                ) from None
            faults = [fault["msg"] for fault in error.errors() if fault["loc"][0] == name]
            advice = ", or ".join(
                fault.removeprefix("Input should be ").removeprefix("Value error, give ").split(", unable")[0]
                for fault in faults
            )
            raise ChronotopicsError(
                f"--{name.replace('_', '-')} cannot be {values[name]!r}. Give {advice}."
            ) from None

    def replace(self, **values: Any) -> Self:
        return self.checked(**(self.model_dump() | values))

    def with_preset(self) -> Self:
        """These settings, with the preset's value for every option left at its default."""
        recipe = _THESIS_RECIPE if self.preset == "thesis" else {}
        defaults = type(self).model_fields
        return self.replace(
            **{name: value for name, value in recipe.items() if getattr(self, name) == defaults[name].default}
        )

    def files(self) -> list[Path]:
        """The other files that these settings read, which a workflow lists as inputs."""
        stop_list = None if self.stop_words in ("auto", "nltk", "none") else Path(self.stop_words)
        return [path for path in (self.metadata, self.vocabulary, self.variants, stop_list) if path]
