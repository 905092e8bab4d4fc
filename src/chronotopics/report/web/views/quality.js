// How far to trust the model: its scores, its spectrum, its convergence, and how it was made.
import { add, bottomAxis, valueGrid } from "../charts/axes.js";
import { drawLines } from "../charts/lines.js";
import { button, toolbar } from "../lib/controls.js";
import { h, heading, notice, section } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { capitalise, percent, tickPercent } from "../lib/format.js";
import { table } from "../lib/table.js";
import { validation } from "./validation.js";

const score = d3.format(".3f");
const SCORES = [
  { key: "model", title: "Model" },
  { key: "perplexity_documents", title: "Perplexity, held-out documents", format: d3.format(",.0f"), best: d3.min },
  { key: "perplexity_sources", title: "Perplexity, held-out sources", format: d3.format(",.0f"), best: d3.min },
  { key: "npmi", title: "NPMI", format: score, best: d3.max },
  { key: "diversity", title: "Diversity", format: score },
  { key: "smoothness", title: "Smoothness", format: score },
  { key: "echo", title: "Echo", format: score },
  { key: "note", title: "Note" },
];
const SCORES_KEY =
  "Perplexity is how badly half of an unseen document is predicted from its other half: lower is better. A held-out " +
  "source has none of its documents in the fit. NPMI is how far a topic’s top words occur together, and diversity the share of top words that are " +
  "distinct: higher is better. Smoothness is the share of top words that a topic keeps into the next period with documents. Echo is the " +
  "share of a topic’s text in eras when the words of its peak are hardly used: the lower, the truer its curve. These models " +
  "were fitted without the held-out text; the one in this report was fitted on everything.";
const ROWS = {
  "Word frequencies alone": "A baseline with no topics: every document is predicted by the corpus’s word frequencies.",
  "Static tensor LDA": "Topics from the moments of the whole corpus, with one wording for all time.",
  "Independent periods": "Each period fitted by itself, with nothing shared between periods.",
  "Algorithm 1 as printed": "The thesis’s method: each period’s own moments, tied to its neighbours’ by a prior.",
  "Smoothing alone": "The static topics, with each period’s word statistics smoothed over time.",
  "Algorithm 1 in the shared frame": "That smoothing, with the thesis’s prior letting each period’s topics move.",
  Refined: "The whole model: topics from the moments, a background and a learned prior, after passes over the documents (EM).",
};
const OTHER_CURVES = {
  algorithm1: { title: "Algorithm 1", step: "iteration", value: "objective", caption: "Its objective: the misfit to the periods’ tensors, plus the prior’s penalty." },
  refinement: { title: "Refinement", step: "pass", value: "share_moved", caption: "The share of a topic’s word probability that each pass moved, averaged over topics." },
};

function evaluation({ tables: { evaluation: rows } }) {
  if (!rows?.length) return notice("This model has no held-out evaluation. The workflow (chronotopics run) makes one.");
  const columns = SCORES.filter(({ key }) => rows.some((row) => row[key] || row[key] === 0));
  const explained = rows.filter((row) => Object.hasOwn(ROWS, row.model));
  return [
    table({ name: "evaluation", title: "Evaluation: a row for each way of fitting this corpus", caption: SCORES_KEY, columns, rows }),
    h("dl", { class: "about rows" }, explained.map((row) => [h("dt", {}, row.model), h("dd", {}, ROWS[row.model])])),
  ];
}

/** Axes for whole numbers across and values up. Returns the box and the scales. */
function frame(svg, width, points, { xTitle, format, fromZero }) {
  const box = { left: 48, right: width - 8, top: 10, bottom: 190 };
  const [least, most] = d3.extent(points, (point) => point[1]);
  const x = d3.scaleLinear(d3.extent(points, (point) => point[0]), [box.left + 8, box.right - 8]);
  const y = d3.scaleLinear([fromZero ? Math.min(least, 0) : least, most], [box.bottom, box.top]).nice(4);
  valueGrid(svg, y, box, y.ticks(4), format ?? y.tickFormat(4));
  bottomAxis(svg, box, x.ticks(width / 80).filter(Number.isInteger).map((tick) => [x(tick), String(tick)]));
  add(svg, "text", { x: (box.left + box.right) / 2, y: box.bottom + 33, "text-anchor": "middle" }).text(xTitle);
  return { box, x, y, height: 228 };
}

function spectrumFigure({ quality, topics }) {
  const { nWhitened } = quality;
  const since = nWhitened === topics.length ? "" : `, in the fit that this model’s ${topics.length} topics were made from`;
  const points = Array.from(quality.spectrum.values, (value, index) => [index + 1, value]);
  return figure({
    name: "spectrum",
    title: "Whitening spectrum",
    caption: `The second moment’s leading eigenvalues; the ${nWhitened} that are filled were used${since}. A gap suggests a natural number of topics, and real text seldom has one.`,
    rows: () => points.map(([rank, eigenvalue]) => ({ rank, eigenvalue, used: rank <= nWhitened })),
    draw(svg, width) {
      const { x, y, height } = frame(svg, width, points, { xTitle: "Rank", fromZero: true });
      for (const [rank, value] of points) {
        add(svg, "circle", { class: rank <= nWhitened ? "dot" : "dot dot-open", cx: x(rank), cy: y(value), r: points.length > 60 ? 1.8 : 3 });
      }
      return height;
    },
  });
}

function curveFigure({ quality }, name) {
  const isUsed = name === "algorithm1" ? quality.usesAlgorithm1 : name === "refinement" || name === quality.method;
  const { title, step, value, caption } = OTHER_CURVES[name] ?? {
    title: capitalise(quality.methodNames[name] ?? name), step: "iteration", value: "residual",
    caption: `The relative residual of the whitened tensor, which ends at ${quality.curves[name].at(-1)[1].toFixed(4)}.`,
  };
  const isPasses = step === "pass";
  const points = quality.curves[name].map(([at, level]) => [isPasses ? at + 1 : at, level]);
  return figure({
    name: `convergence-${name}`,
    title,
    caption: isUsed ? caption : `${caption} Run for comparison; this model does not use it.`,
    rows: () => points.map(([at, level]) => ({ [step]: at, [value]: level })),
    draw(svg, width) {
      const options = { xTitle: capitalise(step), format: isPasses ? tickPercent : undefined, fromZero: value !== "objective" };
      const { box, x, y, height } = frame(svg, width, points, options);
      drawLines(svg, box, [{ label: title, points: points.map(([at, level]) => [x(at), y(level)]) }], 0);
      add(svg, "circle", { class: "dot", cx: x(points.at(-1)[0]), cy: y(points.at(-1)[1]), r: 3 });
      return height;
    },
  });
}

function methods({ quality }) {
  const [text, status] = [h("p", { class: "methods" }, quality.methods), h("span", { class: "note", role: "status" })];
  async function copy() {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(quality.methods);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "Selected. Press Ctrl+C or ⌘C to copy it.";
    }
  }
  const reference = "The method extends Oriol Julià Carrillo, “A tensor based approach for temporal topic modeling” (2016).";
  return section("Methods", `Written from this run’s settings, to paste into a paper. ${reference}`, text, toolbar(button("Copy the paragraph", copy), status));
}

export default {
  id: "quality",
  title: "Quality",
  render(model) {
    const { curves, notes, residual, clippedMass } = model.quality;
    const summary = `The decomposition leaves a relative residual of ${percent(residual)}. Negative word weights, ${percent(clippedMass)} as large as the positive ones, were cut from its topics.`;
    const traced = Object.keys(curves).filter((name) => curves[name].length);
    return [
      heading("Quality", "How well the model fits", summary),
      notes.map((note) => notice(note)),
      evaluation(model),
      validation(model),
      h("div", { class: "pair" }, spectrumFigure(model), traced.map((name) => curveFigure(model, name))),
      methods(model),
    ];
  },
};
