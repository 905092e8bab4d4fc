"""The text in HTML and XML, through lxml. No entity is fetched, and lxml's limits on depth and expansion hold."""

import re
from html import unescape
from typing import Any

from lxml import etree

XML_OPTIONS = {
    "resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True, "collect_ids": False
}  # fmt: skip
_JOIN = "\0"  # stands where a word runs on over a line's end


def parse_xml(content: bytes) -> Any:
    root = etree.fromstring(content, etree.XMLParser(**XML_OPTIONS))
    # lxml would refuse the entities of a DTD that is not at hand, such as &eacute;, if it resolved any.
    dtd = root.getroottree().docinfo.internalDTD
    declared = {each.name: each.content or "" for each in dtd.iterentities()} if dtd is not None else {}
    for entity in root.iter(etree.Entity):
        text = unescape(re.sub("<[^<>]*>", "", declared.get(entity.name, entity.text)))
        entity.tail = re.sub(r"&[\w.-]+;", "", text) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def parse_html(text: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():  # the rest of the page would be lost
        raise ValueError(fatal[0].message)
    return etree.Element("html") if root is None else root


def text_of(root: Any, blocks: str = "", spaces: str = "", breaks: str = "", skipped: str = "") -> str:
    """The text under an element, with a blank line between blocks. Tags are named without namespaces."""
    marks = dict.fromkeys(spaces.split(), " ") | dict.fromkeys(breaks.split(), "\n")
    marks |= dict.fromkeys(blocks.split(), "\n\n")
    left_out, pieces = skipped.split(), []
    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        tag = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
        if event == "end":
            text = "" if element is root else element.tail
        elif tag in left_out:
            walk.skip_subtree()
            continue
        else:
            text = element.text if tag else unescape(element.text)  # an entity that was streamed
        mark = _JOIN if element.get("break") == "no" else marks.get(tag, "")
        pieces += [mark if event == "start" or mark == "\n\n" else "", re.sub(r"\s+", " ", text or "")]
    parts = "".join(pieces).split(_JOIN)
    text = "".join(part.strip().removesuffix("-") for part in parts[:-1]) + parts[-1].lstrip()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.split("\n"))).strip()
