"""Thesis, Figures 1, 2 and 4."""

from typing import NamedTuple

import pandas as pd
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle

from chronotopics.papers.drawing import COLOURS, POINTS, panels
from chronotopics.papers.outcome import Outcome, Plot
from chronotopics.papers.study import Study

RADIUS = 0.36
INCHES = 0.62  # for each unit of the drawing


class Node(NamedTuple):
    name: str  # in Matplotlib's mathematics
    x: float
    y: float
    parents: tuple[str, ...] = ()
    observed: bool = False


class Plate(NamedTuple):
    name: str
    x: float
    y: float
    width: float
    height: float


def _lda(y: float = 0, mark: str = "", prior: tuple[str, ...] = ()) -> tuple[list[Node], list[Plate]]:
    alpha, theta, z, w, beta = (name + mark for name in (r"\alpha", r"\theta", "z", "w", r"\beta"))
    nodes = [
        Node(alpha, 0, y, prior),
        Node(theta, 1.5, y, (alpha,)),
        Node(z, 3, y, (theta,)),
        Node(w, 4.5, y, (z, beta), observed=True),
        Node(beta, 6.6, y),
    ]
    return nodes, [Plate("M documents", 0.8, y - 1.3, 4.7, 2.1), Plate("N words", 2.3, y - 0.85, 2.9, 1.45)]


def _plot(name: str, caption: str, nodes: list[Node], plates: list[Plate]) -> Plot:
    xs = [node.x for node in nodes] + [plate.x + plate.width for plate in plates]
    left, right = min(xs) - 0.9, max(xs) + 0.6
    bottom, top = (
        min(plate.y for plate in plates) - 0.2,
        max(plate.y + plate.height for plate in plates) + 0.2,
    )
    figure, (axes,) = panels(width=INCHES * (right - left), height=INCHES * (top - bottom))
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()
    for plate in plates:
        axes.add_patch(Rectangle((plate.x, plate.y), plate.width, plate.height, fill=False, color="0.45"))
        axes.text(
            plate.x + plate.width - 0.08, plate.y + 0.08, plate.name, ha="right", va="bottom", fontsize=POINTS
        )
    circles = {}
    for node in nodes:
        fill = COLOURS[5] if node.observed else "white"
        circles[node.name] = Circle((node.x, node.y), RADIUS, facecolor=fill, edgecolor="black")
        axes.add_patch(circles[node.name])
        axes.text(node.x, node.y, f"${node.name}$", ha="center", va="center", fontsize=POINTS + 3)
    for node in nodes:
        for parent in node.parents:
            start, end = circles[parent], circles[node.name]
            arrow = FancyArrowPatch(start.center, end.center, patchA=start, patchB=end, arrowstyle="-|>")
            arrow.set(mutation_scale=14, color="black")
            axes.add_patch(arrow)
    data = pd.DataFrame([node._replace(parents=(" ".join(node.parents),)) for node in nodes]).explode(
        "parents"
    )
    return Plot(name, caption, figure, data)


def run(study: Study) -> Outcome:
    variational = (
        [
            Node(r"\gamma", 0, 1.3),
            Node(r"\theta", 0, 0, (r"\gamma",)),
            Node(r"\phi", 1.8, 1.3),
            Node("z", 1.8, 0, (r"\phi",)),
        ],
        [Plate("M documents", -0.7, -1.3, 3.6, 3.4), Plate("N words", 1, -0.85, 1.6, 2.75)],
    )
    first, second = (_lda(y, f"^{{({t})}}", ("K",)) for t, y in ((1, 2.5), (2, 0)))
    two_times = [Node("K", -1.5, 1.25), *first[0], *second[0]], first[1] + second[1]
    plots = [
        _plot("figure-1", "LDA. Only the words (shaded) are observed; a box repeats what it holds.", *_lda()),
        _plot("figure-2", "The variational distribution, in which θ and z are independent.", *variational),
        _plot("figure-4", "LDA at two times, whose priors are correlated by a kernel K.", *two_times),
    ]
    finding = "Drawn from the text. Figure 4 is the motive only: Algorithm 1 puts its prior on the whitened components."
    return Outcome("no claim", finding, plots)
