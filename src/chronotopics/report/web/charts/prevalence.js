// A topic's share of the text over time: raw points under the smooth curve.
import { bandKey, shareBand, shareBandText } from "../lib/certainty.js";
import { count, percent, shorten, tickPercent } from "../lib/format.js";
import { runs } from "../lib/model.js";
import { goToPassages } from "../lib/passages.js";
import { address, onClick } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, outline, periodAt, periodScale, timeAxis, valueGrid } from "./axes.js";

/** Room for the curve and for all but the wildest points, which are drawn as arrowheads at the top. */
export function ceilingOf(model, topic) {
  const band = d3.max(shareBand(model, topic)?.high ?? [0]);
  return Math.min(Math.max(1.2 * d3.max(model.smooth(topic)), band, d3.quantile(model.raw(topic), 0.98)), 1);
}

export function shadeDormant(parent, model, topic, x, box) {
  for (const [start, stop] of runs(model.nPeriods, (period) => model.isDormant(topic, period))) {
    const [left, width] = [x(start - 0.5), x(stop) - x(start)];
    add(parent, "rect", { class: "dormant", x: left, width, y: box.top, height: box.bottom - box.top });
    if (width > 60) {
      const at = { x: left + width / 2, y: (box.top + box.bottom) / 2, "text-anchor": "middle" };
      add(parent, "text", { class: "aside", ...at }).text("dormant");
    }
  }
}

function markEmptyPeriods(parent, model, x, box) {
  const strokes = runs(model.nPeriods, (period) => !model.time.documents[period]).map(
    ([start, stop]) => `M${x(start - 0.5).toFixed(1)},${box.bottom + 2.5}h${Math.max(x(stop) - x(start), 1.5).toFixed(1)}`,
  );
  if (strokes.length) add(parent, "path", { class: "no-documents", d: strokes.join("") });
}

function markOtherSubjects(parent, model, topic, x, box) {
  for (const { start, stop } of model.topics[topic].wordings.filter((era) => era.isOtherSubject)) {
    const [left, width] = [x(start - 0.5), x(stop) - x(start)];
    add(parent, "path", { class: "other-subject", d: `M${left},${box.top - 3}h${width}` });
    if (width > 130) add(parent, "text", { class: "aside halo", x: left + width / 2, y: box.top + 10, "text-anchor": "middle" }).text("another subject");
  }
}

/** A bracket over the dates that a birth or a death may have. */
function markLife(parent, model, topic, x, box) {
  const { life } = model.topics[topic];
  for (const end of ["born", "died"].filter((each) => life[each])) {
    const [first, last] = ["earliest", "latest"].map((side) => model.periodOf(life[`${end}_${side}`]));
    add(parent, "path", { class: "life", d: `M${x(first - 0.5)},${box.top + 5}v-5H${x(last + 0.5)}v5` });
  }
}

export function drawPoints(parent, raw, x, y) {
  const [dots, arrows] = [new Set(), new Set()];
  raw.forEach((share, period) => {
    if (share > y.domain()[1]) arrows.add(`M${x(period).toFixed(1)},${y.range()[1]}l2.5,4h-5z`);
    else if (share >= 0) dots.add(`M${x(period).toFixed(1)},${y(share).toFixed(1)}h0`);
  });
  const size = Math.min(Math.max(1.6 * Math.sqrt(x(1) - x(0)), 1.8), 5);
  add(parent, "path", { class: "raw", d: [...dots].join(""), "stroke-width": size });
  add(parent, "path", { class: "raw-beyond", d: [...arrows].join("") });
}

/** Returns the scales. `onpick(period)` is called on a click, and by default opens that period's passages. */
export function drawPrevalence(parent, model, topic, box, options = {}) {
  const { ceiling = ceilingOf(model, topic), onpick = (period) => goToPassages(model, topic, period) } = options;
  const [smooth, raw] = [model.smooth(topic), model.raw(topic)];
  const x = periodScale(model, box);
  const y = d3.scaleLinear([0, ceiling], [box.bottom, box.top]);
  const places = outline([smooth], box.right - box.left);
  const height = (shares) => ({ period }) => y(Math.min(shares[period], ceiling));
  const between = (low, high) => d3.area(({ at }) => x(at), low, high).digits(1);
  const area = between(y(0), height(smooth));
  shadeDormant(parent, model, topic, x, box);
  const band = shareBand(model, topic);
  add(parent, "path", band ? { class: "interval outlined", d: between(height(band.low), height(band.high))(places) } : { class: "area", d: area(places) });
  drawPoints(parent, raw, x, y);
  valueGrid(parent, y, box, y.ticks(Math.max((box.bottom - box.top) / 45, 2)).slice(1), tickPercent, true);
  add(parent, "path", { class: "smooth", d: area.lineY1().digits(1)(places) });
  timeAxis(parent, model, x, box);
  markEmptyPeriods(parent, model, x, box);
  markLife(parent, model, topic, x, box);
  markOtherSubjects(parent, model, topic, x, box);
  add(parent, "rect", { class: "screen-only catcher", x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top })
    .on("pointermove", (event) => {
      const period = periodAt(x, event, event.target);
      const nDocs = model.time.documents[period];
      showTooltip(
        event,
        model.time.labels[period],
        `Smoothed: ${percent(smooth[period])}${model.isDormant(topic, period) ? " (dormant)" : ""}`,
        ...(band ? [shareBandText(model, topic, period)] : []),
        raw[period] >= 0 ? `Raw: ${percent(raw[period])}, in ${count(nDocs, "document")}` : "No documents",
      );
    })
    .on("pointerleave", hideTooltip)
    .on("click", onClick((event) => onpick(periodAt(x, event, event.target))));
  return { x, y };
}

/** A linked panel for each topic. Returns the height. */
export function drawSmallMultiples(svg, width, model, topics, sameScale) {
  const [gap, rowHeight] = [width < 500 ? 16 : 28, 148];
  const nColumns = Math.max(Math.min(Math.floor(width / 215), topics.length), Math.min(topics.length, 2));
  const panelWidth = (width - gap * (nColumns - 1)) / nColumns;
  const shared = sameScale ? d3.max(topics, (topic) => ceilingOf(model, topic)) : undefined;
  topics.forEach((topic, index) => {
    const [left, top] = [(index % nColumns) * (panelWidth + gap), Math.floor(index / nColumns) * rowHeight];
    const panel = add(svg, "a", { class: "panel", href: address({ view: "topic", topic }), "aria-label": model.titleOf(topic) });
    add(panel, "text", { class: "label", x: left, y: top + 14 }).text(shorten(model.titleOf(topic), panelWidth));
    drawPrevalence(panel, model, topic, { left, right: left + panelWidth, top: top + 28, bottom: top + rowHeight - 38 }, { ceiling: shared });
  });
  return Math.ceil(topics.length / nColumns) * rowHeight - 14;
}

export function prevalenceRows(model, topics) {
  return topics.flatMap((topic) =>
    model.time.labels.map((period, index) => ({
      topic,
      name: model.names.of(topic),
      period,
      n_docs: model.time.documents[index],
      raw: model.raw(topic)[index],
      smooth: model.smooth(topic)[index],
      ...(model.certainty.shareBands && { low: shareBand(model, topic).low[index], high: shareBand(model, topic).high[index] }),
      dormant: model.isDormant(topic, index),
    })),
  );
}

export function prevalenceKey(model) {
  const { unit, documents } = model.time;
  return [
    `Each dot is the topic’s share of one ${unit}’s tokens${model.background ? " outside the background" : ""}, so long documents count for more than short ones. ` +
      "The curve is the smoothed share, which steps where the text does; arrowheads are dots above the scale. In grey stretches the topic is dormant: it is faint, not absent.",
    model.topics.some(({ life }) => life.born ?? life.died) && "A bracket at the top spans the dates that a birth or death may have.",
    bandKey(model),
    model.topics.some(({ wordings }) => wordings.some((era) => era.isOtherSubject)) && "Under a dashed line the topic is about another subject.",
    documents.includes(0) && `Orange marks on the axis are ${unit}s with no documents.`,
    model.passages && `Click a curve for the passages of that ${unit}.`,
  ].filter(Boolean).join(" ");
}
