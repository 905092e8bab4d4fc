// A row for each estimate: its name, a dot on its interval, and its numbers.
import { shorten, textWidth } from "../lib/format.js";
import { address } from "../lib/router.js";
import { add, bottomAxis, periodScale, timeAxis } from "./axes.js";

const ROW = 24;

/** An axis of percentage points, which takes in zero. */
export function pointsAxis(svg, box, rows) {
  const values = rows.flatMap((row) => [0, row.value, row.low, row.high, row.cross]);
  const x = d3.scaleLinear(d3.extent(values), [box.left + 8, box.right - 8]).nice();
  add(svg, "path", { d: `M${x(0)},${box.top}V${box.bottom}`, stroke: "#8d9299" });
  bottomAxis(svg, box, x.ticks((box.right - box.left) / 80).map((tick) => [x(tick), tick ? d3.format("+.3~f")(100 * tick) : "0"]));
  return x;
}

/** An axis of the model's periods. */
export const periodsAxis = (model) => (svg, box) => {
  const x = periodScale(model, box);
  timeAxis(svg, model, x, box);
  return x;
};

/** `rows` are {label, text}, and may have a `value`, `low` and `high`, a `cross`, a `link` and `isClear`. Returns the height. */
export function drawIntervals(svg, width, rows, axis = pointsAxis) {
  // On a phone, a row's name and numbers stand above its interval.
  const isStacked = width < 600;
  const [height, lift] = isStacked ? [1.7 * ROW, 0.7 * ROW] : [ROW, 0];
  const numbersWidth = d3.max(rows, ({ text }) => textWidth(text, 12)) + 16;
  const box = { left: isStacked ? 0 : 230, right: width - (isStacked ? 10 : numbersWidth), top: 4, bottom: 8 + height * rows.length };
  const x = axis(svg, box, rows);
  rows.forEach(({ label, text, value, low, high, cross, link, isClear }, index) => {
    const [y, colour] = [box.top + height * (index + 1) - ROW / 2, isClear ? "#0072b2" : "#5d666f"];
    const line = add(svg, link ? "a" : "g", { class: isClear ? "difference differs" : "difference", href: link ? address(link) : null, "aria-label": `${label}: ${text}` });
    add(line, "rect", { y: y + ROW / 2 - height, width, height, fill: "#1d2329", "fill-opacity": index % 2 ? 0 : 0.03 });
    add(line, "text", { class: isClear ? "label" : "word", x: 4, y: y + 4 - lift }).text(shorten(label, (box.left || width - numbersWidth) - 8));
    add(line, "text", { class: "value", x: width - 4, y: y + 4 - lift, "text-anchor": "end" }).text(text);
    if (Number.isFinite(cross)) add(line, "path", { d: `M${x(cross) - 3},${y - 3}l6,6m0,-6l-6,6`, stroke: "#d55e00", "stroke-width": 1.5 });
    if (Number.isFinite(low)) add(line, "path", { d: `M${x(low)},${y}H${x(high)}`, stroke: colour, "stroke-width": 2 });
    if (Number.isFinite(value)) add(line, "circle", { cx: x(value), cy: y, r: 4, stroke: colour, "stroke-width": 1.5, fill: isClear ? colour : "white" });
  });
  return box.bottom + 24;
}
