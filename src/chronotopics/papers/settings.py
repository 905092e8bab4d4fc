"""The `thesis` section of the configuration."""

from typing import Literal

from pydantic import Field, field_validator

from chronotopics.settings import Section

PUBLIC = "public"
TITLES = {
    "sotu": "State of the Union",
    "classic": "CLASSIC",
    "newsgroups": "20 Newsgroups",
    "movielens": "MovieLens 100K",
    "nytimes": "New York Times",
}


class ThesisSettings(Section):
    size: Literal["full", "small"] = Field(
        default="full", description="small is a quick check, too small to judge by."
    )
    download: bool = Field(
        default=True, description="Whether a corpus that is set to public may be downloaded."
    )
    classic: str | None = Field(
        default=PUBLIC, description="CACM, CISI, CRAN and MED: public, a path, or null."
    )
    newsgroups: str | None = Field(default=PUBLIC, description="20 Newsgroups: public, a path, or null.")
    movielens: str | None = Field(default=PUBLIC, description="MovieLens 100K: public, a path, or null.")
    nytimes: str | None = Field(
        default=None, description="The UCI New York Times counts: public, a path, or null."
    )

    @field_validator("classic", "newsgroups", "movielens", "nytimes")
    @classmethod
    def _null_as_text(cls, value: str | None) -> str | None:
        # Snakemake reads every value inside `--config thesis={...}` as text.
        return None if value in ("", "null") else value

    def source(self, corpus: str) -> str | None:
        """`public`, a path, or None to go without. The State of the Union is installed, so it is always there."""
        given: str | None = getattr(self, corpus, PUBLIC)
        return None if given == PUBLIC and corpus != "sotu" and not self.download else given
