"""The default run must rank its models as docs/method.md says, and its page must be small enough to mail."""

from pathlib import Path

import pandas as pd

report = Path("results/sotu/default/report")
table = pd.read_csv(report / "tables/evaluation.csv", index_col="model")
print(table.drop(columns="note").round(3).to_string())
best_first = ["Refined", "Algorithm 1 in the shared frame", "Static tensor LDA", "Word frequencies alone"]
for column in ("perplexity_documents", "perplexity_sources"):
    assert table.loc[best_first, column].is_monotonic_increasing, column
assert (table.loc["Refined", ["npmi", "diversity", "smoothness"]] >= [0.14, 0.7, 0.95]).all()
# Static topics cannot drift, so their echo is what the measure charges to a model that invents no trend by drifting.
echo = table["echo"]
assert echo["Refined"] < 1.25 * echo["Static tensor LDA"] < echo["Algorithm 1 in the shared frame"] / 2

assert (report / "index.html").stat().st_size < 10_000_000
subtopics = pd.read_csv(report / "tables/subtopics.csv")
searched = subtopics["label"] + " " + subtopics["phrases"] + " " + subtopics["words"]
times = {
    "slavery": (1845, 1866),
    "gold": (1875, 1900),
    "Social Security": (1935, 2026),
    "terror": (2001, 2026),
}
for subject, time in times.items():
    assert subtopics["peak"][searched.str.contains(subject, na=False)].between(*time).any(), subject
