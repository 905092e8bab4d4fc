"""The publisher's lines that databases join to an abstract. They vary too much to be found as repeats."""

import re

_SIGNS = ("©", "opyright", "(C) ", "(c) ", "ights reserved", "ublished by", "BSTRACT FROM", "Ⓒ")
_YEAR = r"(?:19|20)\d\d\b(?! +(?!by |the |published )[a-z])"
_START = re.compile(
    r"(?:^|(?<=[.!?)\]\"”。]))\s*+(?P<notice>"
    rf"(?:Crown )?[Cc]opyright:? *(?:[©Ⓒ]|\([Cc]\)|{_YEAR})|[©Ⓒ]|\([Cc]\) {_YEAR}"
    r"|Published by (?:the )?[A-Z](?=[^.]{0,120}(?:\.V\.|\b(?:Ltd|Inc|Press|behalf|SAS|GmbH)\b))"
    r"|All rights reserved|\(Psyc(?:INFO|Info) Database|\[ABSTRACT FROM|Copyright of .{1,200}? is the property of)",
    re.M,
)
# At the head of an abstract, the notice ends with the publisher's legal form or with its first sentence.
_AT_THE_HEAD = re.compile(
    r".{0,250}?(?:\b(?:Ltd|Inc|GmbH|LLC|B\.V|Limited)\.?(?!,| trading| [a-z&])"
    r"|(?<!\b[A-Z])(?<!\bCo)\.(?= ?[A-Z])|$)\s*"
    r"(?:(?:All [Rr]ights [Rr]eserved|(?:Published by|Licensee) .{0,150}?(?<!\b[A-Z])"
    r"|This is an open.{0,300}?)\.\s*)*",
    re.M,
)
_LONGEST = 700


def without_notices(text: str) -> str:
    """A notice starts a sentence. At a paragraph's head text may follow it; elsewhere it ends the paragraph."""
    if not any(sign[0] in text and sign in text for sign in _SIGNS):  # one character is far quicker to find
        return text
    kept, position = [], 0
    while found := _START.search(text, position):
        start = found.start("notice")
        end = text.find("\n\n", start) % (len(text) + 1)
        if not text[max(0, found.start() - 1) : start].strip() or text.endswith("\n\n", 0, start):
            end = head.end() if (head := _AT_THE_HEAD.match(text, start, end)) else start
        elif end - start > _LONGEST:
            end = start
        kept.append(text[position : start if end > start else found.end()])
        position = end if end > start else found.end()
    return " ".join([*kept, text[position:]])
