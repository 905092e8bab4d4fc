// The second level: a search among all the subtopics, one of them in full, and the part of a topic's view that leads here.
import { valueGrid } from "../charts/axes.js";
import { curveFigure } from "../charts/curve.js";
import { drawKey, drawStream } from "../charts/stream.js";
import { wordChoiceFigure } from "../charts/word-counts.js";
import { button, choice, field, toolbar, topicOptions } from "../lib/controls.js";
import { fill, h, heading, listed, notice, section } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, percent, points, share, tickPercent } from "../lib/format.js";
import { excerptCards } from "../lib/passages.js";
import { go, link } from "../lib/router.js";
import { folded } from "../lib/search.js";
import { byPeak, findSubtopics, rises, subtopicAddress, subtopicCurve, subtopicLink, subtopicsOf } from "../lib/subtopics.js";
import { table } from "../lib/table.js";

const NAMED_IN_OVERVIEW = 8;

const wordsOf = (row) => row.words.split(" ");
const linkWithMatch = (row) => [subtopicLink(row), row.match && row.match !== row.label && `, with “${row.match}”`];
const linkWithPeak = (model, row) => [linkWithMatch(row), !model.isStatic && ` (${row.peak})`];

const noneFound = (query) =>
  h("p", { class: "subtopics" }, `No subtopic has “${query}” in its name or its leading words. `, link({ view: "word", word: query }, {}, "Look for it in the text."));

/** A line with the largest subtopics of a topic, in the order of their peaks. */
export function subtopicsLine(model, topic) {
  const own = model.subtopics ? d3.sort(subtopicsOf(model, topic), (row) => -row.share) : [];
  const rest = own.length > NAMED_IN_OVERVIEW && [" · ", link({ view: "topic", topic }, {}, `${own.length - NAMED_IN_OVERVIEW} more`)];
  const named = byPeak(model, own.slice(0, NAMED_IN_OVERVIEW)).map((row) => linkWithPeak(model, row));
  return own.length > 1 && h("p", { class: "subtopics" }, h("span", {}, "Subtopics"), listed(named), rest);
}

/** A line with the subtopics that a search finds. */
export function foundLine(model, query) {
  const found = findSubtopics(model, query).slice(0, NAMED_IN_OVERVIEW);
  return found.length > 0 && h("p", { class: "subtopics" }, h("span", {}, "Subtopics"), listed(found.map((row) => linkWithPeak(model, row))));
}

/** A search that answers as the reader types. */
export function subtopicSearch(model) {
  const found = h("div", { "aria-live": "polite" });
  const input = h("input", {
    type: "search", autocapitalize: "none", placeholder: "A word or phrase",
    oninput: () => fill(found, input.value.trim() && (foundLine(model, input.value) || noneFound(input.value))),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && go({ view: "subtopics", find: input.value }),
  });
  return model.subtopics && h("div", { class: "toolbar finder", role: "search" }, field(`Search the ${count(model.subtopics.rows.length, "subtopic")}`, input), found);
}

function listTable(model, rows, name, title) {
  return table({
    name, title,
    columns: [
      { key: "link", title: "Subtopic" },
      { key: "share", title: "Share", format: share },
      ...(model.isStatic ? [] : [{ key: "peak", title: "Peak", format: String }]),
      { key: "listed", title: "Words" },
      ...(rows.some((row) => row.topic !== rows[0].topic) ? [{ key: "parent", title: "Topic" }] : []),
    ],
    rows: rows.map((row) => ({ ...row, link: linkWithMatch(row), listed: wordsOf(row).join(", "), parent: link({ view: "topic", topic: row.topic }, {}, model.titleOf(row.topic)) })),
    saved: rows,
  });
}

function streamFigure(model, topic, own) {
  const layers = own.map((row) => ({ title: row.label, link: subtopicAddress(row), values: subtopicCurve(model, row.subtopic).smooth }));
  return figure({
    name: `subtopics-topic-${topic}`,
    title: "The same curve, by subtopic",
    subject: () => model.titleOf(topic),
    caption: "The bands add up to the topic’s smoothed share, and the key lists them from the top. Click one to open its subtopic, with passages.",
    rows: () => own.flatMap(({ subtopic, label }, index) => model.time.labels.map((period, at) => ({ subtopic, label, period, smooth: layers[index].values[at] }))),
    draw(svg, width) {
      const describe = ({ values }, period) => `${percent(values[period] / model.smooth(topic)[period])} of the topic`;
      const [box, upwards] = [{ left: 0, right: width, top: 12, bottom: 260 }, layers.toReversed()];
      const { y } = drawStream(svg, model, box, upwards, { describe });
      valueGrid(svg, y, box, y.ticks(4).slice(1), tickPercent, true);
      return drawKey(svg, width, box.bottom + 28, upwards);
    },
  });
}

function risesTable(model, topic) {
  const [found, curve, { labels }] = [rises(model, topic), model.smooth(topic), model.time];
  return found.length > 0 && table({
    name: `rises-topic-${topic}`,
    title: "What made each rise",
    caption: "The large climbs of the smoothed curve, and the subtopics that gained most in each, in percentage points. They are read off the curves, and not tested.",
    columns: [{ key: "span", title: "Rise" }, { key: "size", title: "Share", format: String }, { key: "parts", title: "Made by" }],
    rows: found.map(({ start, stop, parts }) => ({
      span: model.spanOf(start, stop + 1),
      size: `${percent(curve[start])} to ${percent(curve[stop])}`,
      parts: listed(parts.map((part) => [subtopicLink(part), ` ${points(part.gain)}`])),
    })),
    saved: found.flatMap(({ start, stop, parts }) => parts.map(({ subtopic, label, gain }) =>
      ({ topic, from: labels[start], to: labels[stop], rise: curve[stop] - curve[start], subtopic, label, gain }))),
  });
}

export function subtopicsSection(model, topic) {
  const own = model.subtopics ? byPeak(model, subtopicsOf(model, topic)) : [];
  if (own.length < 2) return null;
  const list = listTable(model, own, `subtopic-list-topic-${topic}`, "Its subtopics");
  return model.isStatic ? list : [streamFigure(model, topic, own), risesTable(model, topic), h("details", {}, h("summary", {}, `List its ${own.length} subtopics`), list)];
}

export function subtopicFigure(model, { subtopic, label }, mark) {
  return curveFigure(model, subtopicCurve(model, subtopic), {
    name: `prevalence-subtopic-${subtopic}`,
    title: `Share of the text: ${label}`,
    caption: `Each dot is its share of one ${model.time.unit}’s tokens${model.background ? " outside the background" : ""}. Where it has little text, the curve follows its topic’s.`,
    mark,
  });
}

function one(model, row) {
  const { subtopic, topic, born, peak, died } = row;
  const life = model.isStatic ? [] : [born && `is born in ${born}`, `is at its highest in ${peak}`, died && `dies in ${died}`].filter(Boolean);
  const phrases = row.phrases ? row.phrases.split("; ") : [];
  const terms = [...new Set([...phrases, ...wordsOf(row)].map(folded))];
  const passages = model.tables.subtopic_passages?.filter((each) => each.subtopic === subtopic);
  const siblings = byPeak(model, subtopicsOf(model, topic)).map((each) => [each.subtopic, each.label]);
  return [
    heading(`Subtopic ${subtopic}`, row.label, [
      `${share(row.share)} of ${model.textName}, within topic `, link({ view: "topic", topic }, {}, model.titleOf(topic)), ".",
      life.length > 0 && ` It ${new Intl.ListFormat("en-GB").format(life)}.`,
    ]),
    siblings.length > 1 && toolbar(
      choice("Subtopics of this topic", siblings, subtopic, (next) => go(subtopicAddress({ subtopic: next, topic }))),
      choice("Mark it to belong in", topicOptions(model), model.marks.homeOf(row), (home) => model.marks.move(row, home)),
      button("Export edits", () => model.marks.save()),
    ),
    h("p", { class: "subtopics" }, h("span", {}, "Its words"), listed(terms.map((word) => link({ view: "word", word }, {}, word)))),
    !model.isStatic && [subtopicFigure(model, row), wordChoiceFigure(model, terms)],
    passages && section(
      "Typical passages",
      ["Its words are marked. To read more: ", h("code", {}, `chronotopics documents MODEL INPUT --subtopic ${subtopic}`)],
      passages.length ? excerptCards(model, passages, terms) : notice("The page keeps no passage of this subtopic."),
    ),
  ];
}

function all(model, state) {
  const results = h("div", { "aria-live": "polite" });
  function show(query) {
    const found = query.trim() ? findSubtopics(model, query) : d3.sort(byPeak(model, model.subtopics.rows), (row) => row.topic);
    fill(results, found.length ? listTable(model, found, "subtopics", count(found.length, "subtopic")) : noneFound(query));
  }
  const input = h("input", {
    type: "search", value: state.get("find") ?? "", autocapitalize: "none",
    oninput() {
      state.set({ find: input.value || null });
      show(input.value);
    },
  });
  show(input.value);
  return [
    heading("Subtopics", "Find a subject", "Each topic divides into narrower subtopics, whose shares add up to its own."),
    h("div", { class: "toolbar", role: "search" }, field("Find a subtopic", input)),
    results,
  ];
}

export default {
  id: "subtopics",
  title: "Subtopics",
  available: (model) => Boolean(model.subtopics),
  render(model, state) {
    const subtopic = state.among("subtopic", d3.range(model.subtopics.rows.length));
    return subtopic === undefined ? all(model, state) : one(model, model.subtopics.rows[subtopic]);
  },
};
