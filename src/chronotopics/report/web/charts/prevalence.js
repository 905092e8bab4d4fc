// A topic's share of the text over time: raw points under the smooth curve.
import { bandKey, shareBand } from "../lib/certainty.js";
import { shorten } from "../lib/format.js";
import { runs } from "../lib/model.js";
import { goToPassages } from "../lib/passages.js";
import { address } from "../lib/router.js";
import { add, periodScale } from "./axes.js";
import { ceilingOf, drawCurve } from "./curve.js";

export function topicCurve(model, topic) {
  return { smooth: model.smooth(topic), raw: model.raw(topic), band: shareBand(model, topic), isDormant: (period) => model.isDormant(topic, period) };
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

/** Returns the scales. `onpick(period)` is called on a click, and by default opens that period's passages. */
export function drawPrevalence(parent, model, topic, box, { ceiling, onpick = (period) => goToPassages(model, topic, period) } = {}) {
  for (const mark of [shadeDormant, markLife, markOtherSubjects]) mark(parent, model, topic, periodScale(model, box), box);
  return drawCurve(parent, model, topicCurve(model, topic), box, { ceiling, onpick });
}

/** A linked panel for each topic. Returns the height. */
export function drawSmallMultiples(svg, width, model, topics, sameScale) {
  const [gap, rowHeight] = [width < 500 ? 16 : 28, 148];
  const nColumns = Math.max(Math.min(Math.floor(width / 215), topics.length), Math.min(topics.length, 2));
  const panelWidth = (width - gap * (nColumns - 1)) / nColumns;
  const shared = sameScale ? d3.max(topics, (topic) => ceilingOf(topicCurve(model, topic))) : undefined;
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
