// Who talks about what: one group against the others, net of the time trend.
import { drawIntervals } from "../charts/intervals.js";
import { unitText } from "../lib/certainty.js";
import { choice, named, toolbar } from "../lib/controls.js";
import { h, heading, notice } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, pointsWithin, tickPercent } from "../lib/format.js";
import { go, link } from "../lib/router.js";

const BASES = {
  "within periods": "It shares periods with the other groups, and is compared with them there.",
  "across time": "It seldom shares a period with another group, so it is compared with the periods around it.",
  "confounded with time": "It has stretches of time to itself, and too few of them to tell the group from its time.",
  "too few sources": "It has too few sources, or leaves too few to the others, for a comparison.",
  "too few clusters": "A single cluster, such as one country or speaker, would decide the comparison.",
};

function intervals(model, rows) {
  return figure({
    name: "groups",
    title: "Difference from the other groups, in percentage points of the text",
    detail: () => `${rows[0].column}: ${rows[0].group}`,
    caption:
      `A dot is the difference net of time, with its ${tickPercent(rows[0].level)} interval; a cross is the raw difference. ` +
      "Filled dots stand after a correction for testing every topic and group. A difference need not be caused by the group.",
    rows: () => rows,
    draw: (svg, width) => drawIntervals(svg, width, rows.map(({ topic, difference, low, high, raw_difference: cross, differs }) => ({
      label: model.titleOf(topic), link: { view: "topic", topic }, value: difference, low, high, cross, isClear: differs, text: pointsWithin(difference, low, high),
    }))),
  });
}

/** Where to see two groups side by side, through time. */
function gapNote({ tables, isStatic }, column, group) {
  const curve = tables.regression_curves?.findLast((row) => row.column === column && row.group === group);
  const name = /^[\p{L}_][\p{L}\d_]*$/u.test(column) ? column : "COLUMN";
  const command = `chronotopics analyze MODEL INPUT --ask regression --formula "${name}${isStatic ? "" : " * bs(time, df=4)"}"`;
  return h("p", { class: "note" }, curve
    ? link({ view: "regression", formula: curve.formula, column, group }, {}, `Compare “${group}” with one other group.`)
    : ["To compare two groups with each other, run ", h("code", {}, command), " and write the page again."]);
}

export default {
  id: "groups",
  title: "Groups",
  available: (model) => model.tables.groups?.length > 0,
  render(model, state) {
    const columns = d3.group(model.tables.groups, (row) => row.column, (row) => row.group);
    // It opens where there is something to see: on the largest group that was tested, of a column that was asked for.
    const inviting = d3.sort(model.tables.groups, (row) => row.difference === null, (row) => !row.named, (row) => -row.n_sources);
    const column = state.among("column", [...columns.keys()]) ?? inviting[0].column;
    const groups = columns.get(column);
    const group = state.among("group", [...groups.keys()]) ?? inviting.find((row) => row.column === column).group;
    const rows = d3.sort(groups.get(group), (row) => -row.difference);
    const [{ basis, n_sources: nSources, difference }, nClear] = [rows[0], d3.sum(rows, (row) => row.differs)];
    const verdict = difference === null ? "" : `, and differs clearly from the others in ${nClear ? count(nClear, "topic") : "no topic"}`;
    const why = BASES[basis] + unitText(rows[0]);
    return [
      heading("Groups", "Who talks about what", `“${group}” has ${count(nSources, "source")}${verdict}.`),
      toolbar(
        choice("Column", named(columns.keys()), column, (name) => go({ view: "groups", column: name })),
        choice("Group", named(groups.keys()), group, (name) => go({ view: "groups", column, group: name })),
      ),
      difference === null ? notice(`Not tested. ${why}`) : [h("p", { class: "note" }, why), intervals(model, rows)],
      gapNote(model, column, group),
    ];
  },
};
