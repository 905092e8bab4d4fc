"""Text among annotations: CoNLL-U, vertical files, captions, IRaMuTeQ and ParlaMint."""

import re
from html import unescape
from typing import Any

from chronotopics.corpus.readers.companions import SPEAKERS
from chronotopics.corpus.readers.decoding import open_decoded, read_text
from chronotopics.corpus.readers.delimited import tab_separated
from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.formats import CUE
from chronotopics.corpus.readers.records import Cells, check_length


def _texts(file: File, encoding: str, start: str) -> list[tuple[str, str]]:
    """Each line that matches `start`, and the lines under it. Any that come before the first have none."""
    check_length(file.name, file.path.stat().st_size // 20)
    before, *parts = re.split(f"(?m)^({start}.*)$", read_text(file.path, encoding))
    return [("", before), *zip(parts[::2], parts[1::2], strict=True)]


def _conllu_text(lines: str) -> str:
    words, covered = [], 0
    for line in lines.split("\n"):
        if line.startswith("# newpar"):
            words.append("\n\n")
        if token := re.match(r"(\d+)(?:-(\d+))?\t([^\t]+)", line):
            # A word such as "del" is followed by its parts.
            if int(token[1]) > covered:
                words.append(token[3] + " " * ("SpaceAfter=No" not in line))
            covered = max(covered, int(token[2] or 0))
        elif not line.strip():
            covered = 0
    return "".join(words).strip()


def conllu(file: File, encoding: str) -> Cells:
    for start, lines in _texts(file, encoding, "# newdoc"):
        if text := _conllu_text(lines):
            date = re.search(r"^# *(?:meta::|newdoc )?(?:date|year)\w* *= *(.+)", lines, re.M | re.I)
            yield {
                "text": text,
                "date": date and date[1],
                "document": start.partition("=")[2].strip() or None,
            }


def vertical(file: File, encoding: str) -> Cells:
    """A token to a line, before its lemma and tags, as TreeTagger, CWB and Sketch Engine have it."""
    for start, lines in _texts(file, encoding, r"<(?:text|doc|speech)\b"):
        tokens = re.findall(r"^(?:<(/p)>|([^<\t\n][^\t\n]*))", lines, re.M)
        if text := unescape(" ".join(word or "\n\n" for _, word in tokens)).strip():
            cells = {name: unescape(value) for name, value in re.findall(r'([\w-]+)="([^"]*)"', start)}
            yield cells | {"text": text, "date": cells.get("date") or cells.get("year")}


def captions(file: File, encoding: str) -> Cells:
    """Automatic captions show each line in two or three cues, as it scrolls."""
    said: list[str] = []
    for _, cue in _texts(file, encoding, CUE)[1:]:
        shown = re.sub(r"<[^<>\n]*>|\{\\[^{}]*\}|\[[^\[\]\n]*\]", "", cue.split("\n\n")[0])
        lines = [words for line in unescape(shown).split("\n") if (words := " ".join(line.split()))]
        said += [line for line in lines if line not in said[-2:]]
    yield {"text": " ".join(said)}


def iramuteq(file: File, encoding: str) -> Cells:
    """Variables are written *name_value, and a line such as -*theme heads a part of the text."""
    for start, text in _texts(file, encoding, r" *(?:\*{4}|\d{4} +\*)")[1:]:
        variables = (word.partition("_") for word in re.findall(r"\*([^\s*]+)", start))
        cells = {name: value or "yes" for name, _, value in variables}
        yield cells | {"text": re.sub(r"(?m)^-\*.*", "", text).strip()}


def parlamint(file: File, encoding: str) -> Cells:
    """A sitting's speeches, each with its row of the table beside them. The clerk's notes are in [[ ]]."""
    speakers: dict[str, dict[str, Any]] = {}
    if table := file.beside(file.name.stem + SPEAKERS):
        with open_decoded(table.path, encoding) as stream:
            header, *rows = map(tab_separated, stream)
        speakers = {
            row.pop("ID", ""): row for row in (dict(zip(header, cells, strict=False)) for cells in rows)
        }
    if file.suffix == ".conllu":
        speeches = [(each["document"], each["text"]) for each in conllu(file, encoding)]
    else:
        speeches = re.findall(r"(?m)^([^\t\n]+)\t(.*)", read_text(file.path, encoding))
    for name, text in speeches:
        row = {key: None if cell == "-" else cell for key, cell in speakers.get(name, {}).items()}
        yield {"id": name, "text": re.sub(r"\[\[.*?\]\]", " ", text)} | row
