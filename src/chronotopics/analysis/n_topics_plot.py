"""The evidence on the number of topics, as a figure."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from chronotopics.analysis.study import Tables

# Not taken from `report`: the workflow would then choose again, and refit, whenever the page changed.
WIDTH, BLUE, RUST = 7.2, "#14568c", "#c4520a"
SWEEP_TITLES = {"perplexity": "Held-out perplexity", "npmi": "Coherence (NPMI)", "stability": "Stability"}


def plot(tables: Tables) -> Figure:
    choice, spectrum, sweep = (
        tables["n_topics"].iloc[0],
        tables["n_topics_spectrum"],
        tables["n_topics_sweep"],
    )
    panels = [("Eigenvalue", spectrum, "eigenvalue")]
    panels += [(title, sweep, column) for column, title in SWEEP_TITLES.items() if len(sweep)]
    with plt.rc_context({"font.size": 8, "axes.spines.top": False, "axes.spines.right": False}):
        figure, row = plt.subplots(1, len(panels), figsize=(WIDTH, 2.4), layout="constrained", squeeze=False)
        plt.close(figure)  # or a notebook shows it twice
        for axes, (title, table, column) in zip(row[0], panels, strict=True):
            axes.plot(table["n_topics"], table[column], "o-", color=BLUE, markersize=2.5, linewidth=1)
            axes.axvline(choice["n_topics"], color=RUST, linewidth=1, linestyle="--")
            axes.set(title=title, xlabel="topics", yscale="log" if table is spectrum else "linear")
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        figure.suptitle(choice["verdict"], fontsize=8, wrap=True)
    return figure
