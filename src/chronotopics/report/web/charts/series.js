// Rows of a table through time: a labelled line for each group, in its interval if it has one.
import { choice, named } from "../lib/controls.js";
import { figure } from "../lib/figure.js";
import { tickPercent } from "../lib/format.js";
import { add, lineColour, periodScale, timeAxis, valueGrid } from "./axes.js";
import { drawLines } from "./lines.js";

export const DRAWN_GROUPS = 7;

/** Of too many `groups` to draw: the first, and the one of the rest that is `chosen`, with the menu that chooses it. */
export function firstAndChosen(groups, chosen, onchange) {
  if (groups.length <= DRAWN_GROUPS) return { drawn: groups };
  const rest = groups.slice(DRAWN_GROUPS - 1);
  const last = rest.find(([name]) => name === chosen) ?? rest[0];
  return { drawn: [...groups.slice(0, DRAWN_GROUPS - 1), last], controls: choice("Also draw", named(rest.map(([name]) => name)), last[0], onchange) };
}

/**
 * `groups` are pairs of a name and its rows, each with a `period` and the `key`, and perhaps `low` and `high`.
 * `mark(svg, x, y, box)` draws under the lines, and `also` are values that the scale must reach. The rest is as for `figure`.
 */
export function seriesFigure(model, groups, { key, mark, also = [], ...about }) {
  const rows = groups.flatMap(([, own]) => own);
  return figure({
    rows: () => rows,
    ...about,
    draw(svg, width) {
      const box = { left: 52, right: width - Math.min(width * 0.25, 160), top: 8, bottom: 290 };
      const x = periodScale(model, box);
      const y = d3.scaleLinear(d3.extent([0, ...also, ...rows.flatMap((row) => [row.low, row[key], row.high])]), [box.bottom, box.top]).nice(5);
      const at = (row) => x(model.periodOf(row.period));
      mark?.(svg, x, y, box);
      valueGrid(svg, y, box, y.ticks(5), tickPercent);
      add(svg, "path", { d: `M${box.left},${y(0)}H${box.right}`, stroke: "#8d9299" });
      timeAxis(svg, model, x, box);
      const band = d3.area(at, (row) => y(row.low), (row) => y(row.high)).defined((row) => Number.isFinite(row.low)).digits(1);
      groups.forEach(([, own], index) => band(own) && add(svg, "path", { class: "interval", d: band(own) }).style("fill", lineColour(index)));
      drawLines(svg, box, groups.map(([label, own]) => ({ label, points: own.map((row) => [at(row), y(row[key])]) })), width - box.right);
      return 312;
    },
  });
}
