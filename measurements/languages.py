"""Are the topics of a corpus in four languages subjects, or languages? The figures of docs/meaning.md.

    python measurements/languages.py /usr/share/doc/debian-handbook/html

The text is Hertzog and Mas, The Debian Administrator's Handbook (the package debian-handbook). Each paragraph is taken
in one language only, and its chapter is its subject. It needs the torch-encoder extra.
"""

import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from lxml import html
from sklearn.metrics import adjusted_mutual_info_score

import chronotopics
from chronotopics.corpus.meaning import MULTILINGUAL

LANGUAGES = ["en-US", "de-DE", "fr-FR", "es-ES"]
LEAST_WORDS, N_TOPICS = 30, 15


def paragraphs(handbook: Path) -> pd.DataFrame:
    rows = []
    for page in sorted((handbook / LANGUAGES[0]).glob("*.html")):
        pages = [html.parse(handbook / language / page.name).getroot() for language in LANGUAGES]
        chapter = re.match(r"(?:Chapter\s)?(\d+)\.", pages[0].findtext(".//title"))
        found = [
            [" ".join(each.text_content().split()) for each in root.find_class("para")] for root in pages
        ]
        if chapter and len(set(map(len, found))) == 1:
            rows += [
                (chapter[1], *texts)
                for texts in zip(*found, strict=True)
                if len(set(texts)) == len(LANGUAGES) and len(texts[0].split()) >= LEAST_WORDS
            ]
    table = pd.DataFrame(rows, columns=["chapter", *LANGUAGES])
    table["language"] = np.random.default_rng(0).choice(LANGUAGES, len(table))
    return table.assign(mixed=[row[row["language"]] for row in table.to_dict("records")])


def main() -> None:
    warnings.simplefilter("ignore")
    table = paragraphs(Path(sys.argv[1]))
    print(f"{len(table):,} paragraphs. Adjusted mutual information of the main topic, over three seeds:")
    for text, encoder in (("en-US", None), ("mixed", None), ("mixed", MULTILINGUAL)):
        given, scores = table[["chapter", "language"]].assign(text=table[text]), []
        for seed in range(3):
            model = chronotopics.fit(
                given, N_TOPICS, encoder=encoder, time_column="none", random_state=seed, n_jobs=1
            )
            found = model.table("documents")
            scores.append(
                [adjusted_mutual_info_score(found[each], found["main_topic"]) for each in given.columns[:2]]
            )
        print(text, encoder, "with the chapter {:.2f}, with the language {:.2f}".format(*np.mean(scores, 0)))


if __name__ == "__main__":
    main()
