"""The default run's evaluation must rank its models as docs/method.md says."""

import pandas as pd

table = pd.read_csv("results/sotu/default/report/tables/evaluation.csv", index_col="model")
print(table.drop(columns="note").round(3).to_string())
best_first = ["Refined", "Algorithm 1 in the shared frame", "Static tensor LDA", "Word frequencies alone"]
for column in ("perplexity_documents", "perplexity_sources"):
    assert table.loc[best_first, column].is_monotonic_increasing, column
assert (table.loc["Refined", ["npmi", "diversity", "smoothness"]] >= [0.14, 0.7, 0.95]).all()
assert table.loc["Refined", "echo"] < 0.03 < table.loc["Algorithm 1 in the shared frame", "echo"]
