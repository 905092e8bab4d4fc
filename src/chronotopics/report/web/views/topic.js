// One topic: its share, its words at any time, how they changed, and its passages.
import { add, thinned } from "../charts/axes.js";
import { drawBars, drawMessage, ROW_HEIGHT } from "../charts/bars.js";
import { drawPrevalence, prevalenceKey, prevalenceRows } from "../charts/prevalence.js";
import { drawRanks } from "../charts/ranks.js";
import { wordBandsFigure } from "../charts/word-bands.js";
import { wordChoiceFigure } from "../charts/word-counts.js";
import { shareBandText, verdicts, unitName } from "../lib/certainty.js";
import { button, choice, markChoice, nameField, slider, toolbar, topicOptions } from "../lib/controls.js";
import { fill, h, heading, notice, section } from "../lib/dom.js";
import { eraNames, subjectNotice } from "../lib/eras.js";
import { figure, redraw } from "../lib/figure.js";
import { capitalise, count, percent, probability, sourceName } from "../lib/format.js";
import { passageCard, passagesNear } from "../lib/passages.js";
import { go, link } from "../lib/router.js";
import { table } from "../lib/table.js";
import { subtopicsSection } from "./subtopics.js";

const RANK_DEPTH = 10;
const RANK_COLUMN_WIDTH = 135;
const CHANGED_WORDS = 7;

const wordLink = (word) => ({ view: "word", word });
const relevanceText = ({ relevance }) => (relevance < 1 ? `relevance ${relevance}` : "");

/** With no words, a CSV still has a row, which says for when and why. */
const orBlank = (words) => (words.length ? words : [{}]);

// In these functions `now` is {topic, period, since, relevance}, which the controls change in place.

function shareFigure(model, now, onpick) {
  let moveCursor;
  const element = figure({
    name: `prevalence-topic-${now.topic}`,
    title: "Share of the text",
    subject: () => model.titleOf(now.topic),
    caption: prevalenceKey(model),
    rows: () => prevalenceRows(model, [now.topic]),
    draw(svg, width) {
      const box = { left: 0, right: width, top: 12, bottom: 160 };
      const { x } = drawPrevalence(svg, model, now.topic, box, { onpick });
      const cursor = add(svg, "path", { class: "cursor screen-only" });
      moveCursor = () => cursor.attr("d", `M${x(now.period)},${box.top}V${box.bottom}`);
      moveCursor();
      return 182;
    },
  });
  element.querySelector("svg").after(eraNames(model, now.topic) || "");
  return Object.assign(element, { moveCursor: () => moveCursor?.() });
}

function wordsFigure(model, now) {
  const words = () => model.topWords(now.topic, now.period, now.relevance);
  return figure({
    name: `words-topic-${now.topic}`,
    title: model.isStatic ? "Top words" : "Top words at this time",
    subject: () => model.titleOf(now.topic),
    detail: () => [!model.isStatic && model.time.labels[now.period], relevanceText(now)].filter(Boolean).join(", "),
    caption: "A bar is the word’s probability in the topic, and a tick its frequency in the whole corpus. Lower relevance favours words that are rare elsewhere.",
    rows: () => orBlank(words()).map(({ word, probability: value, frequency }, rank) => ({
      topic: now.topic, period: model.time.labels[now.period], relevance: now.relevance,
      rank: word && rank + 1, word, probability: value, frequency, dormant: model.isDormant(now.topic, now.period),
    })),
    draw(svg, width) {
      const colour = model.isDormant(now.topic, now.period) ? "#c9c6bc" : null;
      const bars = words().map((each) =>
        ({ label: each.word, value: each.probability, reference: each.frequency, text: probability(each.probability), colour, link: wordLink(each.word) }));
      return drawBars(svg, width, bars, { labelWidth: 116 });
    },
  });
}

const inOrder = ({ period, since }) => d3.sort([period, since]);

function changes(model, now) {
  const [{ topic }, [since, period]] = [now, inOrder(now)];
  if (model.isDormant(topic, period) || model.isDormant(topic, since)) return [];
  const [before, after] = [model.reader(since), model.reader(period)];
  const all = Array.from(model.leading(topic).values(), ({ id, word, path }) =>
    ({ word, before: model.firstUse(id) > since ? 0 : before(path), after: model.firstUse(id) > period ? 0 : after(path) }));
  const sorted = d3.sort(all, (each) => each.before - each.after);
  return [
    ...sorted.filter((each) => each.after > each.before).slice(0, CHANGED_WORDS),
    ...sorted.filter((each) => each.after < each.before).slice(-CHANGED_WORDS),
  ];
}

function changesFigure(model, now, controls) {
  const { labels } = model.time;
  const ends = () => inOrder(now).map((period) => labels[period]);
  return figure({
    name: `changes-topic-${now.topic}`,
    title: "Rose and fell most",
    subject: () => model.titleOf(now.topic),
    detail: () => ends().join(" to "),
    controls,
    caption: "The change in probability from the earlier of the two times to the later, in percentage points, among words that lead the topic at some time.",
    rows: () => orBlank(changes(model, now)).map(({ word, before, after }) => ({
      topic: now.topic, word, from: ends()[0], to: ends()[1], before, after, change: after - before,
      dormant: model.isDormant(now.topic, now.since) || model.isDormant(now.topic, now.period),
    })),
    draw(svg, width) {
      const bars = changes(model, now).map(({ word, before, after }) => ({
        label: word,
        value: Math.abs(after - before),
        text: d3.format("+.2f")(100 * (after - before)),
        colour: after > before ? null : "#e5a263",
        link: wordLink(word),
      }));
      const height = model.words.listed * ROW_HEIGHT;
      if (bars.length) return Math.max(drawBars(svg, width, bars, { labelWidth: 116 }), height);
      const asleep = [now.period, now.since].find((period) => model.isDormant(now.topic, period));
      return drawMessage(svg, width, height, asleep === undefined ? `No change from ${ends().join(" to ")}.` : `Dormant in ${labels[asleep]}.`);
    },
  });
}

function ranksFigure(model, now) {
  let columns;
  return figure({
    name: `ranks-topic-${now.topic}`,
    title: "How the words’ ranks changed",
    subject: () => model.titleOf(now.topic),
    detail: () => relevanceText(now),
    caption: "The ten best words at times across the topic’s life, by the chosen relevance. Point at a word to follow it.",
    rows: () => columns.flatMap(({ label, words }) =>
      orBlank(words).map(({ word, probability: value }, rank) => ({ topic: now.topic, period: label, rank: word && rank + 1, word, probability: value, dormant: !word }))),
    draw(svg, width) {
      const [first = 0, last = model.nPeriods - 1] = d3.extent(model.awakePeriods(now.topic));
      columns = thinned(last - first + 1, Math.max(width / RANK_COLUMN_WIDTH, 3)).map((step) => ({
        label: model.time.labels[first + step],
        words: model.isDormant(now.topic, first + step) ? [] : model.topWords(now.topic, first + step, now.relevance, RANK_DEPTH),
      }));
      return drawRanks(svg, width, columns, RANK_DEPTH);
    },
  });
}

function wordingTable(model, topic) {
  const own = (model.tables.wording ?? []).filter((row) => row.topic === topic);
  const marked = (row) => (row.p_adjusted !== null && row.p_adjusted <= 0.05 ? `${row.word}*` : row.word);
  return own.length > 0 && table({
    name: `wording-topic-${topic}`,
    title: "Who says it how",
    caption: "Words that a group uses more than the others do within this topic, net of time. A star marks a corrected p of 0.05 or less.",
    columns: [{ key: "group", title: "Group" }, { key: "words", title: "Words" }, { key: "unit", title: "Clustered by" }],
    rows: d3.groups(own, (row) => `${row.column}: ${row.group}`).map(([group, rows]) => ({ group, words: rows.map(marked).join(", "), unit: unitName(rows[0].cluster) })),
    saved: own,
  });
}

function header(model, topic) {
  const { share } = model.topics[topic];
  const peak = model.isStatic ? "" : `, and at its highest in ${model.time.labels[model.peak(topic)]}`;
  const top = heading(`Topic ${topic}`, model.names.of(topic), `${percent(share)} of ${model.textName}${peak}.`);
  top.append(verdicts(model, topic) || "");
  const picker = choice("Topic", topicOptions(model), topic, (next) => go({ view: "topic", topic: next }));
  const name = nameField(model, topic, "Your name for it", () => {
    top.querySelector("h1").textContent = model.names.of(topic);
    picker.querySelector("option:checked").textContent = model.titleOf(topic);
  });
  const exports = h("div", { class: "buttons" }, button("Export names", () => model.names.save()), button("Export edits", () => model.marks.save()));
  return h("div", { class: "topic-head" }, top, toolbar(picker, name, markChoice(model, topic, "Mark it to"), exports));
}

/** The period's own most typical documents, which the page knows by name even where it has not their text. */
function typicalSources(model, { topic, period }) {
  const sources = model.passages.typical[`${topic} ${period}`];
  return sources && ` The most typical documents of ${model.time.labels[period]}: ${sources.map(([source, share]) => `${sourceName(source)} (${percent(share)})`).join("; ")}.`;
}

function dormantNotice(model, { topic, period }) {
  const [label, peak] = [period, model.peak(topic)].map((each) => model.time.labels[each]);
  return model.isDormant(topic, period) && notice(
    `The topic is dormant in ${label}. It has so little text then that its words are mostly those of other times. It is at its highest in `,
    link({ view: "topic", topic, period: peak }, {}, peak), ".",
  );
}

function passageSection(model, now) {
  const [{ topic, period }, label] = [now, model.time.labels[now.period]];
  const near = passagesNear(model, topic, period, 3);
  if (!near.length) return section("Typical passages", null, notice("No document is mainly about this topic."));
  const cards = h("div", { class: "passages" }, near.map((passage) => passageCard(model, passage, { marked: true })));
  if (model.isStatic) return section("Typical passages", "The topic’s leading words are marked.", cards);
  const nOwn = d3.sum(near, (passage) => passage.period === period);
  const kept = nOwn === near.length ? "" : `The page keeps ${nOwn ? count(nOwn, "passage") : "no passage"} from ${label}, so it ${nOwn ? "adds" : "shows"} the nearest in time. `;
  const command = h("code", {}, `chronotopics documents MODEL INPUT --topic ${topic} --period ${label}`);
  return section(
    `Passages ${kept ? "around" : "from"} ${label}`,
    `${kept}The topic’s leading words are marked.`,
    cards,
    h("p", { class: "note" }, typicalSources(model, now), " To read more: ", command),
  );
}

function topicList(model) {
  return [heading("Topic", "Choose a topic"), h("ul", {}, model.topics.map(({ id }) => h("li", {}, link({ view: "topic", topic: id }, {}, model.titleOf(id)))))];
}

function render(model, state) {
  const { labels, documents, unit } = model.time;
  const topic = state.get("topic") === null ? 0 : state.among("topic", d3.range(model.topics.length));
  if (topic === undefined) return topicList(model);
  const [first = 0, last = model.nPeriods - 1] = d3.extent(model.awakePeriods(topic));
  const now = {
    topic,
    period: model.periodOf(state.get("period"), model.peak(topic)),
    since: model.periodOf(state.among("since", labels), model.peak(topic) === first ? last : first),
    relevance: Math.round(10 * state.number("relevance", 1, model.words.leastRelevance, 1)) / 10,
  };
  const words = wordsFigure(model, now);
  const ranks = !model.isStatic && ranksFigure(model, now);
  const relevance = model.words.leastRelevance < 1 && slider("Relevance", {
    min: model.words.leastRelevance, max: 1, step: 0.1, value: now.relevance,
    describe: (value) => value.toFixed(1),
    oninput(value) {
      now.relevance = value;
      state.set({ relevance: value });
      redraw(...[words, ranks].filter(Boolean));
    },
  });
  const typical = model.passages && h("div", { class: "typical", "data-arrival": state.get("show") === "passages" }, passageSection(model, now));
  if (model.isStatic) return [header(model, topic), toolbar(relevance), words, subtopicsSection(model, topic), typical, wordingTable(model, topic)];

  const starts = d3.sort(new Set([now.since, first, last, ...thinned(model.nPeriods, 300)]));
  const changed = changesFigure(model, now, choice("Compared with", starts.map((period) => [period, labels[period]]), now.since, (since) => {
    now.since = since;
    state.set({ since: labels[since] });
    redraw(changed);
  }));
  const faint = h("div", {}, dormantNotice(model, now));
  function setPeriod(period) {
    now.period = period;
    state.set({ period: labels[period] });
    time.set(period);
    share.moveCursor();
    redraw(words, changed);
    fill(faint, dormantNotice(model, now));
    if (typical) fill(typical, passageSection(model, now));
  }
  const describe = (period) => [
    labels[period],
    percent(model.smooth(topic)[period]),
    shareBandText(model, topic, period),
    documents[period] ? count(documents[period], "document") : "no documents",
  ].filter(Boolean).join(" · ");
  const time = slider(capitalise(unit), { max: model.nPeriods - 1, value: now.period, describe, oninput: setPeriod });
  const share = shareFigure(model, now, (period) => {
    setPeriod(period);
    typical?.scrollIntoView({ block: "nearest" });
  });
  const { seeds, wordIds } = model.topics[topic];
  const counts = wordChoiceFigure(model, wordIds.map((id) => model.vocabulary[id]), seeds);
  return [
    header(model, topic), subjectNotice(model, topic), share, seeds.length > 0 && counts, subtopicsSection(model, topic),
    h("div", { class: "toolbar sliders" }, time, relevance), faint, h("div", { class: "pair" }, words, changed), typical,
    !seeds.length && counts, ranks, wordBandsFigure(model, topic, state), wordingTable(model, topic),
  ];
}

export default { id: "topic", title: "Topic", render };
