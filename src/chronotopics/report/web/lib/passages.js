// Passages with their sources.
import { h } from "./dom.js";
import { percent } from "./format.js";
import { go, link } from "./router.js";
import { WORD } from "./search.js";

const MARKED_WORDS = 40;
const BEFORE_MATCH = 100; // characters

/** The text, with the words that lead its topic at its time marked. */
export function markedText(model, passage) {
  const leading = model.topWords(passage.topic, passage.period, 1, MARKED_WORDS);
  const words = new Set(leading.map(({ word }) => word));
  return passage.text.split(WORD).map((piece) => (words.has(piece.toLowerCase()) ? h("mark", {}, piece) : piece));
}

/** The text from a little before a search's match, which is marked. */
function matchedText({ text, match }) {
  const start = match.index > BEFORE_MATCH ? text.lastIndexOf(" ", match.index - BEFORE_MATCH) + 1 : 0;
  return [start > 0 && "…", text.slice(start, match.index), h("mark", {}, match[0]), text.slice(match.index + match[0].length)];
}

/** Where a click on a topic's curve leads. */
export function goToPassages(model, topic, period) {
  go({ view: "topic", topic, period: model.time.labels[period], ...(model.passages && { show: "passages" }) });
}

export function sourceOf({ source, paragraphs }) {
  return paragraphs ? `${source}, ¶${paragraphs}` : source;
}

export function passageCard(model, passage, { marked = false } = {}) {
  const byline = [passage.time, passage.fields[0]?.[1]].filter(Boolean).join(" · ");
  return h(
    "div",
    { class: "passage" },
    byline && h("p", { class: "byline" }, byline),
    h("blockquote", { dir: "auto" }, passage.match ? matchedText(passage) : marked ? markedText(model, passage) : passage.text),
    h(
      "p",
      { class: "source" },
      link({ view: "document", document: passage.id }, {}, sourceOf(passage)),
      ` · ${percent(passage.share)} ${passage.match ? `topic ${passage.topic}` : "this topic"}`,
    ),
  );
}

const livePassages = (model, topic) => (model.passagesByTopic.get(topic) ?? []).filter(({ period }) => !model.isDormant(topic, period));

/** The most typical passage of each of a few stretches, from early to late. */
export function passagesAcrossTime(model, topic, count) {
  const inOrder = d3.sort(livePassages(model, topic), (passage) => passage.period);
  const stretches = d3.groups(inOrder, (_, index) => Math.floor((index * count) / inOrder.length));
  return stretches.map(([, passages]) => d3.greatest(passages, (passage) => passage.typicality));
}

export function passagesNear(model, topic, period, count) {
  return d3.sort(livePassages(model, topic), (passage) => Math.abs(passage.period - period), (passage) => -passage.typicality).slice(0, count);
}
