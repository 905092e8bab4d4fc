// Stacked bands over time, each labelled where it is thickest within its topic's life.
import { shorten, textWidth } from "../lib/format.js";
import { goToPassages } from "../lib/passages.js";
import { address, onClick } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, areaColour, outline, periodAt, periodScale, timeAxis } from "./axes.js";

const LABEL_SIZES = [15, 13, 11];
const NEAR_PEAK = 0.5;

/** The level stretch of a band with the most room for a label of this width, and its middle where `allows` says. */
function roomiest(band, width, allows) {
  let best = { room: 0 };
  for (let start = 0, stop = 0; start < band.length; start++) {
    while (stop < band.length && band[stop].x < band[start].x + width) stop++;
    if (stop === band.length) break;
    const stretch = band.slice(start, stop + 1);
    if (!allows(band[(start + stop) >> 1]) || !stretch.every((point) => point.isAlive)) continue;
    const [floor, roof] = [d3.min(stretch, (point) => point.floor), d3.max(stretch, (point) => point.roof)];
    if (floor - roof > best.room) best = { room: floor - roof, x: (band[start].x + band[stop].x) / 2, y: (floor + roof) / 2 };
  }
  return best;
}

/** Write the longest text that fits near the band's peak: elsewhere there may be more room, but it would mislead. */
function label(parent, band, texts, topic) {
  const thickness = (point) => point.floor - point.roof;
  const thickest = d3.max(band.filter((point) => point.isAlive), thickness);
  if (!(thickest >= LABEL_SIZES.at(-1))) return false;
  for (const [{ text, since = 0 }, size] of d3.cross(texts, LABEL_SIZES)) {
    const place = roomiest(band, textWidth(text, size) + 8, (point) => point.period >= since && thickness(point) >= NEAR_PEAK * thickest);
    if (place.room < size * (size > LABEL_SIZES.at(-1) ? 1.7 : 0.95)) continue;
    const at = { x: place.x, y: place.y + 0.35 * size, "text-anchor": "middle", "data-topic": topic };
    add(parent, "text", { class: "band-label", ...at }).style("font-size", `${size}px`).text(text);
    return true;
  }
  return false;
}

/** A name and its shorter forms, each with the period by which all of its words are in use. */
function formsOf(model, topic, name) {
  const words = name.split(", ");
  return words.map((_, dropped) => words.slice(0, words.length - dropped))
    .map((some) => ({ text: `${topic} · ${some.join(", ")}`, since: d3.max(some, (word) => model.firstUse(model.wordIds.get(word))) }));
}

/** One label for the topic's own subject, and one for each era about another; each in the words of its time. */
function labelTopic(parent, model, band, topic) {
  const within = (eras) => band.map((point) => ({
    ...point,
    isAlive: !model.isDormant(topic, point.period) && eras.some(({ start, stop }) => point.period >= start && point.period < stop),
  }));
  const { wordings, label: name } = model.topics[topic];
  const eras = wordings.length ? d3.sort(wordings, (era) => !era.isMain) : [{ start: 0, stop: model.nPeriods, name }];
  const [own, given] = [eras.filter((era) => !era.isOtherSubject), model.names.given(topic)];
  const isNamed = given
    ? label(parent, within(own), formsOf(model, topic, given).map(({ text }) => ({ text })), topic)
    : own.some((era) => label(parent, within([era]), formsOf(model, topic, era.name), topic));
  if (!isNamed) label(parent, within(own), [{ text: String(topic) }], topic);
  for (const era of eras.filter((each) => each.isOtherSubject)) label(parent, within([era]), formsOf(model, topic, era.name), topic);
}

/** A key to linked `layers`, from the top band down, for bands too thin to be labelled. Returns the height at its foot. */
export function drawKey(svg, width, top, layers) {
  let [x, y] = [0, top];
  layers.map((layer, index) => ({ ...layer, colour: areaColour(index, layers.length) })).reverse().forEach(({ title, link, colour }) => {
    const text = shorten(title, width - 16);
    const length = textWidth(text) + 28;
    if (x && x + length > width + 12) [x, y] = [0, y + 20];
    const item = add(svg, "a", { href: address(link) });
    add(item, "rect", { x, y, width: 12, height: 12, fill: colour });
    add(item, "text", { class: "word", x: x + 16, y: y + 11 }).style("font-size", "12px").text(text);
    x += length;
  });
  return y + 18;
}

/**
 * `layers` are {topic, values}, from the bottom up; one with no topic needs a `title`, and may have a `link`.
 * `describe(layer, period)` is the tooltip. Returns the value scale,
 * and the height at which each band ends.
 */
export function drawStream(svg, model, box, layers, { centred = false, describe }) {
  const x = periodScale(model, box);
  const places = outline(layers.map(({ values }) => values), (box.right - box.left) / 3);
  const stack = d3.stack().keys(layers).value(({ period }, layer) => layer.values[period]);
  const bands = stack.offset(centred ? d3.stackOffsetSilhouette : d3.stackOffsetNone)(places);
  const y = d3.scaleLinear([d3.min(bands[0], (pair) => pair[0]), d3.max(bands.at(-1), (pair) => pair[1])], [box.bottom, box.top]);
  const area = d3.area((pair) => x(pair.data.at), (pair) => y(pair[0]), (pair) => y(pair[1])).digits(1);
  const xs = d3.range(box.left, box.right, 4);
  const group = add(svg, "g", { class: "stream" });
  const labels = add(svg, "g");
  bands.forEach((band, index) => {
    const { topic, title = model.titleOf(topic), colour = areaColour(index, layers.length), link = topic >= 0 && { view: "topic", topic } } = band.key;
    const holder = link ? add(group, "a", { href: address(link), "aria-label": title }) : group;
    add(holder, "path", { class: "band", d: area(band), fill: colour, "stroke-width": layers.length > 40 ? 0.3 : 0.8 })
      .on("pointermove", (event) => {
        const period = periodAt(x, event, svg.node());
        showTooltip(event, title, `${model.time.labels[period]}: ${describe(band.key, period)}`);
      })
      .on("pointerleave", hideTooltip)
      .on("click", topic === undefined ? null : onClick((event) => goToPassages(model, topic, periodAt(x, event, svg.node()))));
    const edges = [0, 1].map((side) => d3.scaleLinear(places.map(({ at }) => x(at)), band.map((pair) => pair[side])).clamp(true));
    const points = xs.map((at) => ({ x: at, period: Math.max(Math.round(x.invert(at)), 0), floor: y(edges[0](at)), roof: y(edges[1](at)) }));
    if (topic === undefined) label(labels, points.map((point) => ({ ...point, isAlive: true })), [{ text: title }]);
    else labelTopic(labels, model, points, topic);
  });
  timeAxis(svg, model, x, box);
  return { y, ends: bands.map((band) => y(d3.mean(band.at(-1)))) };
}
