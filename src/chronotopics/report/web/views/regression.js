// A regression of the topics' shares on the sources' columns: one topic's predicted curves, and its coefficients.
import { shadeDormant } from "../charts/prevalence.js";
import { DRAWN_GROUPS, seriesFigure } from "../charts/series.js";
import { pText, unitName, unitText } from "../lib/certainty.js";
import { button, choice, named, toolbar, topicOptions } from "../lib/controls.js";
import { heading, notice } from "../lib/dom.js";
import { saveCsv } from "../lib/export.js";
import { capitalise, count, finePoints, percent, tickPercent } from "../lib/format.js";
import { go } from "../lib/router.js";
import { table } from "../lib/table.js";

/** The `key` of each of `groups` (pairs of a name and its rows) within `low` and `high`: through time, or else as a table. */
function estimates(model, topic, groups, { key, format, ...about }) {
  const rows = groups.flatMap(([, own]) => own);
  if (rows[0].period === "all") {
    const numbers = [[key, capitalise(key)], ["low", "From"], ["high", "To"]].map(([each, title]) => ({ key: each, title, format }));
    return table({ ...about, columns: [{ key: "group", title: "Group" }, ...numbers], rows });
  }
  const mark = (svg, x, y, box) => shadeDormant(svg, model, topic, x, box);
  return seriesFigure(model, groups, { ...about, key, mark, subject: () => model.titleOf(topic) });
}

/**
 * One group's share less another's, at the times that both span. The table has each group's gap from the commonest.
 * Between two others, the interval is the widest that their own intervals allow.
 */
function gapRows(rows, group, against) {
  const theirs = new Map(rows.filter((row) => row.group === against).map((row) => [row.period, row]));
  const ownReach = (row) => (row.high === null ? NaN : row.high - row.share);
  const gapReach = (row) => (row.group === row.against ? 0 : row.difference_high === null ? NaN : row.difference_high - row.difference);
  return rows.filter((row) => row.group === group && theirs.has(row.period)).map((row) => {
    const both = [row, theirs.get(row.period)];
    const [difference, total] = [row.share - both[1].share, (reach) => reach(both[0]) + reach(both[1])];
    const reach = [group, against].includes(row.against) ? total(gapReach) : d3.min([total(gapReach), total(ownReach)]);
    const [low, high] = Number.isFinite(reach) ? [difference - reach, difference + reach] : [null, null];
    return { topic: row.topic, group, against, period: row.period, difference, low, high };
  });
}

function comparison(model, topic, rows, [group, against]) {
  const [gaps, [{ level, against: commonest }]] = [gapRows(rows, group, against), rows];
  if (!gaps.length) return notice(`“${group}” and “${against}” have no time in common.`);
  const isExact = [group, against].includes(commonest);
  return estimates(model, topic, [["gap", gaps]], {
    key: "difference", format: finePoints, name: `regression-gap-topic-${topic}`,
    title: `“${group}” less “${against}”, in percentage points`,
    caption: `With its ${tickPercent(level)} interval${isExact ? "" : `, which is wider than it need be: only gaps from “${commonest}” have their own`}.` +
      (gaps.some((row) => row.low === null) ? " There is no interval where one cluster decides the gap." : ""),
  });
}

function shares(model, topic, rows, chosen) {
  const [all, [{ column, level }]] = [d3.groups(rows, (row) => row.group), rows];
  const drawn = all.length > DRAWN_GROUPS && rows[0].period !== "all" ? all.filter(([name]) => chosen.includes(name)) : all;
  return estimates(model, topic, drawn, {
    key: "share", format: percent, name: `regression-curves-topic-${topic}`, detail: () => column,
    title: `Predicted share of a source${column ? `, by ${column}` : ""}`,
    caption: [
      `With ${tickPercent(level)} intervals.${unitText(rows[0])}`,
      !column && "This is the mean over all sources, since no column of the formula has few enough values to be drawn by group.",
      drawn.length < all.length && `Of ${all.length} groups, the two chosen are drawn.`,
      all.length === model.curveGroups && `The page keeps a column’s ${all.length} commonest groups; the regression_curves table has the rest.`,
    ].filter(Boolean).join(" "),
  });
}

/** The level that a column's terms are differences from is the one that has no term. */
function references(terms, curves) {
  return d3.groups(curves, (row) => row.column).map(([column, rows]) => {
    const names = [...new Set(rows.map((row) => row.group))];
    const lacking = names.filter((name) => !terms.some(({ term }) => term.includes(column) && term.includes(`[T.${name}]`)));
    return lacking.length === 1 && names.length > 1 ? ` The terms of ${column} are differences from “${lacking[0]}”.` : "";
  }).join("");
}

function coefficients(topic, rows, curves) {
  const numbers = [["estimate", "Estimate"], ["low", "From"], ["high", "To"]].map(([key, title]) => ({ key, title, format: finePoints }));
  return table({
    name: `regression-topic-${topic}`,
    title: "Coefficients, in percentage points",
    caption: `With ${tickPercent(rows[0].level)} intervals; p is corrected for testing every topic and term (Holm).${references(rows, curves)}` +
      (rows.some(({ term }) => /:|\b(bs|cr|cc)\(/.test(term)) ? " Terms that interact, or make up a spline, mean little one by one: read the curves." : ""),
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
    const columns = d3.group(curves, (row) => row.column);
    const column = state.among("column", [...columns.keys()]) ?? curves[0].column;
    const rows = columns.get(column).filter((row, _, all) => row.cluster === all.at(-1).cluster);
    const groups = [...new Set(rows.map((row) => row.group))];
    const group = state.among("group", groups) ?? groups[1] ?? groups[0];
    const others = groups.filter((name) => name !== group);
    const against = others.find((name) => name === state.get("against")) ?? others[0];
    const open = (changes) => go({ view: "regression", formula, topic, ...changes });
    const pair = against === undefined ? {} : { column, group, against };
    return [
      heading("Regression", model.titleOf(topic), `Share ~ ${formula}, on ${count(terms[0].n_sources, "source")}.`),
      toolbar(
        choice("Topic", topicOptions(model), topic, (next) => open({ ...pair, topic: next })),
        titles.length > 1 && choice("Formula", named(titles), formula, (next) => open({ formula: next })),
        columns.size > 1 && choice("Column", named([...columns.keys()]), column, (next) => open({ column: next })),
        others.length > 0 && [
          choice("Group", named(groups), group, (next) => open({ ...pair, group: next })),
          choice("Against", named(others), against, (next) => open({ ...pair, against: next })),
        ],
        model.tables.sources && button("Save the sources table", () => saveCsv("sources", model.tables.sources)),
      ),
      shares(model, topic, rows, [group, against]),
      others.length > 0 && comparison(model, topic, rows, [group, against]),
      coefficients(topic, terms, curves),
    ];
  },
};
