// Passages with their sources.
import { button } from "./controls.js";
import { h } from "./dom.js";
import { percent, sourceName } from "./format.js";
import { go, link } from "./router.js";
import { patternOf } from "./search.js";

const MARKED_WORDS = 40;
const BEFORE_MATCH = 100; // characters
const LONG_EXCERPT = 600;

/** A file's lines are run together, and its paragraphs kept. */
const reflowed = (text) => text.replace(/\s+/g, (space) => (/\n[^]*\n/.test(space) ? "\n\n" : " "));

export const withMarks = (text, words) => reflowed(text).split(patternOf(words)).map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));

/** The text, with the words that lead its topic at its time marked. */
export function markedText(model, { topic, period, text }) {
  return withMarks(text, model.topWords(topic, period, 1, MARKED_WORDS).map(({ word }) => word));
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
  return paragraphs ? `${sourceName(source)}, ¶${paragraphs}` : sourceName(source);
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

/** When, and by whom if the page may say so, for a row of a table of passages. */
export const bylineOf = (model, row) => [!model.isStatic && row.period, model.bylines.get(String(row.source_id))].filter(Boolean).join(" · ");

/** Rows of a table of passages, from early to late. They have no view of their own, so a long one opens in place. */
export function excerptCards(model, rows, words) {
  const more = () => button("Read all", ({ target }) => target.setAttribute("aria-expanded", target.closest(".passage").classList.toggle("whole")), { "aria-expanded": "false" });
  const card = (row) => h(
    "div",
    { class: row.text.length > LONG_EXCERPT ? "passage excerpt" : "passage whole" },
    h("p", { class: "byline" }, bylineOf(model, row)),
    h("blockquote", { dir: "auto" }, withMarks(row.text, words)),
    h("p", { class: "source" }, sourceName(row.source_id), row.share > 0 && ` · ${percent(row.share)} of the passage`, row.text.length > LONG_EXCERPT && more()),
  );
  return h("div", { class: "passages" }, d3.sort(rows, (row) => model.periodOf(row.period)).map(card));
}

const passagesOf = (model, topic) => model.passagesByTopic.get(topic) ?? [];

/** The most typical passage of each of a few stretches, from early to late; of the topic's waking times, if it has any. */
export function passagesAcrossTime(model, topic, count) {
  const awake = passagesOf(model, topic).filter(({ period }) => !model.isDormant(topic, period));
  const inOrder = d3.sort(awake.length ? awake : passagesOf(model, topic), (passage) => passage.period);
  const stretches = d3.groups(inOrder, (_, index) => Math.floor((index * count) / inOrder.length));
  return stretches.map(([, passages]) => d3.greatest(passages, (passage) => passage.typicality));
}

export function passagesNear(model, topic, period, count) {
  return d3.sort(passagesOf(model, topic), (passage) => Math.abs(passage.period - period), (passage) => -passage.typicality).slice(0, count);
}
