"""Cut each topic's life into eras whose wordings differ, name them, and say which are about another subject."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chronotopics.analysis.eras import era_label
from chronotopics.arrays import Floats, Ints
from chronotopics.knots import shares
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted
from chronotopics.report.eras import dormancy, first_uses

N_PIECES, MAX_ERAS = 12, 5
# Cosines of two stretches' distinctive wording.
SAME_WORDING, SAME_SUBJECT = 0.7, 0.3


@dataclass(frozen=True)
class Wording:
    start: int  # counted in periods from the model's first
    stop: int
    label: str
    name: str
    likeness: float  # to the main era, which has the most of the topic's text
    is_main: bool

    @property
    def is_other_subject(self) -> bool:
        return self.likeness < SAME_SUBJECT


@dataclass(frozen=True)
class _Stretch:
    """Expected counts of each word: the topic's own, and those of as many tokens of all text at the same times."""

    start: int
    stop: int
    own: Floats
    background: Floats

    def joined(self, later: "_Stretch") -> "_Stretch":
        return _Stretch(self.start, later.stop, self.own + later.own, self.background + later.background)

    @cached_property
    def direction(self) -> Floats:
        """How far each word stands above the whole text, so that a change in the language counts for little."""
        own, background = (each / each.sum() for each in (self.own, self.background))
        excess = np.maximum(own - background, 0)
        return np.asarray(excess / max(float(np.linalg.norm(excess)), 1e-12))

    @cached_property
    def best_words(self) -> Ints:
        scores = self.own * (self.background + 1e-12) ** (tables.LABEL_RELEVANCE - 1)
        best = np.argpartition(-scores, min(tables.LABEL_WORDS, len(scores)) - 1)[: tables.LABEL_WORDS]
        return best[np.lexsort((best, -scores[best]))]


def _likeness(first: _Stretch, second: _Stretch) -> float:
    return float(first.direction @ second.direction)


def _join_alike(stretches: list[_Stretch]) -> list[_Stretch]:
    """Join the most alike neighbours, until all differ in their wording and in most of their names."""
    while len(stretches) > 1:
        likeness = np.array([_likeness(*pair) for pair in pairwise(stretches)])
        names = [set(each.best_words.tolist()) for each in stretches]
        alike = (likeness >= SAME_WORDING) | [2 * len(a & b) > len(a) for a, b in pairwise(names)]
        if not alike.any() and len(stretches) <= MAX_ERAS:
            break
        at = int(np.argmax(likeness + 2 * alike))
        stretches[at : at + 2] = [stretches[at].joined(stretches[at + 1])]
    return stretches


def wordings(fitted: Fitted) -> list[list[Wording]]:
    """Each topic's eras. None if its wording is much the same throughout, or the drift test found no change."""
    model, words = fitted.model, np.array(fitted.words, object)
    labels = fitted.describe_periods(model.span)["period"].tolist()
    offsets, at_knots = model.periods - model.periods[0], shares(model.periods, model.knots)
    alive, tokens = ~dormancy(fitted)[offsets], model.period_counts + 1e-9
    if "drift" in fitted.tables:
        alive &= fitted.tables["drift"]["drifts"].to_numpy(bool)
    if model.n_topics == 1:  # it is the whole text, so nothing in it is distinctive
        return [[]]
    mixtures = model.prevalence_at(model.knots)
    background = np.array([model.rates(knots=knot) @ mixture for knot, mixture in enumerate(mixtures)])
    since = first_uses(fitted)
    found: list[list[Wording]] = []
    for topic in range(model.n_topics):
        rows, rates, pieces = np.flatnonzero(alive[:, topic]), model.rates(topics=topic).astype(float), []
        for piece in filter(len, np.array_split(rows, N_PIECES)):
            usage = at_knots[piece].T @ tokens[piece, topic]
            start, last = offsets[piece[[0, -1]]].tolist()
            pieces.append(_Stretch(start, last + 1, usage @ rates * (since <= last), usage @ background))
        eras = _join_alike(pieces)
        if len(eras) < 2:
            found.append([])
            continue
        main = max(eras, key=lambda era: era.own.sum())
        found.append(
            [
                Wording(
                    era.start,
                    era.stop,
                    era_label(labels[era.start], labels[era.stop - 1]),
                    ", ".join(words[era.best_words]),
                    _likeness(era, main),
                    era is main,
                )
                for era in eras
            ]
        )
    return found
