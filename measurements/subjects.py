"""Named subjects against people's codes, and the coverage of the intervals that a coded sheet gives.

python measurements/subjects.py TABLE SUBJECTS [SHEETS]

TABLE has a text and a date in each row, and for each subject a column label_NAME of shares, blank if not coded.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

import chronotopics
from chronotopics.analysis import coding
from chronotopics.analysis.coding_sheet import SHEET_SIZE
from chronotopics.analysis.columns import with_columns
from chronotopics.analysis.groups import compare_groups
from chronotopics.analysis.measure import Measure
from chronotopics.analysis.regression import regression
from chronotopics.analysis.settings import read_subjects
from chronotopics.analysis.study import Study
from chronotopics.analysis.subjects import measure_subjects

LEVEL = 0.9


def contrasts(study: Study, outcomes: np.ndarray) -> dict[str, pd.DataFrame]:
    """Of longer documents with shorter ones. The first column is the codes of every document."""
    study = replace(study, chosen=Measure(outcomes, study.lengths, ("",) * outcomes.shape[1]))
    about = {"cluster": ["source_id"], "level": LEVEL}
    groups = compare_groups(study, by=["long"], false_alarms=0.05, **about)["groups"].query("group == '1'")
    terms = regression(study, formula="long + time", **about)["regression"].query("term == 'long'")
    return {"groups": groups.rename(columns={"difference": "estimate"}), "regression": terms}


def main(table: str, subjects: str, n_sheets: str = "40") -> None:
    model = chronotopics.fit(table, n_topics=20, subtopics="auto", paragraphs=0, max_length=0, n_jobs=1)
    whole, rng, figures = Study.of(model, table), np.random.default_rng(0), defaultdict(list)
    labels = whole.need_documents().filter(regex="^label_").astype(float)
    is_coded = labels.notna().any(axis=1).to_numpy()
    study = replace(whole, documents=whole.need_documents()[["doc_id", "source_id", "time"]]).part(is_coded)
    weights, periods = study.lengths, np.unique(study.periods, return_inverse=True)[1]
    study = with_columns(study, {"long": 1 * (weights > np.median(weights))})
    for name, found in measure_subjects(whole, read_subjects(subjects)).items():
        codes, shares = labels[f"label_{name}"].to_numpy()[is_coded], found.shares[is_coded]
        counts = found.uses.words.sum(axis=1).to_numpy()[is_coded] / weights
        figures["agreement"].append(np.corrcoef(shares, codes)[0, 1])
        figures["agreement of the counts"].append(np.corrcoef(counts, codes)[0, 1])
        figures["size over the codes'"].append(weights @ shares / (weights @ codes))
        chances, outcomes = coding.probabilities(shares[:, None], weights, SHEET_SIZE), [codes]
        for _ in range(int(n_sheets)):
            rows = coding.draw(chances, np.lexsort((rng.random(len(codes)), periods)), rng.random())
            correction = coding.Correction(shares, weights, rows, codes[rows], chances[rows])
            for kind, cells in (("whole", 0 * periods), ("curve", coding.stretches(periods, rows))):
                truth = np.bincount(cells, weights * codes) / np.bincount(cells, weights)
                _, low, high = correction.estimates(cells, LEVEL)
                figures[f"coverage: {kind}"] += list((low <= truth) & (truth <= high))
            figures["relative width"].append(correction.relative_width)
            outcomes.append(correction.outcomes)
        for kind, each in contrasts(study, np.column_stack(outcomes)).items():
            truth = each["estimate"].iloc[0]
            figures[f"coverage: {kind}"] += list(((each["low"] <= truth) & (truth <= each["high"]))[1:])
    print(f"{len(weights):,} coded documents")
    for name, values in figures.items():
        print(f"{name}: {np.nanmean(values):.3f}")
    print(
        "size over the codes', from least to most:",
        np.quantile(figures["size over the codes'"], [0, 0.5, 1]).round(1),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
