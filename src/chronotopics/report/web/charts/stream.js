// Stacked bands over time, each labelled where it is thickest.
import { textWidth } from "../lib/format.js";
import { address } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, areaColour, periodAt, periodScale, thinned, timeAxis } from "./axes.js";

const LABEL_SIZES = [15, 13, 11];
const NEAR_PEAK = 0.6;

/** The level stretch of a band with the most room for a label of this width. */
function roomiest(band, xs, y, width, allows) {
  let best = { room: 0 };
  for (let start = 0, stop = 0; start < xs.length; start++) {
    while (stop < xs.length && xs[stop] < xs[start] + width) stop++;
    if (stop === xs.length) break;
    if (!allows((start + stop) >> 1)) continue;
    let [floor, roof] = [Infinity, -Infinity];
    for (let index = start; index <= stop; index++) {
      floor = Math.min(floor, y(band[index][0]));
      roof = Math.max(roof, y(band[index][1]));
    }
    if (floor - roof > best.room) best = { room: floor - roof, x: (xs[start] + xs[stop]) / 2, y: (floor + roof) / 2 };
  }
  return best;
}

/** Prefer the longest text that fits near the band's peak, and then any that fits elsewhere. */
function label(parent, band, xs, y, texts) {
  const thickness = band.map(([low, high]) => y(low) - y(high));
  const thickest = d3.max(thickness);
  if (thickest < LABEL_SIZES.at(-1)) return;
  const worded = texts.slice(0, -1);
  for (const [choices, least] of [[worded, NEAR_PEAK * thickest], [texts, 0]]) {
    for (const [text, size] of d3.cross(choices, LABEL_SIZES)) {
      const place = roomiest(band, xs, y, textWidth(text, size) + 8, (index) => thickness[index] >= least);
      if (place.room < size * (size > LABEL_SIZES.at(-1) ? 1.7 : 0.95)) continue;
      const at = { x: place.x, y: place.y + 0.35 * size, "text-anchor": "middle" };
      add(parent, "text", { class: "band-label", ...at }).style("font-size", `${size}px`).text(text);
      return;
    }
  }
}

/**
 * `layers` are {topic, values}, from the bottom up; one with no topic needs a `title`.
 * `describe(layer, period)` is the tooltip. Returns the value scale,
 * and the height at which each band ends.
 */
export function drawStream(svg, model, box, layers, { centred = false, describe }) {
  const x = periodScale(model, box);
  const periods = thinned(model.nPeriods, (box.right - box.left) / 3);
  const stack = d3.stack().keys(layers).value((period, layer) => layer.values[period]);
  const bands = stack.offset(centred ? d3.stackOffsetSilhouette : d3.stackOffsetNone)(periods);
  const y = d3.scaleLinear([d3.min(bands[0], (pair) => pair[0]), d3.max(bands.at(-1), (pair) => pair[1])], [box.bottom, box.top]);
  const area = d3.area((pair) => x(pair.data), (pair) => y(pair[0]), (pair) => y(pair[1])).digits(1);
  const xs = d3.range(box.left, box.right, 4);
  const group = add(svg, "g", { class: "stream" });
  const labels = add(svg, "g");
  bands.forEach((band, index) => {
    const { topic, title = model.titleOf(topic), colour = areaColour(index, layers.length) } = band.key;
    const holder = topic === undefined ? group : add(group, "a", { href: address({ view: "topic", topic }), "aria-label": title });
    add(holder, "path", { class: "band", d: area(band), fill: colour, "stroke-width": layers.length > 40 ? 0.3 : 0.8 })
      .on("pointermove", (event) => {
        const period = periodAt(x, event, svg.node());
        showTooltip(event, title, `${model.time.labels[period]}: ${describe(band.key, period)}`);
      })
      .on("pointerleave", hideTooltip);
    const edges = [0, 1].map((side) => d3.scaleLinear(periods.map(x), band.map((pair) => pair[side])).clamp(true));
    const parts = title.split(", ");
    const shorter = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join(", "));
    label(labels, xs.map((at) => [edges[0](at), edges[1](at)]), xs, y, [...shorter, topic === undefined ? title : String(topic)]);
  });
  timeAxis(svg, model, x, box);
  return { y, ends: bands.map((band) => y(d3.mean(band.at(-1)))) };
}
