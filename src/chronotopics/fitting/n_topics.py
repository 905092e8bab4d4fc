"""How many topics? From the spectrum where it has a clear gap, and otherwise from a sweep of fits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.compute.backends import one_blas_thread
from chronotopics.decompose.windows import closest_cosine
from chronotopics.errors import UnanswerableError, warn
from chronotopics.evaluate.metrics import model_word_scores
from chronotopics.fitting.refits import JUDGED_TOKENS, refit, shared_text, topic_tokens
from chronotopics.fitting.resampling import MIN_SOURCES, halves
from chronotopics.fitting.spectrum import Spectrum, windowed_spectrum
from chronotopics.inference.completion import completion_log_likelihood
from chronotopics.model.fitted import Tables
from chronotopics.model.lives import dormant
from chronotopics.moments.outliers import screening_weights
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import log
from chronotopics.settings import MAX_TOPICS, ModelSettings

DIRECTIONS = (48, 112)  # the wider subspace is tried only if the first shows no gap
HINT = 1.25  # a drop that is not clear, but worth a fit
CANDIDATES, USUAL_LIMIT = (2, 5, 10, 15, 20, 30, 40, 60, 80), 40
SWEEP_TOKENS, DOCUMENTS_PER_TOPIC = 3_000_000, 20
TIE = 1.01  # perplexities within this ratio are as good as each other
STABLE = 0.7
BISECTIONS = 2
DISTINCT = 0.15  # in planted corpora, the cosine of two topics is under this, and of two eras of one over it
SWEEP_COLUMNS = ["n_topics", "perplexity", "npmi", "stability"]


class Choice(NamedTuple):
    n_topics: int
    basis: str  # spectrum, held-out fit, or compromise
    verdict: str


class _Sweep:
    """Fits two disjoint halves of the sources; each half is the other's held-out text."""

    def __init__(self, corpus: Corpus, settings: ModelSettings) -> None:
        corpus = corpus.sample(SWEEP_TOKENS)
        documents = corpus.documents
        if len(np.unique(documents.sources)) < MIN_SOURCES:
            documents = replace(documents, sources=documents.keys)
        self.parts = [corpus.subset(half) for half in halves(documents, 2, settings.generator("n_topics"))]
        self.judged, self.settings = corpus.sample(JUDGED_TOKENS), settings
        self.limit = len(documents) // DOCUMENTS_PER_TOPIC
        self.scores: dict[int, tuple[float, float, float]] = {}

    def add(self, n_topics: int) -> None:
        if n_topics in self.scores or n_topics > max(self.limit, 1):
            return
        log.info("Trying %d topics", n_topics)
        settings = self.settings.model_copy(update={"n_topics": n_topics, "seeds": {}})
        try:
            models = [refit(part, settings) for part in self.parts]
        except TooManyTopicsError as error:
            self.limit = error.supported
            return
        pairs = list(zip(models, self.parts[::-1], strict=True))
        fits = [completion_log_likelihood(unseen, *model.posterior()) for model, unseen in pairs]
        coherences = [model_word_scores(unseen, model)["npmi"] for model, unseen in pairs]
        overlap = shared_text(*(topic_tokens(self.judged, model) for model in models))[1]
        self.scores[n_topics] = float(np.exp(-np.mean(fits))), float(np.mean(coherences)), overlap.mean()

    @property
    def table(self) -> pd.DataFrame:
        rows = [(n_topics, *scores) for n_topics, scores in sorted(self.scores.items())]
        return pd.DataFrame(rows, columns=SWEEP_COLUMNS)

    @property
    def fewest_that_fit(self) -> int:
        best = min(scores[0] for scores in self.scores.values())
        return min(n_topics for n_topics, scores in self.scores.items() if scores[0] <= TIE * best)

    @property
    def has_peak(self) -> bool:
        """Whether more topics predict worse."""
        perplexities = self.table["perplexity"]
        return bool(perplexities.iloc[-1] > TIE * perplexities.min())


def _sweep(corpus: Corpus, settings: ModelSettings, spectrum: Spectrum) -> tuple[Choice, pd.DataFrame]:
    sweep = _Sweep(corpus, settings)
    for n_topics in CANDIDATES:
        # Many topics are dear, and worth trying only while they can still be told apart.
        if sweep.scores and (
            sweep.has_peak or (n_topics > USUAL_LIMIT and sweep.scores[max(sweep.scores)][2] < STABLE)
        ):
            break
        sweep.add(n_topics)
    if spectrum.drops.max() >= HINT:
        sweep.add(spectrum.gap)
    if len(sweep.scores) < 2:
        sweep.add(1)
    for _ in range(BISECTIONS if sweep.has_peak else 0):
        best, tried = sweep.fewest_that_fit, [0, *sorted(sweep.scores)]
        for neighbour in tried[tried.index(best) - 1 :][:3]:
            sweep.add((best + neighbour + 1) // 2)
    best = sweep.fewest_that_fit
    if sweep.has_peak and sweep.scores[best][2] >= STABLE:
        verdict = f"The spectrum has no clear gap, but held-out fit stops improving at about k = {best}."
        return Choice(best, "held-out fit", verdict), sweep.table
    table = sweep.table
    merits = table[["npmi", "stability"]].assign(fit=-np.log(table["perplexity"]))
    merits = ((merits - merits.min()) / (merits.max() - merits.min())).fillna(0)
    best = int(table["n_topics"].to_numpy()[merits.sum(axis=1).to_numpy().argmax()])
    verdict = (
        f"No number of topics stands out. {best} is a compromise between held-out fit, coherence and stability; "
        "choose by how fine a view you need."
    )
    return Choice(best, "compromise", verdict), table


def _with_mortal_topics(corpus: Corpus, settings: ModelSettings, n_topics: int) -> int:
    """A window's rank counts only the topics alive in it. So add topics while each brings a subject of its own."""
    shared = settings.model_dump(include={"alpha0", "kernel", "random_state"})
    while np.ptp(corpus.documents.periods) and n_topics < MAX_TOPICS:
        try:
            model = refit(
                corpus, ModelSettings(n_topics=n_topics + 1, background=False, robust=False, **shared)
            )
        except TooManyTopicsError:
            break
        topics = model.average_topics
        # A few unrelated directions lie at obtuse angles.
        distinct = min(DISTINCT, 0.4 - 1 / n_topics)
        if not dormant(model.prevalence).any() or closest_cosine(topics, model.frequencies) > distinct:
            break
        n_topics += 1
    return n_topics


@one_blas_thread()
def choose(corpus: Corpus, settings: ModelSettings) -> Tables:
    """`n_topics` has one row, the choice; `n_topics_sweep` has none where the spectrum settles it."""
    log.info("Choosing the number of topics")
    sample = corpus.sample(SAMPLE_TOKENS)
    sample = sample.replace(weights=screening_weights(sample)) if settings.robust else sample
    if sample.n_words < 3 or len(np.unique(sample.documents.keys)) < DOCUMENTS_PER_TOPIC:
        raise UnanswerableError(
            f"Choosing the number of topics needs {DOCUMENTS_PER_TOPIC} different documents and 3 words. "
            "Give the number yourself."
        )
    for n_directions in DIRECTIONS:
        spectrum = windowed_spectrum(sample, settings.alpha0, n_directions, settings.generator("spectrum"))
        if spectrum.is_clear:
            verdict = (
                f"The spectrum has a clear gap after {spectrum.gap} topics: "
                f"the next eigenvalue is {spectrum.drops.max():.1f} times smaller."
            )
            n_topics = _with_mortal_topics(sample, settings, spectrum.gap)
            if n_topics > spectrum.gap:
                verdict += f" With those that are born or die there are {n_topics}."
            choice, sweep = Choice(n_topics, "spectrum", verdict), pd.DataFrame(columns=SWEEP_COLUMNS)
            break
    else:
        choice, sweep = _sweep(corpus, settings, spectrum)
    if (least := len(settings.seeds or ()) + 1) > choice.n_topics:
        verdict = f"{choice.verdict} The seeded subjects and one topic for the rest make {least}."
        choice = choice._replace(n_topics=least, verdict=verdict)
    values = {"n_topics": np.arange(len(spectrum.values)) + 1, "eigenvalue": spectrum.values}
    return {
        "n_topics": pd.DataFrame([choice]).assign(stands_out=choice.basis != "compromise"),
        "n_topics_spectrum": pd.DataFrame(values),
        "n_topics_sweep": sweep.astype(dict.fromkeys(SWEEP_COLUMNS, float) | {"n_topics": int}),
    }


def settle(corpus: Corpus, settings: ModelSettings) -> tuple[ModelSettings, Tables]:
    """Settings with a number in place of "auto", and the tables behind it."""
    values, tables = {name: getattr(settings, name) for name in ModelSettings.model_fields}, {}
    values["seeds"] = settings.seeds or {}
    if values["n_topics"] == "auto":
        tables = choose(corpus, settings)
        choice = tables["n_topics"].iloc[0]
        (log.info if choice["stands_out"] else warn)(choice["verdict"])
        values["n_topics"] = int(choice["n_topics"])
    return ModelSettings(**values), tables
