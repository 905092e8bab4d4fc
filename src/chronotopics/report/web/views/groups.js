// Who talks about what: one group against the others, net of the time trend.
import { add, bottomAxis } from "../charts/axes.js";
import { unitText } from "../lib/certainty.js";
import { choice, toolbar } from "../lib/controls.js";
import { h, heading, notice } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, shorten, tickPercent } from "../lib/format.js";
import { address, go, link } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";

const ROW = 24;
const NUMBERS_WIDTH = 130;
const points = (share) => d3.format("+.1f")(100 * share);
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
    draw(svg, width) {
      // On a phone, a topic's name and numbers stand above its interval.
      const isStacked = width < 600;
      const [height, lift] = isStacked ? [1.7 * ROW, 0.7 * ROW] : [ROW, 0];
      const box = { left: isStacked ? 0 : 230, right: width - (isStacked ? 10 : NUMBERS_WIDTH), top: 4, bottom: 8 + height * rows.length };
      const values = rows.flatMap((row) => [0, row.low, row.high, row.raw_difference]);
      const x = d3.scaleLinear(d3.extent(values), [box.left + 8, box.right - 8]).nice();
      add(svg, "path", { d: `M${x(0)},${box.top}V${box.bottom}`, stroke: "#8d9299" });
      rows.forEach((row, index) => {
        const [y, title, colour] = [box.top + height * (index + 1) - ROW / 2, model.titleOf(row.topic), row.differs ? "#0072b2" : "#5d666f"];
        const line = add(svg, "a", { class: row.differs ? "difference differs" : "difference", href: address({ view: "topic", topic: row.topic }) });
        add(line, "rect", { y: y + ROW / 2 - height, width, height, fill: "#1d2329", "fill-opacity": index % 2 ? 0 : 0.03 });
        add(line, "text", { class: row.differs ? "label" : "word", x: 4, y: y + 4 - lift }).text(shorten(title, (box.left || width - NUMBERS_WIDTH) - 8));
        const numbers = `${points(row.difference)} (${points(row.low)} to ${points(row.high)})`;
        add(line, "text", { class: "value", x: width - 4, y: y + 4 - lift, "text-anchor": "end" }).text(numbers);
        add(line, "path", { d: `M${x(row.raw_difference) - 3},${y - 3}l6,6m0,-6l-6,6`, stroke: "#d55e00", "stroke-width": 1.5 });
        add(line, "path", { d: `M${x(row.low)},${y}H${x(row.high)}`, stroke: colour, "stroke-width": 2 });
        add(line, "circle", { cx: x(row.difference), cy: y, r: 4, stroke: colour, "stroke-width": 1.5, fill: row.differs ? colour : "white" });
        const net = `Net of time: ${numbers}`;
        line
          .attr("aria-label", `${title}. ${net}`)
          .on("pointermove", (event) => showTooltip(event, title, net, `Raw: ${points(row.raw_difference)}`))
          .on("pointerleave", hideTooltip);
      });
      bottomAxis(svg, box, x.ticks((box.right - box.left) / 80).map((tick) => [x(tick), tick ? d3.format("+.3~f")(100 * tick) : "0"]));
      return box.bottom + 24;
    },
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
    const named = (names) => Array.from(names, (name) => [name, name]);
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
