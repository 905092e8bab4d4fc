"""Report, appendix E."""

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.papers.measures import best_words, class_table, recovered_classes, topics_by_method
from chronotopics.papers.outcome import Outcome, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Labelled, Study

METHOD, N_WORDS = "simultaneous_power", 20


def _fit(study: Study, documents: Labelled, size: int, estimator: str) -> tuple[Table, list[str], Ints]:
    """The topics as a table, the classes that they recover, and their top stems."""
    topics = topics_by_method(documents.corpus(), study.settings(size, estimator, alpha0=0.0), [METHOD])[
        METHOD
    ]
    counts, top = class_table(documents, topics), best_words(topics, N_WORDS)
    table = pd.DataFrame(
        {
            "documents": counts.sum(1),
            "largest class": np.array(documents.classes)[counts.argmax(1)],
            "its share": counts.max(1) / np.maximum(counts.sum(1), 1),
            "stems": [" ".join(documents.vocabulary[word] for word in words) for words in top],
        }
    ).sort_values(["largest class", "documents"], ascending=[True, False])
    name = f"{documents.title.lower().replace(' ', '-')}-k{size}{'-ours' * (estimator == OURS)}"
    caption = f"{documents.title}, k = {size}, by the simultaneous power method. {estimator}."
    return Table(name, caption, table), [documents.classes[each] for each in recovered_classes(counts)], top


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(4)):
        return None
    sizes, tables, sentences, checks = study.sized((10, 20), (4, 8)), list[Table](), [], []
    for estimator in (PAPERS, OURS):
        sentences.append(f"{estimator}.")
        for documents in corpora:
            shown, recovered, tops = zip(
                *(_fit(study, documents, size, estimator) for size in sizes), strict=True
            )
            tables += shown
            kept = sum(max(np.isin(few, many).mean() for many in tops[1]) >= 0.5 for few in tops[0])
            if estimator == PAPERS and documents.title == "CLASSIC4":
                checks += ["MED" not in recovered[0], len(recovered[1]) == len(documents.classes)]
            elif estimator == PAPERS:
                checks.append(kept > sizes[0] / 2)
            sentences.append(
                f"{documents.title}: k = {sizes[0]} recovers {', '.join(recovered[0])}; k = {sizes[1]} recovers "
                f"{', '.join(recovered[1])}. {kept} of the {sizes[0]} topics keep half their top stems at the larger k."
            )
    return Outcome(verdict_of(*checks), " ".join(sentences), tables=tables)
