// A share of the text over time: each period's own as a dot, under the smooth curve and its band.
import { levelText } from "../lib/certainty.js";
import { figure } from "../lib/figure.js";
import { count, percent, tickPercent } from "../lib/format.js";
import { runs } from "../lib/model.js";
import { onClick } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, outline, periodAt, periodScale, timeAxis, valueGrid } from "./axes.js";

// A curve is {smooth, raw, band}, with a value or NaN for each period. The band, {low, high, level}, may be missing.

/** Room for the curve and for all but the wildest points, which are drawn as arrowheads at the top. */
export function ceilingOf({ smooth, raw, band }) {
  return Math.min(d3.max([1.2 * d3.max(smooth), d3.max(band?.high ?? []), d3.quantile(raw, 0.98)]), 1) || 1;
}

function markEmptyPeriods(parent, model, x, box) {
  const strokes = runs(model.nPeriods, (period) => !model.time.documents[period]).map(
    ([start, stop]) => `M${x(start - 0.5).toFixed(1)},${box.bottom + 2.5}h${Math.max(x(stop) - x(start), 1.5).toFixed(1)}`,
  );
  if (strokes.length) add(parent, "path", { class: "no-documents", d: strokes.join("") });
}

export function drawPoints(parent, raw, x, y) {
  const [dots, arrows] = [new Set(), new Set()];
  raw.forEach((share, period) => {
    if (share > y.domain()[1]) arrows.add(`M${x(period).toFixed(1)},${y.range()[1]}l2.5,4h-5z`);
    else if (Number.isFinite(share)) dots.add(`M${x(period).toFixed(1)},${y(share).toFixed(1)}h0`);
  });
  const size = Math.min(Math.max(1.6 * Math.sqrt(x(1) - x(0)), 1.8), 5);
  add(parent, "path", { class: "raw", d: [...dots].join(""), "stroke-width": size });
  add(parent, "path", { class: "raw-beyond", d: [...arrows].join("") });
}

function describe(model, { smooth, raw, band, isDormant }, period) {
  const nDocs = model.time.documents[period];
  return [
    smooth[period] >= 0 && `Smoothed: ${percent(smooth[period])}${isDormant?.(period) ? " (dormant)" : ""}`,
    band?.low[period] >= 0 && `${levelText(band)} band: ${percent(band.low[period])} to ${percent(band.high[period])}`,
    raw[period] >= 0 ? `Raw: ${percent(raw[period])}, in ${count(nDocs, "document")}` : !nDocs && "No documents",
  ].filter(Boolean);
}

/** Returns the scales. `onpick(period)` is called on a click. */
export function drawCurve(parent, model, curve, box, { ceiling = ceilingOf(curve), onpick } = {}) {
  const { smooth, raw, band } = curve;
  const x = periodScale(model, box);
  const y = d3.scaleLinear([0, ceiling], [box.bottom, box.top]);
  const places = outline([smooth], box.right - box.left);
  const height = (shares) => ({ period }) => y(Math.min(shares[period], ceiling));
  const between = (low, high) => d3.area(({ at }) => x(at), low, high).defined((place) => Number.isFinite(high(place))).digits(1);
  const area = between(y(0), height(smooth));
  add(parent, "path", band ? { class: "interval outlined", d: between(height(band.low), height(band.high))(places) } : { class: "area", d: area(places) });
  drawPoints(parent, raw, x, y);
  valueGrid(parent, y, box, y.ticks(Math.max((box.bottom - box.top) / 45, 2)).slice(1), tickPercent, true);
  add(parent, "path", { class: "smooth", d: area.lineY1().digits(1)(places) });
  timeAxis(parent, model, x, box);
  markEmptyPeriods(parent, model, x, box);
  add(parent, "rect", { class: "screen-only catcher", x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top })
    .style("cursor", onpick ? null : "auto")
    .on("pointermove", (event) => {
      const period = periodAt(x, event, event.target);
      showTooltip(event, model.time.labels[period], ...describe(model, curve, period));
    })
    .on("pointerleave", hideTooltip)
    .on("click", onClick((event) => onpick?.(periodAt(x, event, event.target))));
  return { x, y };
}

/** A figure of one curve. `mark(svg, x, y, box)` draws on top of it, and the rest is as for `figure`. */
export function curveFigure(model, curve, { mark, ceiling, onpick, ...about }) {
  return figure({
    rows: () => model.time.labels.map((period, index) => ({ period, raw: curve.raw[index], smooth: curve.smooth[index] })),
    ...about,
    draw(svg, width) {
      const box = { left: 0, right: width, top: 12, bottom: 190 };
      const { x, y } = drawCurve(svg, model, curve, box, { ceiling, onpick });
      mark?.(svg, x, y, box);
      return box.bottom + 22;
    },
  });
}
