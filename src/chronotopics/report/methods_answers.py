"""The sentences of the methods paragraph on the questions that were asked of a model."""

from typing import Any

from chronotopics.model.fitted import Fitted
from chronotopics.report.methods_record import counted, series

FirstRows = dict[str, Any]  # of each table, by its name
_CHOICES = {
    "spectrum": "a gap in the spectrum of the second moment, averaged over windows of time",
    "held-out fit": "held-out likelihood, on two halves of the sources",
    "compromise": "a compromise between held-out likelihood, coherence and stability, since no number stood out",
}


def _clusters(row: Any) -> str:
    """An older answer does not name its unit, which was the source."""
    name = row.get("cluster", "source_id")
    return "sources" if name == "source_id" else f"clusters of sources (by {name})"


def _certainty(fitted: Fitted, first: FirstRows) -> list[str]:
    sentences = []
    if "n_topics" in first and first["n_topics"]["n_topics"] == fitted.model.n_topics:
        sentences.append(f"The number of topics is that given by {_CHOICES[first['n_topics']['basis']]}.")
    if "prevalence_bands" in first:
        sentences.append(
            f"Pointwise {100 * first['prevalence_bands']['level']:g}% bands come from half-samples of whole "
            f"{_clusters(first['prevalence_bands'])}, balanced in time"
            + (", with the topics taken as known." if first["prevalence_bands"].get("refits") == 0 else ".")
        )
    if "stability" in first:
        sentences.append(
            "A topic's stability is the mean Dice overlap of its held-out text with that of its match in "
            f"{first['stability']['refits']} fits from scratch on half of the {_clusters(first['stability'])}."
        )
    if "drift" in first:
        sentences.append(
            "Change in each topic's wording was tested, net of prevalence, by a sign-flipping permutation test over "
            f"whole {_clusters(first['drift'])}, "
            f"with Holm's correction at the {100 * first['drift']['false_alarms']:g}% level."
        )
    return sentences


def _subjects(fitted: Fitted, first: FirstRows) -> list[str]:
    if "subject_words" not in first:
        return []
    listed = []
    for name, rows in fitted.tables["subject_words"].groupby("subject", sort=False):
        words = rows.groupby("role")["word"].agg(", ".join)
        said = {"given": "{}", "example": "words from example passages", "excluded": "excluding {}"}
        parts = [text.format(words[role]) for role, text in said.items() if role in words]
        listed.append(f"“{name}” ({'; '.join(parts)})")
    sentences = [
        f"We tracked {series(listed)}. A subject's words served as weak codes, which a ridge regression on the rest "
        "of each document corrected."
    ]
    if "subject_codes" in first:
        coded = [
            f"{counted(row['n_codes'], 'passage')} for “{row['subject']}”"
            for row in fitted.tables["subject_codes"].to_dict("records")
        ]
        sentences.append(
            f"The estimates were corrected by codes of a sample drawn with known probabilities ({series(coded)}), "
            "by design-based supervised learning (Egami and others, 2023)."
        )
    return sentences


def _referee(fitted: Fitted, first: FirstRows) -> list[str]:
    sentences = []
    if "adoption" in first:
        sentences.append(
            "A group's adoption is the posterior median of the start of a stretch in which its share was mostly "
            "above a line common to all groups."
        )
    if (row := first.get("interruption")) is not None:
        sentences.append(
            f"The change at {row['date']} was estimated by segmented regression on {row['n_before']} periods before it "
            f"and {row['n_after']} from it on, and ranked among those at {counted(row['n_placebos'], 'placebo date')}."
        )
    if "emerging" in first:
        sentences.append(
            f"Each subtopic was tested for a rise in {first['emerging']['period'].replace('..', ' to ')} by a binomial "
            "test on its tokens, counted in units of a source's usual amount, with Holm's correction."
        )
    if "robustness" in first:
        variants = fitted.tables["robustness"].query("varied != 'nothing'")["variant"].unique().tolist()
        sentences += [f"We repeated the estimates in these variants: {'; '.join(variants)}."] * bool(variants)
    return sentences


def answers(fitted: Fitted) -> list[str]:
    first = {name: table.iloc[0] for name, table in fitted.tables.items() if len(table)}
    return [sentence for part in (_certainty, _subjects, _referee) for sentence in part(fitted, first)]
