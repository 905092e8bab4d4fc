"""What to call a corpus, given its path."""

import re
from pathlib import Path

_SAYS_NOTHING = re.compile(
    r"(txt|texts?|pdfs?|docx?|xml|html|csv|json|raw|data|dataset|files|documents|input|corpus|results?)?",
    re.IGNORECASE,
)


def corpus_title(path: str | Path) -> str:
    """The name without extensions or, for a name such as TXT or data, that of a folder just above."""
    path = Path(path).expanduser().resolve()
    above = [folder.name for folder in path.parents[:2] if not Path.home().is_relative_to(folder)]
    names = [re.sub(r"(\.[A-Za-z]\w{0,6})+$", "", path.name), *above]
    return next((name for name in names if not _SAYS_NOTHING.fullmatch(name)), "Documents")
