// Lines that are labelled directly, so that colour is never the only key.
import { shorten } from "../lib/format.js";
import { add, lineColour, lineDash, spread } from "./axes.js";

/** Hovering over one of `groups`, or reaching it by keyboard, fades the others. */
export function highlightOnHover(groups) {
  const pick = (node) =>
    groups.classed("picked", (_, index, nodes) => nodes[index] === node).classed("faded", (_, index, nodes) => node && nodes[index] !== node);
  groups.on("pointerenter.pick focusin.pick", (event) => pick(event.currentTarget)).on("pointerleave.pick focusout.pick", () => pick(null));
}

/**
 * `series` are {label, points, href?}, with points as [x, y] in pixels; a y of NaN breaks the line.
 * Labels stand to the right of the box, within `labelWidth`.
 */
export function drawLines(svg, box, series, labelWidth) {
  const isDrawn = ([, y]) => Number.isFinite(y);
  const shown = series.map((each, hue) => ({ ...each, hue })).filter(({ points }) => points.some(isDrawn));
  const labels = spread(shown.map(({ points }) => ({ y: points.findLast(isDrawn)[1] })), box);
  const line = d3.line().defined(isDrawn).digits(1);
  const holder = add(svg, "g");
  shown.forEach(({ label, points, hue, href = null }, index) => {
    const group = add(holder, href ? "a" : "g", { class: "series", href, "aria-label": label });
    const [colour, end] = [lineColour(hue), points.findLast(isDrawn)];
    add(group, "path", { class: "line", d: line(points), stroke: colour, "stroke-dasharray": lineDash(hue) });
    add(group, "path", { class: "hit screen-only", d: line(points) });
    if (!labelWidth) return;
    const leader = `M${end}H${box.right}L${box.right + 10},${labels[index].y}`;
    add(group, "path", { d: leader, fill: "none", stroke: colour, "stroke-dasharray": "1 2" });
    add(group, "text", { class: "label", x: box.right + 13, y: labels[index].y + 4 }).style("fill", colour).text(shorten(label, labelWidth - 13));
  });
  highlightOnHover(holder.selectChildren());
}
