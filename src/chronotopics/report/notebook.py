"""The explorer from Python, and in a notebook."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chronotopics.analysis.quick import with_quick_answers
from chronotopics.analysis.study import Study
from chronotopics.report.disclosure import disclosure_of
from chronotopics.report.opening import Names, open_model
from chronotopics.report.page import render_report, write_page


@dataclass(frozen=True)
class Explorer:
    """The page. A notebook shows it in a frame, which keeps its scripts and styles apart from the notebook's."""

    html: str = field(repr=False)
    path: Path | None
    height: int = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Topic explorer" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {self.height:d}px; border: 0" srcdoc="{html.escape(self.html)}"></iframe>'
        )


def explore(
    model: Any,
    path: str | Path | None = None,
    *,
    passages: bool = True,
    names: Names = None,
    height: int = 800,
    columns: str | Sequence[str] = (),
    force: bool = False,
) -> Explorer:
    """The report and explorer of a fitted estimator or a model folder; also written to `path`, if given.

    `passages=False` leaves out the documents' text and sources. `names` maps topic ids to names, or is the file
    that the page exports. `height` is the frame's in a notebook, in pixels. `columns` are those of the input that
    the page may hold. `force` replaces a file at `path` that is no such page.
    """
    fitted = open_model(model, names)
    fitted = with_quick_answers(Study.of(fitted), disclosure_of(fitted, passages, columns).columns)
    page = render_report(fitted, passages=passages, columns=columns)
    if path is not None:
        write_page(page, path, force)
    return Explorer(page, None if path is None else Path(path), int(height))
