"""Replay history: fit up to a year, add each later year by an update, and list what is reported as emerging.

python measurements/emerging.py TABLE LAST_YEAR

TABLE is a CSV file with the columns `year` and `text`. Last, the years after LAST_YEAR are shuffled among their
sources and replayed again. Nothing then happens in any one year, so each alarm is a false one.
"""

import sys
from copy import copy

import numpy as np
import pandas as pd

import chronotopics
from chronotopics import analysis

SETTLING = 5  # shuffled years that are not counted, since they are compared with the real ones before them


def replay(model: chronotopics.TemporalLDA, later: pd.DataFrame) -> list[bool]:
    model, alarms = copy(model), []
    for year, batch in later.groupby("year"):
        found = analysis.emerging(model.update_text(batch)).query("found")
        listed = "; ".join(
            f"{row['label']} ({row['subtopic']}, {row['kind']}, {row['share']:.1%} after {row['share_before']:.1%})"
            for row in found.to_dict("records")
        )
        print(year, listed or "nothing", flush=True)
        alarms.append(bool(listed))
    return alarms


def main(path: str, last_year: str) -> None:
    table = pd.read_csv(path)
    earlier, later = table[table["year"] <= int(last_year)], table[table["year"] > int(last_year)]
    model = chronotopics.fit(earlier, 20, subtopics="auto", max_length=200, n_jobs=1)
    print(f"{len(model.table('subtopics'))} subtopics")
    print(f"Years with an alarm: {sum(replay(model, later))} of {later['year'].nunique()}")
    if later["year"].nunique() > SETTLING:
        shuffled = later.assign(year=np.random.default_rng(0).permutation(later["year"]))
        alarms = replay(model, shuffled)[SETTLING:]
        print(f"Shuffled years with an alarm: {sum(alarms)} of {len(alarms)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
