"""Invented letters on plain subjects. Each has a `ref`, which its text spells out too, so a mix-up shows."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "sea": "ship harbour sailor cargo anchor voyage captain tide mast deck dock ferry",
    "rail": "railway engine station track carriage signal tunnel steam platform freight junction ticket",
    "farm": "wheat barley harvest plough cattle meadow barn orchard sheep tractor furrow dairy",
    "law": "judge court jury verdict statute appeal witness lawyer sentence prison warrant oath",
}


def dated_letters(years=range(1900, 1908), n_each=40, seed=0, paragraphs=1):
    """With no column of ids, so that the sources are known by their rows."""
    rng, words = np.random.default_rng(seed), [each.split() for each in SUBJECTS.values()]
    rates = 1 / np.arange(2, 14) / (1 / np.arange(2, 14)).sum()
    rows = []
    for year in np.repeat(list(years), n_each):
        ref, main = 100_000 * seed + len(rows), len(rows) % len(words)
        parts = [
            [*rng.choice(words[main], rng.integers(24, 30), p=rates), *rng.choice(words[rng.integers(4)], 4)]
            for _ in range(paragraphs)
        ]
        text = "\n\n".join(f"{ref} {' '.join(rng.permutation(part))}" for part in parts)
        about = {"ref": ref, "subject": list(SUBJECTS)[main], "country": rng.choice(["Chad", "Peru"])}
        rows.append({"year": year, "text": text} | about)
    return pd.DataFrame(rows)


def misplaced(model, table=None):
    """How many passages are listed under another document than their own."""
    table = model.table("passages") if table is None else table
    assert len(table)
    own = model.table("documents").set_index("doc_id").loc[table["doc_id"]]
    quoted = table["text" if "text" in table else "passage"].str.split().str[0].astype(int).to_numpy()
    wrong_source = own["source_id"].to_numpy() != table["source_id"].to_numpy()
    return int(((own["ref"].to_numpy() != quoted) | wrong_source).sum())
