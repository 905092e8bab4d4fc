"""A methods paragraph for a paper, written from what a run really did."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chronotopics.compute import SAMPLE_TOKENS
from chronotopics.model.fitted import FITTED_AS, Fitted
from chronotopics.model.lives import DORMANT_SHARE
from chronotopics.report import methods_record as record
from chronotopics.report.methods_answers import answers
from chronotopics.report.methods_record import counted, series

METHOD_NAMES = {
    "als": "alternating least squares",
    "stgd": "stochastic tensor gradient descent",
    "power": "the tensor power method",
    "simultaneous_power": "simultaneous power iteration",
    "svd": "the singular value decomposition of a projection",
    "pseudo_inverse": "the pseudo-inverse method",
    "eigenvector": "the eigenvector method",
    "eigenvalue": "the eigenvalue method",
}
_KERNELS = {"rbf": "radial basis function", "matern": "Matérn", "brownian": "Brownian"}
_LIBRARIES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba", "nltk": "NLTK"}


def _unit(fitted: Fitted) -> str:
    return fitted.axis.unit if fitted.axis is not None and fitted.axis.is_calendar else "period"


def _corpus(fitted: Fitted) -> str:
    model, details = fitted.model, fitted.details
    n_docs = int(details.get("n_docs", model.period_documents.sum()))
    text = f"The corpus comprised {counted(n_docs, 'document')}"
    if 0 < details.get("n_sources", 0) < n_docs:
        text += f" cut from {counted(details['n_sources'], 'source text')}"
    sizes = [f"a vocabulary of {counted(model.n_words, 'word')}"]
    if "n_tokens" in details:
        sizes.insert(0, counted(details["n_tokens"], "token"))
    text += f", with {series(sizes)}"
    if len(model.span) > 1:
        first, last = fitted.describe_periods(model.periods[[0, -1]])["period"]
        text += f"; it covered {counted(len(model.span), _unit(fitted))}, from {first} to {last}"
        if len(model.periods) < len(model.span):
            text += f", {len(model.periods):,} of them with documents"
    return text + "."


def _text_steps(settings: Mapping[str, Any]) -> str:
    limits = [counted(settings["paragraphs"], "paragraph")] if settings["paragraphs"] else []
    limits += [counted(settings["max_length"], "word")] if settings["max_length"] else []
    steps = [f"cut into documents of at most {series(limits)}"] if limits else []
    steps += ["split at white space"] if settings["pretokenized"] else ["lower-cased", "tokenised"]
    return f"Texts were {series([*steps, 'stemmed'] if settings['stem'] else steps)}."


def _removed(stored: Mapping[str, Any], had_text: bool) -> list[str]:
    settings = stored["settings"]
    removed = [counted(len(stored["stop_words"]), "stop word")] if stored["stop_words"] else []
    if had_text and settings["transcripts"] == "yes":
        removed += ["speaker labels", "stage directions"]
    if had_text and not settings["pretokenized"]:
        if settings["preset"] == "thesis":
            removed.append("numbers other than years")
        elif not settings["keep_numbers"]:
            removed.append("numbers")
        if settings["min_word_length"] > 1:
            removed.append(f"words of fewer than {settings['min_word_length']} characters")
    if settings["min_df"] != 1:
        removed.append(f"words found in fewer than {settings['min_df']} documents")
    if settings["max_df"] < 1:
        removed.append(f"words found in over {100 * settings['max_df']:g}% of documents")
    return removed


def _preprocessing(fitted: Fitted) -> str:
    stored, had_text = fitted.preprocessing, "passages" in fitted.tables  # ready-made counts have none
    if stored is None:
        return ""
    sentences = [_text_steps(stored["settings"])] if had_text else []
    if removed := _removed(stored, had_text):
        sentences.append(f"We removed {series(removed)}.")
    if stored.get("repeated"):
        sentences.append(
            f"We left out {counted(len(stored['repeated']), 'passage')} that many sources repeat."
        )
    if stored["settings"].get("lemmas"):
        sentences.append("Words were counted by their dictionary forms.")
    if stored["variants"]:
        sentences.append(f"We merged {counted(len(stored['variants']), 'spelling variant')}.")
    if stored["phrases"]:
        sentences.append(f"We joined {counted(len(stored['phrases']), 'word pair')} into single terms.")
    if 0 < stored["settings"]["max_words"] <= len(fitted.words):
        sentences.append(f"The vocabulary was capped at {stored['settings']['max_words']:,} words.")
    return " ".join(sentences)


def _model(fitted: Fitted) -> str:
    model, settings = fitted.model, fitted.settings
    if (n_topics := record.topics_fitted(fitted)) == 1:
        return "We fitted a single topic, starting from the word frequencies."
    text = f"We fitted latent Dirichlet allocation with {n_topics} topics (α₀ = {settings.alpha0:g})."
    if FITTED_AS in fitted.details:
        return f"{text} The method was that of an earlier release, whose manual describes it."
    dated = len(model.periods) > 1
    if model.has_background:
        text += (
            f" Besides the topics, each document drew on a background (α = {model.mixing.alpha[:, -1].mean():.3g}), "
            f"the common language{' of its time' * dated}, which took {model.background_share:.0%} of the tokens."
        )
    if settings.refine:
        timed = ", smoothed over time, so that no topic was ruled out at any date" * dated
        text += f" The Dirichlet prior on mixtures was learned by Minka's fixed point{timed}."
    return text


def _meaning(fitted: Fitted) -> str:
    if (space := fitted.space) is None:
        return ""
    source = "given with the counts"
    if (encoder := fitted.encoder) is not None:
        path = Path(encoder.name)  # where the user keeps it is their own affair
        source = f"from {path.name if path.is_absolute() else encoder.name}, revision {encoder.revision[:12]}"
    return (
        f"Each document's sentence vector ({source}) informed its mixture too, through its {space.nearest.shape[1]} "
        f"nearest of {len(space.centres)} k-means centres, which together counted as {space.weight:.0f} words."
    )


def _moments(fitted: Fitted) -> str:
    settings = fitted.settings
    if record.topics_fitted(fitted) == 1:
        return ""
    text = (
        "Estimation began with the method of moments: the third moment of the pooled corpus was whitened with the "
        f"second, and decomposed by {METHOD_NAMES[settings.method]}"
        + (f" (θ = {settings.theta:g})." if settings.theta else ".")
    )
    if settings.refine and fitted.details.get("n_tokens", 0) > SAMPLE_TOKENS / 2:
        text += f" The moments and the early passes below used at most about {SAMPLE_TOKENS:,} tokens, as a sample."
    return text + (" Near-duplicate and outlying documents were down-weighted." if settings.robust else "")


def _start(fitted: Fitted) -> str:
    sentences = []
    if len(fitted.model.periods) > 1 and fitted.settings.starts_from_windows:
        sentences.append(
            "Overlapping windows of time were decomposed too, and the most alike of all those topics were merged."
        )
    return " ".join(filter(None, [*sentences, record.seeds(fitted)]))


def _drift(fitted: Fitted) -> str:
    if FITTED_AS in fitted.details or not fitted.settings.refine or len(fitted.model.periods) == 1:
        return ""
    return {
        "auto": "A topic's wording was held still until it had settled, and could then change.",
        "none": "Each topic had one wording for all time.",
        "free": "",
    }[fitted.settings.drift]


def _subtopics(fitted: Fitted) -> str:
    if fitted.subtopics is None:
        return ""
    return (
        f"Each topic's tokens were then divided among subtopics, {len(fitted.subtopics):,} in all, each with one "
        "wording for all time. They started from the company that single words keep, were chosen by held-out "
        "likelihood, and were refined by expectation–maximisation."
        + " Their labels are phrases of their most typical documents."
        * any(fitted.subtopics.phrases)
    )


def _algorithm1(fitted: Fitted) -> str:
    settings, unit = fitted.settings, _unit(fitted)
    if len(fitted.model.periods) == 1 or not settings.runs_algorithm1:
        return ""
    prior = [f"{_KERNELS[settings.kernel]} kernel"]
    if settings.length_scale != "auto":
        prior.append(f"length scale {settings.length_scale:g} {unit}s")
    if settings.prior_strength != "auto":
        prior.append(f"prior strength {settings.prior_strength:g}")
    if settings.frame == "per_slice":
        frame = f"with each {unit} whitened by itself, as printed there"
    else:
        frame = "modified to use one whitening for all periods"
        prior.append(
            "centred on the pooled decomposition"
            if settings.prior_mean == "pooled"
            else "centred on the neighbouring periods"
        )
        if settings.prior_strength == "auto":
            prior.append("its strength chosen from the data")
    return (
        f"Topics over time were estimated by Algorithm 1 of Julià Carrillo (2016), {frame}; it ties the periods' "
        f"decompositions together by a Gaussian process prior ({', '.join(prior)})."
    )


def _refinement(fitted: Fitted) -> str:
    settings, model = fitted.settings, fitted.model
    if not settings.refine:
        return "The topics were not refined further."
    passes = len(model.diagnostics.curves.get("refinement", ()))
    text = (
        f"From that start, the topics were refined by {passes} passes of approximate expectation–maximisation"
    )
    if len(model.knots) == 1 or settings.drift == "none":
        return text + "."
    text += (
        f", with word probabilities held at {len(model.knots)} points in time and interpolated linearly between "
        f"them; expected counts were smoothed over time with {_KERNELS[settings.kernel]} kernels at several scales"
    )
    if settings.length_scale != "auto":
        text += f" of at least {settings.length_scale:g} {_unit(fitted)}s"
    return text + ", by amounts chosen for each topic from the data."


def _breaks(fitted: Fitted) -> str:
    if not fitted.settings.breaks or len(fitted.model.periods) == 1:
        return ""
    found = counted(len(fitted.tables.get("breaks", ())), "sudden change")
    return f"A search found {found} in the topics' prevalence or wording; wording could step at any that it found."


def _prevalence(fitted: Fitted) -> str:
    model = fitted.model
    tokens = "tokens outside the background" if model.has_background else "tokens"
    if len(model.periods) == 1:
        return f"A topic's prevalence is its estimated share of the {tokens}."
    smoothing = (
        "interpolated between periods"
        if len(model.periods) < 4
        else f"smoothed on the square-root scale by Gaussian process regression ({_KERNELS[fitted.settings.kernel]} "
        "kernel, with hyperparameters chosen by marginal likelihood)"
        + " between the steps that a Bayes factor supported"
        * (FITTED_AS not in fitted.details)
    )
    return (
        f"A topic's prevalence is its expected share of each {_unit(fitted)}'s {tokens}, {smoothing}; a topic is "
        f"called dormant where that share is below {100 * DORMANT_SHARE / model.n_topics:.3g}%."
    )


def _software(fitted: Fitted) -> str:
    versions = {str(name).lower(): value for name, value in fitted.details.get("versions", {}).items()}
    text = f"We used chronotopics {versions.get('chronotopics', '')}".rstrip()
    if known := [f"{title} {versions[name]}" for name, title in _LIBRARIES.items() if name in versions]:
        text += f" ({', '.join(known)})"
    return f"{text} with random seed {fitted.settings.random_state}."


def methods_paragraph(fitted: Fitted) -> str:
    sentences = [
        _corpus(fitted),
        _preprocessing(fitted),
        _model(fitted),
        _meaning(fitted),
        _moments(fitted),
        _start(fitted),
        _algorithm1(fitted),
        _refinement(fitted),
        _drift(fitted),
        _breaks(fitted),
        _subtopics(fitted),
        record.changes(fitted),
        _prevalence(fitted),
        *answers(fitted),
        _software(fitted),
        record.options(fitted),
    ]
    return " ".join(filter(None, sentences))
