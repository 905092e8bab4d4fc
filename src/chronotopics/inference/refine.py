"""The passes of EM that take the tensor's topics to a finished model."""

from collections.abc import Iterator

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.compute import SAMPLE_TOKENS, Corpus
from chronotopics.inference.em import EM, MStep, Pass, refinement_mixing
from chronotopics.inference.estep import TopicTable
from chronotopics.knots import choose_knots
from chronotopics.progress import track
from chronotopics.settings import ModelSettings
from chronotopics.temporal.smoother import Smoother
from chronotopics.temporal.smoothness import first_variances

TUNING_PASSES = (1, 3, 6)  # ever further apart, as the topics slow down
QUICK_ITERATIONS = 5  # on each document, while the topics are still rough
START_BLUR = 0.4  # the share of word frequencies mixed into the start, so that EM can undo a clipped zero
CONTRAST = 0.3  # pushes topics apart; it is a bias, so the last passes go without
WORKING_KNOTS, FINAL_KNOTS = 17, 49  # the edges of the smoother's two finest scales
MAX_TABLE_ENTRIES = 100_000_000  # 400 MB, and a fit holds about six such arrays


def refine(
    corpus: Corpus, start_knots: Ints, start_topics: Floats, frequencies: Floats, settings: ModelSettings
) -> EM:
    """Refine topics of shape (n_knots, n_words, n_topics). A corpus with one period gives a static model.

    All passes but the last hold few knots, which is quicker and leaves less room to memorise. All but the last
    two see only a sample of a large corpus.
    """
    periods, tokens = corpus.documents.periods, corpus.documents.tokens
    n_topics = start_topics.shape[2]
    table = TopicTable.of(start_knots, (1 - START_BLUR) * start_topics + START_BLUR * frequencies[:, None])

    def mstep_with(n_knots: int) -> MStep:
        knots = choose_knots(periods, tokens, max(n_knots, 2))
        smoother = Smoother.on(knots, periods, tokens, settings.kernel, settings.shortest_scale)
        return MStep(knots, smoother, frequencies, n_topics, corpus.backend.n_threads)

    most_knots = MAX_TABLE_ENTRIES // table.rates[0].size
    working, final = mstep_with(min(WORKING_KNOTS, most_knots // 2)), mstep_with(min(FINAL_KNOTS, most_knots))
    careful, sample = (
        refinement_mixing(corpus.documents, n_topics, settings.alpha0),
        corpus.sample(SAMPLE_TOKENS),
    )
    coarse = working.smoother.scales
    closing = [
        Pass(sample, careful, working, coarse, CONTRAST),
        Pass(sample, careful, working, None, CONTRAST),
        Pass(corpus, careful, working),
        Pass(corpus, careful, final, np.tile(np.setdiff1d(final.smoother.scales, coarse), 2)),
    ][-settings.max_iter :]
    overall = start_topics[:, working.probe.words].mean(0)
    em = EM(table, first_variances(table.rates.shape[2]), overall=overall)
    del table

    def passes() -> Iterator[Pass]:
        quick = careful._replace(iterations=QUICK_ITERATIONS)
        for step in range(settings.max_iter - len(closing)):
            yield Pass(sample, quick, working, coarse if step in TUNING_PASSES else None, CONTRAST)
            if em.changes[-1] < settings.tol:
                break
        yield from closing

    return em.run(track(passes(), "Refining", settings.max_iter))
