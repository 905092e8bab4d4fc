// One word: its share of each topic, and which topics use it.
import { add, lineColour, markPeriod, periodAt, periodScale, spread, thinned, timeAxis, valueGrid } from "../charts/axes.js";
import { drawBars } from "../charts/bars.js";
import { drawLines } from "../charts/lines.js";
import { drawStream } from "../charts/stream.js";
import { countsFigure, usage, usesInText } from "../charts/word-counts.js";
import { field } from "../lib/controls.js";
import { fill, h, heading, notice, section } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, percent, probability, shorten, tickPercent, whole } from "../lib/format.js";
import { passageCard } from "../lib/passages.js";
import { address, go, link } from "../lib/router.js";
import { passagesWith, termsOf, tokensOf, unquoted } from "../lib/search.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { foundLine } from "./subtopics.js";

const SHOWN_TOPICS = 6;
const SUGGESTIONS = 10;
const SHOWN_PASSAGES = 6;

const boxOf = (width) => ({ left: 52, right: width - Math.min(width * 0.28, 220), top: 8, bottom: 290 });

/** Every topic and the background, with the word's probability in it and the share of all tokens that this makes; the largest first. */
function usesOf(model, wordId) {
  const readers = model.time.labels.map((_, period) => model.reader(period));
  const background = (period) => model.background?.smooth.values[period] ?? 0;
  function use(column, shareAt) {
    const path = model.path(wordId, column);
    const within = readers.map((read, period) => (period < model.firstUse(wordId) ? 0 : read(path)));
    return { within, values: within.map((value, period) => value * shareAt(period)) };
  }
  const uses = model.topics.map(({ id: topic }) => ({
    topic, title: model.titleOf(topic), link: { view: "topic", topic }, ...use(topic, (period) => model.smooth(topic)[period] * (1 - background(period))),
  }));
  if (model.background) uses.push({ title: "background", link: { view: "background" }, ...use(uses.length, background) });
  return d3.sort(uses, ({ values }) => -d3.sum(values));
}

function rowsOf(model, word, uses) {
  return uses.flatMap(({ topic, title, within, values }) =>
    model.time.labels.map((period, index) => ({
      word, topic, name: topic === undefined ? title : model.names.of(topic), period,
      probability: within[index], share_of_text: values[index], dormant: model.isDormant(topic, index),
    })),
  );
}

function withinFigure(model, word, uses, chosen) {
  const awake = ({ topic, within }, period) => (model.isDormant(topic, period) ? NaN : within[period]);
  const shown = uses.slice(0, SHOWN_TOPICS);
  return figure({
    name: "word-in-topics",
    title: `The share of each topic that is “${word}”`,
    detail: () => word,
    caption: "For the topics that use the word most; the CSV has them all. A line breaks where its topic is dormant. Values are rounded to within 2%.",
    rows: () => rowsOf(model, word, uses),
    draw(svg, width) {
      const box = boxOf(width);
      const x = periodScale(model, box);
      const periods = thinned(model.nPeriods, width);
      const highest = d3.max(shown, (use) => d3.max(periods, (period) => awake(use, period)));
      const y = d3.scaleLinear([0, highest || 1], [box.bottom, box.top]).nice(5);
      valueGrid(svg, y, box, y.ticks(5), tickPercent);
      timeAxis(svg, model, x, box);
      const series = shown.map((use) => ({
        label: use.title,
        href: address(use.link),
        points: periods.map((period) => [x(period), y(awake(use, period))]),
      }));
      drawLines(svg, box, series, width - box.right);
      markPeriod(svg, x, box, chosen);
      svg.on("pointerleave", hideTooltip).on("pointermove", (event) => {
        const period = periodAt(x, event, svg.node());
        const line = (use) => `${use.title}: ${probability(use.within[period], 2)}${model.isDormant(use.topic, period) ? " (dormant)" : ""}`;
        showTooltip(event, model.time.labels[period], ...d3.sort(shown, (use) => -use.within[period]).map(line));
      });
      return 312;
    },
  });
}

function frequencyFigure(model, word, uses) {
  const sumOf = (some) => model.time.labels.map((_, period) => d3.sum(some, ({ values }) => values[period]));
  const rest = uses.slice(SHOWN_TOPICS);
  const layers = uses.slice(0, SHOWN_TOPICS).map((use, index) => ({ ...use, colour: d3.interpolateLab(lineColour(index), "white")(0.45) }));
  if (rest.length) layers.push({ title: "other topics", colour: "#dedbd2", values: sumOf(rest) });
  const total = sumOf(uses);
  return figure({
    name: "word-in-text",
    title: `The share of all text that is “${word}”, by topic`,
    detail: () => word,
    caption: "The model’s smoothed estimate, not a count: each topic’s share of the text times the word’s share of that topic.",
    rows: () => rowsOf(model, word, uses),
    draw(svg, width) {
      const box = boxOf(width);
      const describe = ({ values }, period) => `${percent(values[period] / (total[period] || 1))} of the word’s uses`;
      const { y, ends } = drawStream(svg, model, box, layers, { describe });
      spread(ends.map((end) => ({ y: end })), box).forEach((label, index) => {
        add(svg, "text", { class: "label", x: box.right + 13, y: label.y + 4 })
          .style("fill", index < SHOWN_TOPICS ? lineColour(index) : "var(--muted)").text(shorten(layers[index].title, width - box.right - 13));
      });
      valueGrid(svg, y, box, y.ticks(5), tickPercent);
      return 312;
    },
  });
}

function staticFigure(model, word, uses) {
  const bars = d3.sort(uses, ({ within }) => -within[0]).map((use) =>
    ({ label: use.title, value: use.within[0], text: probability(use.within[0], 2), link: use.link }));
  return figure({
    name: "word-in-topics",
    title: `The share of each topic that is “${word}”`,
    detail: () => word,
    rows: () => rowsOf(model, word, uses),
    draw: (svg, width) => drawBars(svg, width, bars),
  });
}

function search(model, word) {
  const suggestions = h("p", { class: "suggestions" });
  const suggest = (text) => {
    const start = unquoted(text).replaceAll(" ", "_");
    const found = start ? model.vocabulary.filter((each) => each !== text && each.toLowerCase().startsWith(start)) : [];
    const shortest = d3.sort(found, (each) => each.length).slice(0, SUGGESTIONS);
    fill(suggestions, shortest.map((each) => link({ view: "word", word: each }, {}, each)));
  };
  const submit = () => {
    go({ view: "word", word: input.value.trim() });
    document.querySelector("input[type=search]").select();
  };
  const input = h("input", {
    type: "search", value: word, autocapitalize: "none",
    oninput: () => suggest(input.value),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && submit(),
  });
  suggest(word);
  return [h("div", { class: "toolbar", role: "search" }, field("Find a word or phrase", input), h("button", { type: "button", onclick: submit }, "Show")), suggestions];
}

function charts(model, wordId, period) {
  const word = model.vocabulary[wordId];
  if (!model.isSearchable(wordId)) {
    return notice(
      `“${word}” is in the model, but was left out of this page to keep the file small. The search covers ` +
        `${whole(model.words.searchable.ids.length)} of ${whole(model.vocabulary.length)} words, the most frequent. In Python, topics_at gives every word.`,
    );
  }
  const uses = usesOf(model, wordId);
  if (model.isStatic) return staticFigure(model, word, uses);
  return [withinFigure(model, word, uses, period), frequencyFigure(model, word, uses)];
}

/** The text's own counts of all that was asked, and never of a part of it. */
function counted(model, asked, terms, period) {
  const text = tokensOf(asked).join(" ");
  const uses = usesInText(model, asked);
  return [
    uses && h("p", { class: "summary usage" }, usage(model, uses)),
    text && (!uses || uses.isPartial) && h(
      "p",
      { class: "note uncounted" },
      `This page has no ${uses ? "full " : ""}count of “${text}”. `,
      terms.length > 1 && model.wordCounts?.phrases && "It has those of the commonest phrases of two or three words. ",
      "To find its uses, from the first: ", h("code", {}, `chronotopics documents MODEL INPUT --match "${text}"`),
    ),
    uses?.own && !model.isStatic && countsFigure(model, () => uses, { title: `Uses of “${uses.word}” in 10,000 tokens`, box: boxOf, period }),
  ];
}

function result(model, state, asked) {
  const [terms, period] = [termsOf(model, asked), model.periodOf(state.get("period"))];
  const counts = counted(model, asked, terms, period);
  const known = terms.filter(({ id }) => id >= 0);
  const lacking = terms.filter((term) => !known.includes(term)).map(({ text }) => `“${text}”`);
  const absent = lacking.length > 0 &&
    notice(`${lacking.join(", ")} ${lacking.length > 1 ? "are" : "is"} not in the model’s vocabulary. A word may be absent from the corpus, too rare, or a stop word.`);
  if (!known.length) return [counts, absent];
  const { id } = known.find(({ text }) => text === state.get("term")) ?? known[0];
  const tab = (term) => [" ", link({ view: "word", word: asked, term: term.text }, { "aria-current": term.id === id && "true" }, term.text)];
  return [
    counts,
    terms.length > 1 && h("p", { class: "terms" }, "The topics are made of single words, so the charts below show one at a time:", known.map(tab)),
    absent,
    charts(model, id, period),
  ];
}

function quotations(model, asked) {
  const found = passagesWith(model, asked);
  const shown = thinned(found.length, SHOWN_PASSAGES).map((index) => passageCard(model, found[index]));
  return found.length > 0 && section(
    "In the passages",
    `It is in ${whole(found.length)} of the ${count(model.passages.items.length, "passage")} that this page keeps, which are only a part of the corpus.`,
    h("div", { class: "passages" }, shown),
  );
}

export default {
  id: "word",
  title: "Word",
  render(model, state) {
    const word = state.get("word") || model.vocabulary[model.topics[0].wordIds[0]];
    return [heading("Word", word), search(model, word), foundLine(model, word), result(model, state, word), model.passages && quotations(model, word)];
  },
};
