"""Put the data, the styles and the scripts of web/ into one HTML file."""

import base64
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from chronotopics import __version__
from chronotopics.errors import ChronotopicsError
from chronotopics.model.fitted import Fitted
from chronotopics.model.names import check_names, renamed
from chronotopics.progress import log
from chronotopics.report.disclosure import contents, disclosure_of
from chronotopics.report.payload import build_payload, title_of
from chronotopics.storage.atomic import atomic_file, check_file_replaceable

WEB = Path(__file__).parent / "web"
_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.\.?/[\w./-]+(?=";$)', re.MULTILINE)


def _module_address(name: str) -> str:
    """A module at a data: address has no folder, so its relative imports become names in the import map."""
    source = _RELATIVE_IMPORT.sub(
        lambda found: "explorer/" + posixpath.normpath(posixpath.join(posixpath.dirname(name), found[0])),
        (WEB / name).read_text("utf-8"),
    )
    named = f"{source}//# sourceURL=explorer/{name}\n"
    return "data:text/javascript;charset=utf-8;base64," + base64.b64encode(named.encode()).decode()


def _import_map() -> dict[str, dict[str, str]]:
    names = [path.relative_to(WEB).as_posix() for path in WEB.rglob("*.js") if path.parent.name != "vendor"]
    return {"imports": {f"explorer/{name}": _module_address(name) for name in sorted(names)}}


def render_report(
    fitted: Fitted,
    *,
    passages: bool = True,
    names: Mapping[int, str] | None = None,
    columns: str | Sequence[str] = (),
) -> str:
    fitted = renamed(fitted, check_names(names or {}, fitted.model.n_topics))
    disclosure = disclosure_of(fitted, passages, columns)
    log.info("The report. %s%s", contents(disclosure), " --columns adds any." * bool(disclosure.withheld))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(WEB), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":")}
    return environment.get_template("page.html").render(
        title=title_of(fitted),
        version=__version__,
        styles="\n".join(path.read_text("utf-8") for path in sorted(WEB.glob("styles/*.css"))),
        d3=(WEB / "vendor/d3.min.js").read_text("utf-8"),
        d3_licence=(WEB / "vendor/d3.LICENSE").read_text("utf-8"),
        import_map=_import_map(),
        payload=build_payload(fitted, passages, columns),
    )


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="chronotopics ' in file.read(1000)


def write_page(page: str, path: str | Path, force: bool = False) -> None:
    if Path(path).is_dir():
        raise ChronotopicsError(f"{path} is a folder. Name the file, such as {Path(path) / 'index.html'}.")
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ChronotopicsError(f"The page's name must end in .html, and {path} does not.")
    check_file_replaceable(path, "a page of chronotopics", _is_page, force)
    with atomic_file(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def write_report(
    fitted: Fitted,
    path: str | Path,
    *,
    passages: bool = True,
    names: Mapping[int, str] | None = None,
    columns: str | Sequence[str] = (),
    force: bool = False,
) -> None:
    """Write the page. Without `passages` it holds no document's text, source or mixture."""
    write_page(render_report(fitted, passages=passages, names=names, columns=columns), path, force)
