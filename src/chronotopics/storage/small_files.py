"""The small YAML files that users write by hand, and pass to each other."""

from pathlib import Path
from typing import Any

import yaml

from chronotopics.errors import ChronotopicsError

MAX_BYTES = 200_000


def read_mapping(path: str | Path) -> dict[str, Any]:
    """Every value is read as text, so that `no` and `1929` stay words and no tag can run code."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ChronotopicsError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        data = Path(path).read_bytes()
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(data)):
            raise ChronotopicsError(
                f"{path} has a value that begins with *, which YAML reserves. Put it in quotes."
            )
        root = yaml.compose(data, yaml.BaseLoader)
        found = yaml.load(data, yaml.BaseLoader)
    except OSError as error:
        raise ChronotopicsError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ChronotopicsError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
    if root is None or not isinstance(found, dict):
        raise ChronotopicsError(f"{path} must have lines of the form `key: [value, value]`.")
    if len(found) < len(root.value):
        raise ChronotopicsError(f"{path} has the same key on two lines. Join them, or one would be lost.")
    return found
