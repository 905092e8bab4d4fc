"""Coverage and false findings of `regress` and `wording_differences`, each corpus with a fit of its own.

python measurements/regression.py CLUSTERS TREATED CORPORA [FIRST_SEED]
"""

import sys

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from chronotopics import TemporalLDA, analysis
from chronotopics.analysis.planted_sources import plant_clusters
from chronotopics.evaluate.recovery import match_topics

EFFECT, BOOST = 0.06, 3.0


def trial(n_clusters: int, n_treated: int, seed: int) -> dict[str, float]:
    """Even seeds have no effect, and odd ones have one on prevalence and one on wording."""
    effect, boost = (EFFECT, BOOST) if seed % 2 else (0.0, 1.0)
    corpus, columns = plant_clusters(n_clusters, n_treated, effect, boost, seed)
    about = {"times": corpus.times, "groups": columns["source"], "columns": columns}
    model = TemporalLDA(5, n_jobs=1).fit(corpus.counts, times=corpus.times, groups=columns["source"])
    topics = match_topics(corpus.topics.mean(0), model.components_)[0]
    truth, found = effect * np.array([1, -1, 0, 0, 0]), {}
    for name, cluster in (("clustered", None), ("unclustered", "source_id")):
        table = analysis.regress(model, "treated + bs(time, df=3)", corpus.counts, cluster=cluster, **about)
        rows = table[table["term"] == "treated"].iloc[topics]
        covered = ((rows["low"] <= truth) & (truth <= rows["high"])).to_numpy()
        found[f"{name}: coverage"] = covered.mean()
        if effect:
            found[f"{name}: coverage of the two effects"] = covered[:2].mean()
            found["estimate over truth"] = (rows["estimate"][:2] / truth[:2]).mean()
        else:
            found[f"{name}: no effect, p <= 0.05"] = (rows["p_value"] <= 0.05).mean()
            found[f"{name}: no effect, any adjusted p <= 0.05"] = (table["p_adjusted"] <= 0.05).any()
    shares = pd.DataFrame(model.transform(corpus.counts, times=corpus.times)[:, topics]).add_prefix("topic_")
    sources = columns.assign(time=corpus.times).join(shares).groupby("source").mean()
    usual = {"cov_type": "cluster", "cov_kwds": {"groups": sources["cluster"].astype(int)}, "use_t": True}
    fits = [smf.ols(f"{name} ~ treated + bs(time, df=3)", sources).fit(**usual) for name in shares]
    low, high = np.transpose([fit.conf_int(0.1).loc["treated"] for fit in fits])
    found["statsmodels, clustered: coverage"] = ((low <= truth) & (truth <= high)).mean()
    words = analysis.wording_differences(
        model, corpus.counts, "treated", topic=int(topics[0]), cluster="cluster", n_words=500, **about
    ).query("group == '1'")
    if effect:
        planted = f"word_{np.argsort(-corpus.topics.mean(0)[0])[4]}"
        found["wording: planted word in the first three"] = planted in words["word"][:3].tolist()
    else:
        holds = (words["low"] <= 0) & (words["high"] >= 0)
        found["wording: no effect, coverage"] = holds.mean()
        found["wording: no effect, coverage of the 100 commonest"] = holds[
            words["others_rate"].nlargest(100).index
        ].mean()
        found["wording: no effect, any adjusted p <= 0.05"] = (words["p_adjusted"] <= 0.05).any()
    return found


if __name__ == "__main__":
    n_clusters, n_treated, n_corpora, first = [*map(int, sys.argv[1:]), 1000][:4]
    trials = pd.DataFrame([trial(n_clusters, n_treated, first + each) for each in range(n_corpora)])
    print(trials.astype(float).agg(["mean", "sem", "count"]).T.sort_index().round(3).to_string())
