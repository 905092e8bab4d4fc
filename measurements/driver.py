"""The driver's peak memory in a fit from text on a Dask cluster, with ten times the documents.

Run `make measure WHAT=driver`, on Linux. The scheduler and two workers are other processes than the driver.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from chronotopics.compute.cluster import local_cluster
from chronotopics.corpus.planted import plant

# The command, but the workers read these small datasets for themselves, as they do those of over 20 million tokens.
DRIVER = """
from chronotopics.cli import main
from chronotopics.fitting import datasets
datasets.MAX_TOKENS_IN_MEMORY = 0
main()
"""


def write_texts(n_docs: int, length: int, path: Path) -> None:
    planted = plant(n_docs, 1000, 10, 20, length=length)
    counts, words = planted.counts, np.array([f"w{word}" for word in range(1000)], object)
    tokens = np.split(words[counts.indices.repeat(counts.data)], np.cumsum(counts.sum(1))[:-1])
    pd.DataFrame({"text": list(map(" ".join, tokens)), "year": 2000 + planted.times}).to_parquet(path)


def measure(path: Path, address: str) -> dict[str, float]:
    """Pages that are mapped from files do not count, since the system takes them back when it needs to."""
    options = ["--out", path.with_suffix(""), "--topics", "10", "--backend", address, "--workers", "1"]
    command, peak = [sys.executable, "-c", DRIVER, "-q", "fit", path, *options], 0
    driver = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while driver.poll() is None:
        memory, times = driver.memory_info(), driver.cpu_times()
        peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.01)
    if driver.returncode:
        sys.exit("The fit failed.")
    return {"peak MB": peak / 1e6, "CPU seconds": times.user + times.system}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--length", type=int, default=20)
    asked, rows = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder, local_cluster(2) as cluster:
        for n_docs in asked.documents:
            write_texts(n_docs, asked.length, path := Path(folder, f"{n_docs}.parquet"))
            rows[n_docs] = measure(path, cluster.scheduler_address)
    print(pd.DataFrame.from_dict(rows, orient="index").rename_axis("documents").round(1))


if __name__ == "__main__":
    main()
