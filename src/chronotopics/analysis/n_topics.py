"""How many topics does the corpus support?"""

from chronotopics.analysis.study import Study, Tables
from chronotopics.fitting.n_topics import choose
from chronotopics.model.fitted import Fitted


def n_topics(study: Study) -> Tables:
    return choose(study.need_corpus(), study.fitted.settings)


def describe(fitted: Fitted, tables: Tables) -> str:
    lines = [f"{tables['n_topics']['verdict'].iloc[0]} This model has {fitted.model.n_topics}."]
    if len(sweep := tables["n_topics_sweep"]):
        lines.append("topics  perplexity    NPMI  stability")
        lines += [
            f"{k:6.0f}  {fit:10,.1f}  {npmi:6.3f}  {kept:9.2f}" for k, fit, npmi, kept in sweep.to_numpy()
        ]
    return "\n".join(lines)
