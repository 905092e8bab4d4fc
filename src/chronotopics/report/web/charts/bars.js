// Labelled horizontal bars.
import { shorten, textWidth } from "../lib/format.js";
import { address } from "../lib/router.js";
import { add } from "./axes.js";

export const ROW_HEIGHT = 24;

/** `bars` are {label, value, text}, and may have a `link`, a `colour` and a `reference` value. Returns the height. */
export function drawBars(svg, width, bars, { labelWidth, most = d3.max(bars, (bar) => bar.value) } = {}) {
  const left = Math.min(labelWidth ?? d3.max(bars, (bar) => textWidth(bar.label, 13)) + 12, width * 0.5);
  const x = d3.scaleLinear([0, most || 1], [0, width - left - 66]).clamp(true);
  bars.forEach(({ label, value, text, link, colour, reference }, index) => {
    const top = index * ROW_HEIGHT;
    const row = add(svg, link ? "a" : "g", { class: "bar", href: link ? address(link) : null });
    add(row, "text", { class: "word", x: left - 8, y: top + 16, "text-anchor": "end" }).text(shorten(label, left - 8, 13));
    add(row, "rect", { x: left, y: top + 4, width: x(value), height: ROW_HEIGHT - 8 }).style("fill", colour);
    if (reference !== undefined) add(row, "path", { class: "reference", d: `M${left + x(reference)},${top + 2}v${ROW_HEIGHT - 4}` });
    add(row, "text", { class: "value", x: left + x(Math.max(value, reference ?? 0)) + 6, y: top + 16 }).text(text);
  });
  return bars.length * ROW_HEIGHT;
}

/** Words in the place of a chart. Returns the height. */
export function drawMessage(svg, width, height, ...lines) {
  add(svg, "rect", { class: "dormant", width, height });
  lines.forEach((line, index) => {
    const y = height / 2 + 20 * (index - (lines.length - 1) / 2) + 4;
    add(svg, "text", { class: "message", x: width / 2, y, "text-anchor": "middle" }).text(line);
  });
  return height;
}
