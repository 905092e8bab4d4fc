// Is it robust? The same curve, dates and coefficients with other numbers of topics, other seeds and fewer words.
import { drawIntervals } from "../charts/intervals.js";
import { seriesFigure } from "../charts/series.js";
import { levelText } from "../lib/certainty.js";
import { choice, named, toolbar } from "../lib/controls.js";
import { heading } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, finePoints, percent, pointsWithin, share } from "../lib/format.js";
import { chosenMeasure } from "../lib/measures.js";
import { go } from "../lib/router.js";
import { table } from "../lib/table.js";

const OF_THE_CURVE = ["share", "rise", "peak"];

function variantsTable(model, variants) {
  const own = model.isStatic ? [{ key: "share", title: "Share", format: share }] : [{ key: "rise", title: "Rises in", format: String }, { key: "peak", title: "Peak", format: String }];
  const rows = variants.map(([variant, all]) => {
    const of = (quantity) => all.find((row) => row.quantity === quantity);
    return { variant, overlap: all[0].overlap, ...(model.isStatic ? { share: of("share").estimate } : { rise: of("rise").period, peak: of("peak").period }) };
  });
  return table({
    name: "variants", title: "The variants", rows,
    caption: `The overlap is how much of its text a variant shares with the one as fitted.${model.isStatic ? "" : " A curve rises where it last passes the line of adoption before its peak."}`,
    columns: [{ key: "variant", title: "Variant" }, { key: "overlap", title: "Overlap", format: percent }, ...own],
  });
}

function coefficientFigure(rows, title, controls) {
  const lines = rows.map(({ variant, estimate, low, high }) =>
    ({ label: variant, value: estimate, low, high, isClear: low > 0 || high < 0, text: pointsWithin(estimate, low, high, finePoints) }));
  return figure({
    name: "robust-coefficient", title: `${rows[0].quantity}, in percentage points`, detail: () => `${title}, ${rows[0].quantity}`, controls, rows: () => rows,
    caption: `With ${levelText(rows[0])} intervals. A dot is filled where its interval leaves out zero.`,
    draw: (svg, width) => drawIntervals(svg, width, lines),
  });
}

export default {
  id: "robustness",
  title: "Robustness",
  available: (model) => model.tables.robustness?.length > 0,
  render(model, state) {
    const measure = chosenMeasure(model, state, model.tables.robustness);
    const rows = model.tables.robustness.filter(measure.has);
    const [variants, terms] = [d3.groups(rows, (row) => row.variant), d3.group(rows.filter((row) => !OF_THE_CURVE.includes(row.quantity)), (row) => row.quantity)];
    const [furthest, term] = [d3.least(rows, (row) => row.overlap), state.among("term", [...terms.keys()]) ?? [...terms.keys()][0]];
    const curves = variants.map(([variant, own]) => [variant, own.filter((row) => row.quantity === "share")]);
    return [
      heading("Is it robust?", measure.title, `Of ${count(variants.length - 1, "variant")}, the furthest (${furthest.variant}) shares ${percent(furthest.overlap)} of its text.`),
      toolbar(measure.menu()),
      !model.isStatic && seriesFigure(model, curves, { name: "robust-curves", title: "Share of the text, in each variant", key: "estimate", detail: () => measure.title }),
      variantsTable(model, variants),
      term && coefficientFigure(terms.get(term), measure.title, terms.size > 1 && choice("Coefficient", named([...terms.keys()]), term, (next) => go({ ...measure.address, term: next }))),
    ];
  },
};
