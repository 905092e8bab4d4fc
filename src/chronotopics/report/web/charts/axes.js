// Scales, axes and colours that the charts share. A box is {left, right, top, bottom} in pixels.
import { textWidth } from "../lib/format.js";

// Okabe and Ito's colours without the yellow, and a ramp from blue to rust: both suit colour-blind readers.
const LINE_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#b8609a", "#a87400", "#3b3b3b", "#3f9fd6"];
const RAMP = d3.piecewise(d3.interpolateLab, ["#5b93c7", "#74b4c4", "#b4cdb0", "#e8cd86", "#e5a263", "#d47b5c"]);
const DASHES = [null, "6 3", "2 3"];

export const lineColour = (index) => LINE_COLOURS[index % LINE_COLOURS.length];
export const lineDash = (index) => DASHES[Math.floor(index / LINE_COLOURS.length) % DASHES.length];

/** Every other band is paler, so that neighbours differ in lightness too. */
export const areaColour = (index, count) => d3.interpolateLab(RAMP(index / Math.max(count - 1, 1)), "white")((count - index) % 2 ? 0 : 0.42);

/** Append an element with attributes. */
export function add(parent, tag, attributes = {}) {
  const element = parent.append(tag);
  for (const [name, value] of Object.entries(attributes)) element.attr(name, value);
  return element;
}

/** Each period has an equal stretch, and is drawn at its middle. */
export function periodScale(model, box) {
  return d3.scaleLinear([-0.5, model.nPeriods - 0.5], [box.left, box.right]);
}

export function periodAt(x, event, node) {
  return Math.max(Math.min(Math.round(x.invert(d3.pointer(event, node)[0])), x.domain()[1] - 0.5), 0);
}

function periodTicks({ time: { labels, positions, unit }, nPeriods }, room) {
  const most = Math.max(Math.floor(room / (textWidth(labels.at(-1), 11) + 22)), 1);
  const span = positions[1] - positions[0];
  if (nPeriods > 12 && (unit === "period" || span >= 3)) {
    const periodOf = d3.scaleLinear(positions, [0, nPeriods - 1]);
    for (let count = Math.min(most, 10, unit === "period" ? nPeriods / 2 : span); count >= 1; count--) {
      const ticks = d3.ticks(...positions, count);
      if (ticks.length && ticks.length <= most) return ticks.map((tick) => [periodOf(tick), String(tick)]);
    }
  }
  return d3.range(0, nPeriods, Math.ceil(nPeriods / Math.min(most, 12))).map((period) => [period, labels[period]]);
}

/** `ticks` are pairs of a pixel and its text. */
export function bottomAxis(parent, box, ticks) {
  const axis = add(parent, "g", { class: "axis" });
  add(axis, "path", { d: `M${box.left},${box.bottom}H${box.right}${ticks.map(([at]) => `M${at},${box.bottom}v4`).join("")}` });
  for (const [at, text] of ticks) {
    const half = textWidth(text, 11) / 2;
    const x = Math.max(Math.min(at, box.right - half + 4), box.left + half - 4);
    add(axis, "text", { x, y: box.bottom + 16, "text-anchor": "middle" }).text(text);
  }
}

export function timeAxis(parent, model, x, box) {
  bottomAxis(parent, box, periodTicks(model, box.right - box.left).map(([period, text]) => [x(period), text]));
}

/** A line at the reader's chosen period, if there is one. */
export function markPeriod(parent, x, box, period) {
  if (period >= 0) add(parent, "path", { class: "cursor screen-only", d: `M${x(period)},${box.top}V${box.bottom}` });
}

/** Level lines with their values, to the left of the box or, with `inside`, above each line. */
export function valueGrid(parent, y, box, ticks, format, inside = false) {
  const grid = add(parent, "g", { class: "grid" });
  for (const tick of ticks) {
    add(grid, "path", { d: `M${box.left},${y(tick)}H${box.right}` });
    const place = inside ? { x: box.left + 2, y: y(tick) - 3 } : { x: box.left - 6, y: y(tick) + 4, "text-anchor": "end" };
    add(grid, "text", { ...place, class: inside ? "halo" : null }).text(format(tick));
  }
}

/** Move labels' `y` apart, keeping their order and staying within the box. */
export function spread(labels, box, gap = 14) {
  const sorted = d3.sort(labels, (label) => label.y);
  let limit = box.top - gap;
  for (const label of sorted) limit = label.y = Math.max(label.y, limit + gap);
  limit = box.bottom + gap;
  for (const label of sorted.reverse()) limit = label.y = Math.min(label.y, limit - gap);
  return labels;
}

const SHARP = 0.02; // of a curve's height, from one period to the next
const STEP_RATIO = 4; // to the moves on either side

/**
 * The points at which to draw `curves`, as {at, period}: about `limit` of them, and both sides of every sharp move.
 * A step is drawn upright, between its two periods, so that the earlier one does not seem to foresee it.
 */
export function outline(curves, limit) {
  const [{ length }] = curves;
  const [kept, steps] = [new Set(thinned(length, limit)), new Set()];
  for (const curve of curves) {
    const [least, move] = [SHARP * d3.max(curve), (period) => Math.abs(curve[period] - curve[period - 1])];
    for (let period = 1; period < length; period++) {
      if (!(move(period) > least)) continue;
      kept.add(period - 1).add(period);
      if (move(period) > STEP_RATIO * Math.max(move(period - 1), move(period + 1))) steps.add(period);
    }
  }
  const riser = (period) => (steps.has(period) ? [{ at: period - 0.5, period: period - 1 }, { at: period - 0.5, period }] : []);
  return d3.sort(kept).flatMap((period) => [...riser(period), { at: period, period }]);
}

/** At most `limit` indices, evenly spread, with the first and the last. */
export function thinned(length, limit) {
  const count = Math.min(length, Math.max(Math.floor(limit), 2));
  return d3.range(count).map((index) => Math.round((index * (length - 1)) / Math.max(count - 1, 1)));
}
