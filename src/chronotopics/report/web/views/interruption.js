// Did a stated date change anything? The lines fitted on either side of it, judged against every other date.
import { add } from "../charts/axes.js";
import { drawPoints } from "../charts/curve.js";
import { seriesFigure } from "../charts/series.js";
import { levelText, pText } from "../lib/certainty.js";
import { toolbar } from "../lib/controls.js";
import { heading } from "../lib/dom.js";
import { count, finePoints } from "../lib/format.js";
import { chosenMeasure } from "../lib/measures.js";
import { table } from "../lib/table.js";

function linesFigure(model, rows, title) {
  const [{ date, treated }] = rows;
  const [at, raw] = [model.periodOf(date), model.byPeriod(rows, "share")];
  const [before, after] = [true, false].map((wanted) => rows.filter((row) => row.fitted !== null && model.periodOf(row.period) < at === wanted));
  const groups = [["before", before], ["after", after], ["if unchanged", after.map((row) => ({ ...row, fitted: row.expected }))]];
  return seriesFigure(model, groups, {
    name: "interrupted-series", key: "fitted", also: d3.extent(raw), rows: () => rows,
    title: treated ? `The gap between ${treated} and the rest` : "Share of the text",
    detail: () => `${title} at ${date}`,
    caption: `Each dot is one ${model.time.unit}. A straight line is fitted to the ${before.length} before the date, and another to the ${after.length} from it on.`,
    mark(svg, x, y, box) {
      drawPoints(svg, raw, x, y);
      add(svg, "path", { class: "threshold", d: `M${x(at - 0.5)},${box.top}V${box.bottom}` });
    },
  });
}

function termsTable(model, terms) {
  const numbers = [["estimate", "Change"], ["low", "From"], ["high", "To"]].map(([key, title]) => ({ key, title, format: finePoints }));
  return table({
    name: "interruption", title: "The change, in percentage points", saved: terms,
    caption: `With ${levelText(terms[0])} intervals. p is the share of all dates, this one and ${terms[0].n_placebos} placebos, whose change stands out as much. Corrected, it allows for every topic or subject that was tested.`,
    columns: [{ key: "term", title: "Of" }, ...numbers, { key: "p_value", title: "p", format: pText }, { key: "p_adjusted", title: "Corrected", format: pText }],
    rows: terms.map((row) => ({ ...row, term: row.term === "slope" ? `Slope, a ${model.time.unit}` : "Level" })),
  });
}

export default {
  id: "date",
  title: "A date",
  available: (model) => model.tables.interruption?.length > 0,
  render(model, state) {
    const measure = chosenMeasure(model, state, model.tables.interruption);
    const [terms, series] = ["interruption", "interrupted_series"].map((name) => model.tables[name].filter(measure.has));
    const clear = terms.filter((row) => row.p_adjusted <= 0.05).map((row) => row.term);
    const placebos = count(terms[0].n_placebos, "placebo date");
    return [
      heading(`Did ${terms[0].date} change anything?`, measure.title, clear.length
        ? `The change in its ${clear.join(" and ")} stands out among ${placebos}. Anything else that happened then may be the cause.`
        : `No change stands out among ${placebos}, after correction. The intervals say how large a change could have been missed.`),
      toolbar(measure.menu()),
      linesFigure(model, series, measure.title),
      termsTable(model, terms),
    ];
  },
};
