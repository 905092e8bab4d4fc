"""Which subtopics are new or growing in the latest periods?

Tokens come in sources, so a subtopic's are counted in units of its usual amount in a source that has it. One long
speech is then one unit. A binomial test asks whether the latest periods have more units than a modest rise would give.
"""

import numpy as np
import pandas as pd
from scipy.special import betainc

from chronotopics.analysis.multiple import holm
from chronotopics.analysis.phrases import passage_of, phrase_pattern
from chronotopics.analysis.scope import period_range
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Floats, Ints
from chronotopics.errors import UnanswerableError
from chronotopics.fitting.subtopic_texts import PASSAGES
from chronotopics.fitting.subtopics import period_sums
from chronotopics.model import subtopic_tables
from chronotopics.model.fitted import Fitted

LEAST_SOURCES = 10  # in the latest periods, unless a date says where those begin
BEFORE = 5  # they are compared with this many times as many periods
MODEST_RISE, MODEST_SHARE = 1.5, 0.005  # a factor, on top of so much more of the text
NEW_RISE = 10.0
N_LISTED, N_PASSAGES, QUOTED = 20, 3, 300


def rise_test(tokens: Floats, squares: Floats, n_latest: int) -> pd.DataFrame:
    """A row for each column of `tokens`, whose rows are periods. `squares` are those of its sources' tokens."""
    tokens, squares = (each[-(BEFORE + 1) * n_latest :] for each in (tokens, squares))
    now, before = tokens[-n_latest:].sum(0), tokens[:-n_latest].sum(0)
    unit = np.maximum(squares.sum(0) / (now + before + 1e-9), 1)
    chance = MODEST_RISE * now.sum() / (MODEST_RISE * now.sum() + before.sum())
    return pd.DataFrame(
        {
            "share": now / now.sum(),
            "share_before": before / before.sum(),
            "sources": now**2 / (squares[-n_latest:].sum(0) + 1e-9),
            "p_value": betainc(now / unit + 1e-9, (before + MODEST_SHARE * before.sum()) / unit + 1, chance),
        }
    )


def _n_latest(study: Study, periods: Ints, date: str | None) -> int:
    if date is not None:
        n_latest = int(np.sum(periods >= period_range(study, date)[0]))
        if not 0 < n_latest < len(periods):
            raise UnanswerableError(f"`emerging` needs documents from before {date}, and from then on.")
        return n_latest
    sizes = study.fitted.model.period_documents
    if study.documents is not None:
        sizes = (
            study.documents["source_id"]
            .groupby(study.periods)
            .nunique()
            .reindex(periods, fill_value=0)
            .to_numpy()
        )
    return min(int(np.searchsorted(np.cumsum(sizes[::-1]), LEAST_SOURCES)) + 1, len(periods) // 2)


def emerging(study: Study, *, false_alarms: float, date: str | None) -> Tables:
    fitted, subtopics = study.fitted, study.fitted.need_subtopics()
    study.need_time()
    periods, tokens, squares = subtopics.periods, subtopics.tokens, subtopics.squares
    if study.is_part or not study.has_fitted_documents:
        corpus, periods = study.need_corpus(), np.unique(study.periods)
        tokens, squares = period_sums(
            subtopics.document_tokens(fitted.model, corpus), corpus.documents, periods
        )
    n_latest = _n_latest(study, periods, date)
    if not (tokens[-n_latest:].any() and tokens[-(BEFORE + 1) * n_latest : -n_latest].any()):
        raise UnanswerableError(
            "`emerging` needs text on a topic in the latest periods, and in those before them."
        )
    latest = fitted.describe_periods(periods[-n_latest:])["period"]
    tests = rise_test(tokens, squares, n_latest)
    table = subtopic_tables.subtopics(fitted)[["label", "subtopic", "topic", "words"]]
    table.insert(1, "kind", np.where(tests["share"] > NEW_RISE * tests["share_before"], "new", "growing"))
    table = table.assign(period="..".join(dict.fromkeys(latest.iloc[[0, -1]]))).join(tests)
    table["p_adjusted"] = holm(tests["p_value"].to_numpy())
    table["found"] = table["p_adjusted"] <= false_alarms
    table = table[table["share"] > table["share_before"]].sort_values(
        "p_value", kind="stable", ignore_index=True
    )
    table = table.head(max(N_LISTED, table["found"].sum()))
    table.insert(0, "rank", table.index + 1)
    if PASSAGES not in fitted.tables or study.is_part or not study.has_fitted_documents:
        return {"emerging": table}
    passages = fitted.tables[PASSAGES].drop(columns="rank")
    passages = passages[passages["period"].isin(latest)].groupby("subtopic").head(N_PASSAGES)
    quoted = table[["rank", "label", "subtopic"]].merge(passages, on="subtopic")
    return {"emerging": table, "emerging_passages": quoted}


def describe(fitted: Fitted, tables: Tables) -> str:
    table = tables["emerging"]
    if not table["found"].any():
        return "Emerging: no subtopic has grown in the latest periods by more than chance would explain."
    lines = [f"Emerging in {table['period'].iloc[0]}:"]
    passages = tables.get("emerging_passages", pd.DataFrame(columns=["subtopic", "text"]))
    for row in table[table["found"]].to_dict("records"):
        size = f"{row['share']:.1%} of the text, after {row['share_before']:.1%}"
        lines.append(f"  subtopic {row['subtopic']} ({row['label']}) is {row['kind']}: {size}")
        # An old subtopic keeps its name, which may not say what has revived it.
        quoted = passages["text"][passages["subtopic"] == row["subtopic"]][:1]
        pattern = phrase_pattern(row["words"].split()[0].replace("_", " "))
        lines += [f"    {passage_of(text, pattern.search(text) and pattern, QUOTED)}" for text in quoted]
    return "\n".join(lines)
