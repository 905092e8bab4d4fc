"""The model's settings, described once for the estimators, the command and the workflow."""

import difflib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, model_validator

from chronotopics import defaults
from chronotopics.errors import ChronotopicsError

if TYPE_CHECKING:
    from numpy.random import Generator

Method = Literal[
    "stgd", "als", "power", "simultaneous_power", "svd", "pseudo_inverse", "eigenvector", "eigenvalue"
]
TRACED_METHODS = ("als", "stgd")  # the explorer plays their iterations
BACKENDS = ("local", "out_of_core", "dask", "gpu")
MAX_SUBTOPICS = 5000
MAX_TOPICS = 300  # the whitened tensor has n_topics³ entries


NSubtopics = Annotated[int, Field(ge=0, le=MAX_SUBTOPICS)] | Literal["auto"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ModelSettings(Section):
    n_topics: int = Field(defaults.N_TOPICS, ge=1, le=MAX_TOPICS, description="How many topics to learn.")
    subtopics: NSubtopics = Field(0, description="How many subtopics in all; auto chooses, and 0 fits none.")
    alpha0: float = Field(
        defaults.ALPHA0, ge=0, description="How mixed documents are; 0 gives each a single topic."
    )
    drift: Literal["auto", "none", "free"] = Field(
        defaults.DRIFT,
        description="When a topic's wording may change: once its subject has settled, never, or from the start.",
    )
    background: bool = Field(
        defaults.BACKGROUND, description="Set the common language of each time apart from the topics."
    )
    seeds: dict[str, list[int]] = Field(
        {}, description="The columns of the seeds of each of the first topics; empty for one that has none."
    )
    robust: bool = Field(True, description="Down-weight near-copies and freak documents.")
    plain: bool = Field(
        False, description="The papers' own estimator, with none of our changes; turns robust and refine off."
    )
    whitening: Literal["chebyshev", "simultaneous"] = Field("chebyshev", description="The eigensolver.")
    method: Method = Field(defaults.METHOD, description="The tensor decomposition.")
    theta: float = Field(
        0.0, ge=0, description="The thesis's θ, which shrinks the tensor and is then undone."
    )
    frame: Literal["shared", "per_slice"] = Field(
        "shared", description="Whiten once, or each period by itself as the thesis prints Algorithm 1."
    )
    kernel: Literal["rbf", "matern", "brownian"] = Field(
        defaults.KERNEL, description="How periods are tied together."
    )
    length_scale: Literal["auto"] | PositiveFloat = Field(
        "auto", description="The shortest time, in periods, over which wording may change."
    )
    prior_strength: Literal["auto"] | PositiveFloat = Field(
        "auto", description="1/ρ in Algorithm 1: larger holds the topics closer to the prior's mean."
    )
    prior_mean: Literal["pooled", "neighbours"] = Field(
        "pooled", description="The prior's mean in the shared frame; the thesis has `neighbours`."
    )
    refine: bool = Field(defaults.REFINE, description="Follow the method of moments with a few passes of EM.")
    refine_from: Literal["pooled", "algorithm1"] = Field(
        "pooled",
        description="Where those passes start: the corpus's and its windows' topics, or Algorithm 1's.",
    )
    max_iter: int = Field(30, ge=1, description="The most passes of EM.")
    tol: float = Field(
        0.015,
        ge=0,
        description="The topics have settled once a pass moves less than this share of their wording.",
    )
    breaks: bool = Field(False, description="List sudden changes, and let wording step at them.")
    random_state: int = Field(defaults.RANDOM_STATE, ge=0, description="The seed.")

    @model_validator(mode="after")
    def _plain_is_neither_robust_nor_refined(self) -> Self:
        if self.plain:
            self.__dict__.update(robust=False, refine=False)  # the model is frozen
        return self

    @property
    def shortest_scale(self) -> float:
        return 0 if self.length_scale == "auto" else self.length_scale

    @property
    def runs_algorithm1(self) -> bool:
        """Whether the model's wording comes from Algorithm 1's paths, refined or not."""
        if not self.refine:
            return self.drift != "none"
        return self.refine_from == "algorithm1" or self.frame == "per_slice"

    @property
    def starts_from_windows(self) -> bool:
        return self.refine and self.n_topics != 1 and not self.runs_algorithm1

    @property
    def has_background(self) -> bool:
        """It is learned by EM, and what two topics share cannot be told from a subject."""
        return self.background and self.refine and self.n_topics not in (1, 2)

    @property
    def seed_columns(self) -> list[list[int]]:
        return list((self.seeds or {}).values())

    def generator(self, stage: str) -> "Generator":
        """Each stage has its own stream, so that it gives the same alone as in a whole fit."""
        from numpy.random import default_rng

        return default_rng([self.random_state, *stage.encode()])


DEFAULT = ModelSettings.model_validate({})  # signatures and flags take their defaults from here


class RequestedSettings(ModelSettings):
    """As a user gives them. A fit takes them once seeds are columns and `auto` is a number."""

    n_topics: Annotated[int, Field(ge=1, le=MAX_TOPICS)] | Literal["auto"] = Field(  # type: ignore[assignment]
        DEFAULT.n_topics, description="How many topics to learn; auto chooses."
    )
    seeds: dict[str, list[str]] | str | None = Field(  # type: ignore[assignment]
        None, description="Subjects and a few words for each, or a YAML file of them."
    )

    @model_validator(mode="after")
    def _each_topic_has_a_subtopic(self) -> Self:
        n_topics, n_subtopics = self.n_topics, self.subtopics
        if isinstance(n_topics, int) and isinstance(n_subtopics, int) and 0 < n_subtopics < n_topics:
            raise ValueError(f"`subtopics` counts those of all topics, so give at least {n_topics}, or 0.")
        return self


def check_backend(name: str) -> str:
    if not isinstance(name, str) or not (name in BACKENDS or re.fullmatch(r"(tcp|tls)://\S+:\d+", name)):
        raise ChronotopicsError(
            f"The backend must be {', '.join(BACKENDS)} or a Dask scheduler's address such as "
            f"tcp://127.0.0.1:8786, not {name!r}."
        )
    return name


Settings = TypeVar("Settings", bound=BaseModel)


def _keys_at(schema: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for name in path:
        annotation = schema.model_fields[str(name)].annotation
        kinds = (annotation, *get_args(annotation))
        schema = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel))
    return list(schema.model_fields)


def _explain(schema: type[BaseModel], error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        known = _keys_at(schema, first["loc"][:-1])
        close = difflib.get_close_matches(str(first["loc"][-1]), known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else f"The settings there are: {', '.join(known)}."
        return f"Unknown setting {'.'.join(map(str, first['loc']))!r}. {advice}"
    # A union reports once for each of its members, with the member's name added to the path.
    path = tuple(part for part in first["loc"] if str(part).isidentifier() and part not in _TYPE_NAMES)
    demands = [each["msg"] for each in error.errors() if each["loc"][: len(path)] == path]
    demand = ", or ".join(
        dict.fromkeys(text.removeprefix("Input ").removeprefix("Value error, ") for text in demands)
    )
    return f"The setting {'.'.join(map(str, path))} is {first['input']!r}: {demand}." if path else demand


_TYPE_NAMES = ("int", "float", "str", "bool")


def validate(schema: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Check settings, and turn the first fault into one sentence."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise ChronotopicsError(_explain(schema, error)) from None
