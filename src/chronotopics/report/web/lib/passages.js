// Passages with their sources.
import { h } from "./dom.js";
import { percent } from "./format.js";
import { link } from "./router.js";

const MARKED_WORDS = 40;
const WORD = /([\p{L}\p{M}\p{N}]+)/u;

/** The text, with the words that lead its topic at its time marked. */
export function markedText(model, passage) {
  const leading = model.topWords(passage.topic, passage.period, 1, MARKED_WORDS);
  const words = new Set(leading.map(({ word }) => word));
  return passage.text.split(WORD).map((piece) => (words.has(piece.toLowerCase()) ? h("mark", {}, piece) : piece));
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
    h("blockquote", { dir: "auto" }, marked ? markedText(model, passage) : passage.text),
    h(
      "p",
      { class: "source" },
      link({ view: "document", document: passage.id }, {}, sourceOf(passage)),
      ` · ${percent(passage.share)} this topic`,
    ),
  );
}

/** The most typical passage of each of a few stretches, from early to late. */
export function passagesAcrossTime(model, topic, count) {
  const all = (model.passagesByTopic.get(topic) ?? []).filter(({ period }) => !model.isDormant(topic, period));
  const inOrder = d3.sort(all, (passage) => passage.period);
  const stretches = d3.groups(inOrder, (_, index) => Math.floor((index * count) / inOrder.length));
  return stretches.map(([, passages]) => d3.greatest(passages, (passage) => passage.typicality));
}

export function passagesNear(model, topic, period, count) {
  const all = model.passagesByTopic.get(topic) ?? [];
  return d3.sort(all, (passage) => Math.abs(passage.period - period), (passage) => -passage.typicality).slice(0, count);
}
