"""Who does work that needs no shard, such as tokenising. Apart from `compute`, which is slow to import."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

Job: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]  # as joblib's `delayed` makes
# The most processes to start on this machine, or a function that runs jobs elsewhere and yields their results in order.
Workers: TypeAlias = int | Callable[[Iterable[Job]], Iterator[Any]] | None
