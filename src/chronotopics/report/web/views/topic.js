// One topic: its share, its words at any time, how they changed, and its passages.
import { add, thinned } from "../charts/axes.js";
import { drawBars, drawMessage, ROW_HEIGHT } from "../charts/bars.js";
import { drawPrevalence, prevalenceKey, prevalenceRows } from "../charts/prevalence.js";
import { drawRanks } from "../charts/ranks.js";
import { wordBandsFigure } from "../charts/word-bands.js";
import { verdicts } from "../lib/certainty.js";
import { button, choice, field, slider, toolbar, topicOptions } from "../lib/controls.js";
import { fill, h, heading, notice, section } from "../lib/dom.js";
import { figure, redraw } from "../lib/figure.js";
import { capitalise, count, percent, probability } from "../lib/format.js";
import { passageCard, passagesNear } from "../lib/passages.js";
import { go } from "../lib/router.js";

const RANK_DEPTH = 10;
const RANK_COLUMN_WIDTH = 135;
const CHANGED_WORDS = 7;

const wordLink = (word) => ({ view: "word", word });

// In these functions `now` is {topic, period, since, relevance}, which the controls change in place.

function shareFigure(model, now, onpick) {
  let moveCursor;
  const element = figure({
    name: `prevalence-topic-${now.topic}`,
    title: "Share of the text",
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
  return Object.assign(element, { moveCursor: () => moveCursor?.() });
}

function wordsFigure(model, now) {
  const words = () => (model.isDormant(now.topic, now.period) ? [] : model.topWords(now.topic, now.period, now.relevance));
  return figure({
    name: `words-topic-${now.topic}`,
    title: model.isStatic ? "Top words" : "Top words at this time",
    caption: "A bar is the word’s probability in the topic, and a tick its frequency in the whole corpus. Lower relevance favours words that are rare elsewhere.",
    rows: () => words().map(({ word, probability: value, frequency }, rank) =>
      ({ topic: now.topic, period: model.time.labels[now.period], relevance: now.relevance, rank: rank + 1, word, probability: value, frequency })),
    draw(svg, width) {
      const bars = words().map((each) =>
        ({ label: each.word, value: each.probability, reference: each.frequency, text: probability(each.probability), link: wordLink(each.word) }));
      if (bars.length) return drawBars(svg, width, bars, { labelWidth: 116 });
      return drawMessage(svg, width, model.words.listed * ROW_HEIGHT, `Dormant in ${model.time.labels[now.period]}.`, "There is too little text to show words.");
    },
  });
}

function changes(model, { topic, period, since }) {
  if (period === since || model.isDormant(topic, period) || model.isDormant(topic, since)) return [];
  const [before, after] = [model.reader(since), model.reader(period)];
  const all = Array.from(model.leading(topic).values(), ({ word, path }) => ({ word, before: before(path), after: after(path) }));
  const sorted = d3.sort(all, (each) => each.before - each.after);
  return [
    ...sorted.filter((each) => each.after > each.before).slice(0, CHANGED_WORDS),
    ...sorted.filter((each) => each.after < each.before).slice(-CHANGED_WORDS),
  ];
}

function changesFigure(model, now, controls) {
  const { labels } = model.time;
  return figure({
    name: `changes-topic-${now.topic}`,
    title: "Words that rose and fell most",
    controls,
    caption: "The change in probability from the chosen start to this time, in percentage points, among words that lead the topic at some time.",
    rows: () => changes(model, now).map(({ word, before, after }) =>
      ({ topic: now.topic, word, from: labels[now.since], to: labels[now.period], before, after, change: after - before })),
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
      return drawMessage(svg, width, height, asleep === undefined ? `No change from ${labels[now.since]} to ${labels[now.period]}.` : `Dormant in ${labels[asleep]}.`);
    },
  });
}

function ranksFigure(model, now) {
  let columns;
  return figure({
    name: `ranks-topic-${now.topic}`,
    title: "How the words’ ranks changed",
    caption: "The ten best words at each time, by the chosen relevance. Point at a word to follow it.",
    rows: () => columns.flatMap(({ label, words }) =>
      words.map(({ word, probability: value }, rank) => ({ topic: now.topic, period: label, rank: rank + 1, word, probability: value }))),
    draw(svg, width) {
      columns = thinned(model.nPeriods, Math.max(width / RANK_COLUMN_WIDTH, 3)).map((period) => ({
        label: model.time.labels[period],
        words: model.isDormant(now.topic, period) ? [] : model.topWords(now.topic, period, now.relevance, RANK_DEPTH),
      }));
      return drawRanks(svg, width, columns, RANK_DEPTH);
    },
  });
}

function header(model, topic) {
  const { share, label } = model.topics[topic];
  const peak = model.isStatic ? "" : `, and at its highest in ${model.time.labels[model.peak(topic)]}`;
  const top = heading(`Topic ${topic}`, model.names.of(topic), `${percent(share)} of the text${peak}.`);
  top.append(verdicts(model, topic) || "");
  const picker = choice("Topic", topicOptions(model), topic, (next) => {
    go({ view: "topic", topic: next });
    document.querySelector("[aria-label=Topic]").focus();
  });
  const rename = (event) => {
    model.names.rename(topic, event.target.value);
    top.querySelector("h1").textContent = model.names.of(topic);
    picker.querySelector("option:checked").textContent = model.titleOf(topic);
  };
  const name = field("Your name for it", h("input", { type: "text", value: model.names.given[topic], placeholder: label, oninput: rename }));
  return h("div", { class: "topic-head" }, top, toolbar(picker, name, button("Export names", () => model.names.save())));
}

function passageCards(model, { topic, period }) {
  if (model.isDormant(topic, period)) return notice(`The topic is dormant in ${model.time.labels[period]}.`);
  const cards = passagesNear(model, topic, period, 3).map((passage) => passageCard(model, passage, { marked: true }));
  return cards.length ? cards : notice("No document is mainly about this topic.");
}

function render(model, state) {
  const { labels, documents, unit } = model.time;
  const topic = Math.round(state.number("topic", 0, 0, model.topics.length - 1));
  const [awake, peak] = [model.awakePeriods(topic), model.peak(topic)];
  const now = {
    topic,
    period: model.periodOf(state.get("period"), peak > awake[0] ? peak : (awake.at(-1) ?? peak)),
    since: model.periodOf(state.get("since"), awake[0] ?? 0),
    relevance: Math.round(10 * state.number("relevance", 1, model.words.leastRelevance, 1)) / 10,
  };
  const [words, passages] = [wordsFigure(model, now), h("div", { class: "passages" }, passageCards(model, now))];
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
  const guide = `${model.isStatic ? "" : "Those nearest to this time. "}The topic’s leading words are marked.`;
  const typical = model.passages && section("Typical passages", guide, passages);
  if (model.isStatic) return [header(model, topic), toolbar(relevance), words, typical];

  const starts = d3.sort(new Set([now.since, ...awake.slice(0, 1), ...thinned(model.nPeriods, 300)]));
  const changed = changesFigure(model, now, choice("From", starts.map((period) => [period, labels[period]]), now.since, (since) => {
    now.since = since;
    state.set({ since: labels[since] });
    redraw(changed);
  }));
  function setPeriod(period) {
    now.period = period;
    state.set({ period: labels[period] });
    time.set(period);
    share.moveCursor();
    redraw(words, changed);
    fill(passages, passageCards(model, now));
  }
  const describe = (period) =>
    `${labels[period]} · ${percent(model.smooth(topic)[period])} · ${documents[period] ? count(documents[period], "document") : "no documents"}`;
  const time = slider(capitalise(unit), { max: model.nPeriods - 1, value: now.period, describe, oninput: setPeriod });
  const share = shareFigure(model, now, setPeriod);
  return [header(model, topic), share, h("div", { class: "toolbar sliders" }, time, relevance), h("div", { class: "pair" }, words, changed), typical, ranks, wordBandsFigure(model, topic, state)];
}

export default { id: "topic", title: "Topic", render };
