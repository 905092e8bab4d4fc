"""How well the topics match codes that people gave to some of the documents."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import normalized_mutual_info_score

from chronotopics.analysis.columns import MISSING, as_labels, need_column
from chronotopics.analysis.study import Study, Tables
from chronotopics.errors import UnanswerableError
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted

MAX_PRINTED = 30


def agreement(study: Study, *, codes: str | None) -> Tables:
    if codes is None:
        raise UnanswerableError("Name the column that holds your codes, with --codes.")
    labels = as_labels(need_column(study, codes, "of codes"))
    coded = (labels != MISSING).to_numpy()
    which, names = pd.factorize(labels[coded], sort=True)
    if len(names) < 2:
        raise UnanswerableError(f"{codes!r} has {len(names)} code(s), and agreement needs two.")
    shares, sizes = study.shares[coded], np.bincount(which)
    mean_ranks = pd.DataFrame(rankdata(shares, axis=0)).groupby(which).mean().to_numpy()
    auc = (mean_ranks - (sizes[:, None] + 1) / 2) / (len(which) - sizes[:, None])  # Mann and Whitney's U
    best, main = auc.argmax(1), shares.argmax(1)
    hits, claimed = (
        np.bincount(which, main == best[which]),
        np.bincount(main, minlength=shares.shape[1])[best],
    )
    table = {
        "column": codes,
        "code": names,
        "n_docs": sizes,
        "topic": best,
        "auc": auc.max(1),
        "precision": hits / np.where(claimed, claimed, np.nan),
        "recall": hits / sizes,
        "nmi": normalized_mutual_info_score(which, main),
    }
    return {"agreement": pd.DataFrame(table)}


def describe(fitted: Fitted, answers: Tables) -> str:
    table, labels = answers["agreement"], tables.titles(fitted)
    lines = [
        f"  {row['code']} ({row['n_docs']:,}): topic {row['topic']} ({labels[row['topic']]}), AUC {row['auc']:.2f}"
        for row in table.nlargest(MAX_PRINTED, "n_docs").to_dict("records")
    ]
    title = (
        f"NMI of main topics and codes: {table['nmi'].iloc[0]:.2f}, on {table['n_docs'].sum():,} documents."
    )
    return "\n".join([title, *lines])
