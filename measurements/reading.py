"""Time and memory to read and tokenise the State of the Union as CSV, once and ten times over.

Run `make measure WHAT=reading`. Each size is built by the command, in one process.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from chronotopics.corpus.sources import fetch_sotu


def measure(table: pd.DataFrame, folder: Path) -> dict[str, float]:
    path = folder / "corpus.csv"
    table.to_csv(path, index=False)
    command = [
        sys.executable,
        "-m",
        "chronotopics",
        "-q",
        "dataset",
        path,
        "--out",
        folder / "out",
        "--workers",
        "1",
    ]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The build failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "input MB": path.stat().st_size / 1e6,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak MB": peak_bytes / 1e6,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        addresses = pd.read_parquet(fetch_sotu(Path(name) / "addresses.parquet"))
        copies = [
            addresses.assign(id=addresses["id"] + f"-{n}", text=addresses["text"] + f" {n}")
            for n in range(10)
        ]
        tables = {"one address": addresses[:1], "corpus": addresses, "ten copies": pd.concat(copies)}
        results = {label: measure(table, Path(name)) for label, table in tables.items()}
    print(pd.DataFrame(results).T.round(1))


if __name__ == "__main__":
    main()
