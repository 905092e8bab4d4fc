"""R's data frames, saved alone or in a workspace."""

import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd

from chronotopics.corpus.readers.files import File
from chronotopics.corpus.readers.records import Cells, frame_cells
from chronotopics.errors import ChronotopicsError


def _instants(seconds: Any, attributes: Any) -> Any:
    """With no zone, the clock is that of the writer's computer, which the file does not name."""
    instants = pd.DatetimeIndex((pd.Series(seconds).astype(float) * 1e6).to_numpy().astype("datetime64[us]"))
    if zone := str(next(iter(attributes.get("tzone", [])), "")):
        return instants.tz_localize("UTC").tz_convert(zone)
    # Dates are the midnights there, so they share a time of day, but for summer time. Zones reach UTC+13.
    ahead = instants + pd.Timedelta(hours=13)
    clocks = (ahead - ahead.normalize()).dropna().unique()
    if (
        len(clocks) <= 4
        and clocks.max() - clocks.min() <= pd.Timedelta(hours=2)
        and not any(clocks.microseconds)
    ):
        return ahead.normalize()
    return instants.tz_localize("UTC")


def _clock_times(parts: Any, attributes: Any) -> Any:
    year, month, day, hour, minute = (
        pd.Series(parts[name]).astype(float).to_numpy() for name in ("year", "mon", "mday", "hour", "min")
    )
    minutes = ((day - 1) * 24 + hour) * 60 + minute
    return (12 * (year - 70) + month).astype("datetime64[M]").astype("datetime64[s]") + minutes.astype(
        "m8[m]"
    )


def _frame(columns: Any, attributes: Any) -> pd.DataFrame:
    """A matrix or a frame within a frame gives a column for each of its own, named as R would."""
    flat: dict[str, Any] = {}
    for name, column in columns.items():
        if getattr(column, "ndim", 1) == 2:
            inner = column.to_pandas() if hasattr(column, "to_pandas") else pd.DataFrame(column)
            flat |= {f"{name}.{key + 1 if isinstance(key, int) else key}": inner[key].array for key in inner}
        else:
            flat[name] = list(column.values()) if isinstance(column, dict) else column
    return pd.DataFrame({name: pd.Series(column) for name, column in flat.items()})


def _pairs(pairs: Any, convert: Callable[[Any], Any]) -> dict[str, Any]:
    """A workspace's objects, or an object's attributes, by name and not yet converted."""
    found = {}
    while pairs and pairs.info.type.name == "LIST":
        found[str(convert(pairs.tag))], pairs = pairs.value
    return found


def data_frame(file: File, encoding: str) -> Cells:
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda values, _: (
            (pd.Series(values).astype(float) * 86400).to_numpy().astype("datetime64[s]")
        ),
        "POSIXct": _instants,
        "POSIXlt": _clock_times,
        "data.frame": _frame,
    }
    convert = rdata.conversion.SimpleConverter(
        classes, default_encoding="utf-8" if encoding == "auto" else encoding
    ).convert
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes, such as a tibble's, that add nothing to a data frame
        stored = rdata.parser.parse_data(file.path.read_bytes(), extension=file.suffix).object
        if workspace := _pairs(stored, convert):  # rdata cannot convert every function and model in one
            kinds = {name: _pairs(each.attributes, convert).get("class") for name, each in workspace.items()}
            objects = {
                n: convert(workspace[n])
                for n, kind in kinds.items()
                if kind and "data.frame" in convert(kind)
            }
        else:
            objects = whole if isinstance(whole := convert(stored), dict) else {"": whole}
    frames = {name: each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    if len(frames) != 1:
        raise ChronotopicsError(
            f"{file.name} holds {len(frames)} data frames{': ' * bool(frames)}{', '.join(frames)}. "
            "Save one with saveRDS()."
        )
    yield from frame_cells(frames.values())
