"""The defaults that `--help` shows. They stand apart from `settings.py`, which is slow to import and uses them."""

from typing import Final

N_TOPICS: Final = 20
SUBTOPICS: Final = "auto"  # in the command and the workflow
ALPHA0: Final = 1.0
DRIFT: Final = "auto"
BACKGROUND: Final = True
METHOD: Final = "als"
KERNEL: Final = "rbf"
REFINE: Final = True
RANDOM_STATE: Final = 0
