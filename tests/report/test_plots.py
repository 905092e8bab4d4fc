import io

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from chronotopics import ChronotopicsError, TemporalLDA, plot_prevalence, plot_topic
from chronotopics.corpus.planted import plant


def test_the_curves_are_the_models(estimator, late_topic, awkward):
    figure = plot_prevalence(estimator, [late_topic, 0], names={0: awkward})
    figure.savefig(io.BytesIO())  # dollar signs in a name are not mathematics
    lines = {line.get_label(): line for line in figure.axes[0].lines}
    years = np.arange(1901, 1961)
    np.testing.assert_array_equal(lines["smooth"].get_xdata(), years)
    np.testing.assert_allclose(lines["smooth"].get_ydata(), estimator.prevalence_at(years)[:, late_topic])
    assert years[np.isnan(lines["raw"].get_ydata())].tolist() == [1913, 1914]
    assert lines["no documents"].get_xdata().tolist() == [1913, 1914]
    assert figure.axes[0].patches[0].get_x() == 1900.5
    assert figure.axes[1].get_title("left").startswith(f"0 · {awkward[:30]}")


def test_a_topics_figure_has_no_words_for_a_dormant_era(estimator, late_topic, tmp_path):
    estimator.save(tmp_path)
    (tmp_path / "names.json").write_text(f'{{"{late_topic}": "Latecomer"}}')
    curve, columns = plot_topic(tmp_path, late_topic, n_words=3).axes
    texts = [text.get_text() for text in columns.texts]
    assert curve.get_title("left") == f"{late_topic} · Latecomer"
    assert texts[:3] == ["1901–1910", "dormant", "1911–1920"]
    assert texts[-4] == "1951–1960"
    assert texts[-3] == estimator.top_words(1, times=[1955])["word"][late_topic]


def test_a_static_model_gets_bars(static_estimator):
    widths = [bar.get_width() for bar in plot_prevalence(static_estimator).axes[0].patches]
    np.testing.assert_allclose(widths, static_estimator.weights_)
    widths = [bar.get_width() for bar in plot_topic(static_estimator, 1, n_words=4).axes[0].patches]
    np.testing.assert_allclose(widths, np.sort(static_estimator.components_[1])[:-5:-1])


def test_short_periods_get_a_calendar_axis():
    truth = plant(n_docs=300, n_words=30, n_topics=2, n_periods=20)
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(truth.times, "D")
    figure = plot_topic(TemporalLDA(2, period="day", n_jobs=1).fit(truth.counts, times=days), 0)
    figure.savefig(io.BytesIO())
    assert "Mar" in [label.get_text() for label in figure.axes[0].get_xticklabels()]


def test_bad_arguments(estimator):
    for call, message in [
        (lambda: plot_topic(estimator, 6), "no topic 6"),
        (lambda: plot_topic(estimator, 0, n_words=0), "at least 1"),
        (lambda: plot_prevalence(estimator, []), "nothing to plot"),
        (lambda: plot_prevalence(np.eye(2)), "not a ndarray"),
    ]:
        with pytest.raises(ChronotopicsError, match=message):
            call()
    with pytest.raises(NotFittedError):
        plot_prevalence(TemporalLDA())
