// A regression of the topics' shares on the sources' columns: one topic's predicted curves, and its coefficients.
import { add, lineColour, periodScale, timeAxis, valueGrid } from "../charts/axes.js";
import { drawLines } from "../charts/lines.js";
import { shadeDormant } from "../charts/prevalence.js";
import { pText, unitName, unitText } from "../lib/certainty.js";
import { button, choice, toolbar, topicOptions } from "../lib/controls.js";
import { heading } from "../lib/dom.js";
import { saveCsv } from "../lib/export.js";
import { figure } from "../lib/figure.js";
import { count, percent, tickPercent } from "../lib/format.js";
import { go } from "../lib/router.js";
import { table } from "../lib/table.js";

const points = (share) => d3.format("+.2f")(100 * share);

function curvesFigure(model, topic, column, rows) {
  const groups = d3.groups(rows, (row) => row.group);
  const about = {
    name: `regression-curves-topic-${topic}`,
    title: `Predicted share of a source${column ? `, by ${column}` : ""}`,
    caption: `With ${tickPercent(rows[0].level)} intervals. The page keeps a column’s ${model.curveGroups} commonest groups; the regression_curves table has all.${unitText(rows[0])}`,
  };
  if (rows[0].period === "all") {
    const numbers = [["share", "Share"], ["low", "From"], ["high", "To"]].map(([key, title]) => ({ key, title, format: percent }));
    return table({ ...about, columns: [{ key: "group", title: "Group" }, ...numbers], rows });
  }
  return figure({
    ...about,
    subject: () => model.titleOf(topic),
    detail: () => column,
    rows: () => rows,
    draw(svg, width) {
      const box = { left: 52, right: width - Math.min(width * 0.25, 160), top: 8, bottom: 290 };
      const x = periodScale(model, box);
      const y = d3.scaleLinear(d3.extent([0, ...rows.flatMap((row) => [row.low, row.share, row.high])]), [box.bottom, box.top]).nice(5);
      const at = (row) => x(model.periodOf(row.period));
      shadeDormant(svg, model, topic, x, box);
      valueGrid(svg, y, box, y.ticks(5), tickPercent);
      timeAxis(svg, model, x, box);
      const band = d3.area(at, (row) => y(row.low), (row) => y(row.high)).defined((row) => row.low !== null).digits(1);
      groups.forEach(([, own], index) => add(svg, "path", { class: "interval", d: band(own) }).style("fill", lineColour(index)));
      drawLines(svg, box, groups.map(([label, own]) => ({ label, points: own.map((row) => [at(row), y(row.share)]) })), width - box.right);
      return 312;
    },
  });
}

function coefficients(topic, rows) {
  const numbers = [["estimate", "Estimate"], ["low", "From"], ["high", "To"]].map(([key, title]) => ({ key, title, format: points }));
  return table({
    name: `regression-topic-${topic}`,
    title: "Coefficients, in percentage points",
    caption: `With ${tickPercent(rows[0].level)} intervals; p is corrected for testing every topic and term (Holm). A spline’s terms mean little one by one: read the curves.`,
    columns: [{ key: "term", title: "Term" }, ...numbers, { key: "p_adjusted", title: "p", format: pText }, { key: "cluster", title: "Clustered by", format: unitName }],
    rows,
  });
}

export default {
  id: "regression",
  title: "Regression",
  available: ({ tables }) => tables.regression?.length > 0,
  render(model, state) {
    const titles = [...new Set(model.tables.regression.map((row) => row.formula))];
    const formula = state.among("formula", titles) ?? titles.at(-1);
    const topic = state.among("topic", d3.range(model.topics.length)) ?? 0;
    const [terms, curves] = ["regression", "regression_curves"].map((name) =>
      model.tables[name].filter((row) => row.topic === topic && row.formula === formula));
    const open = (control, changes) => {
      go({ view: "regression", formula, topic, ...changes });
      document.querySelector(`[aria-label=${control}]`).focus();
    };
    return [
      heading("Regression", model.titleOf(topic), `Share ~ ${formula}, on ${count(terms[0].n_sources, "source")}.`),
      toolbar(
        choice("Topic", topicOptions(model), topic, (next) => open("Topic", { topic: next })),
        titles.length > 1 && choice("Formula", titles.map((each) => [each, each]), formula, (next) => open("Formula", { formula: next })),
        model.tables.sources && button("Save the sources table", () => saveCsv("sources", model.tables.sources)),
      ),
      d3.groups(curves, (row) => `${row.column} ${row.cluster}`).map(([, rows]) => curvesFigure(model, topic, rows[0].column, rows)),
      coefficients(topic, terms),
    ];
  },
};
