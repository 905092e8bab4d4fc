// The opening view, which reads as a report: all the topics together, then each in turn.
import { add } from "../charts/axes.js";
import { drawBars } from "../charts/bars.js";
import { drawPrevalence, drawSmallMultiples, prevalenceKey, prevalenceRows } from "../charts/prevalence.js";
import { drawStream } from "../charts/stream.js";
import { bandKey, shareBandText, verdicts } from "../lib/certainty.js";
import { choice } from "../lib/controls.js";
import { h, heading, section } from "../lib/dom.js";
import { eraNames, subjectNotice } from "../lib/eras.js";
import { figure, redraw } from "../lib/figure.js";
import { count, percent, whole } from "../lib/format.js";
import { passageCard, passagesAcrossTime } from "../lib/passages.js";
import { link } from "../lib/router.js";
import { subtopicSearch, subtopicsLine } from "./subtopics.js";

const ERA_WORDS = 8;

const topicIds = (model) => model.topics.map(({ id }) => id);

function centreInTime(model, topic) {
  const shares = model.smooth(topic);
  return d3.sum(shares, (share, period) => share * period) / d3.sum(shares);
}

function summary(model) {
  const { labels } = model.time;
  const sources = model.nSources > 0 && model.nSources < model.nDocs ? ` from ${count(model.nSources, "source")}` : "";
  const corpus = `${count(model.nDocs, "document")}${sources} (${count(model.nTokens, "token")})`;
  const topics = count(model.topics.length, "topic");
  return model.isStatic
    ? `The ${topics} found in ${corpus}.`
    : `How ${topics} rose, fell and changed their words between ${labels[0]} and ${labels.at(-1)}, in ${corpus}.`;
}

function backgroundNote({ background }) {
  return background && h(
    "p",
    { class: "note" },
    `${percent(background.share)} of the tokens are `, link({ view: "background" }, {}, "background"),
    ": the common language of their time, which belongs to no topic. A topic’s share is always a share of the rest.",
  );
}

/** The usual questions that the page has no answer to, and how to ask them. */
function unasked({ certainty, tables, isStatic }) {
  const lacking = Object.entries({ bands: certainty.shareBands, events: isStatic || tables.events, groups: tables.groups, stability: certainty.stability, drift: isStatic || certainty.drift })
    .filter(([, answer]) => !answer).map(([question]) => question);
  const code = (text) => h("code", {}, text);
  return lacking.length > 0 && h(
    "p",
    { class: "note unasked" },
    `Not in this page: ${lacking.join(", ")}. To add them, run `,
    code(`chronotopics analyze MODEL INPUT --ask ${lacking.join(",")}${tables.groups ? "" : " --by COLUMN"}`), " and then ", code("chronotopics explore MODEL"),
    "; or in the workflow, ", code("snakemake analysis"), ".",
  );
}

function streamFigure(model, state) {
  const order = d3.sort(topicIds(model), (topic) => -centreInTime(model, topic));
  const volume = d3.blur(Float64Array.from(model.time.tokens.values), model.nPeriods / 80);
  const byAmount = () => state.get("stream") === "amount";
  const values = (topic) => model.smooth(topic).map((share, period) => share * (byAmount() ? volume[period] : 1));
  const element = figure({
    name: "stream",
    title: "What the text is about",
    detail: () => (byAmount() ? "by amount of text" : ""),
    caption: "Each band is a topic, as thick as its smoothed share (or number) of the tokens. " +
      "Early topics lie at the top, in warm colours, and late ones at the bottom. Click a band to open its topic at that time.",
    controls: choice("Thickness", [["share", "Share of the text"], ["amount", "Amount of text"]], state.get("stream"), (stream) => {
      state.set({ stream });
      redraw(element);
    }),
    rows: () => prevalenceRows(model, topicIds(model)).map((row, index) =>
      byAmount() ? { ...row, smooth_tokens: row.smooth * volume[index % model.nPeriods] } : row),
    draw(svg, width) {
      const height = Math.min(Math.max(24 * order.length + 60, 300), 560);
      drawStream(svg, model, { left: 0, right: width, top: 0, bottom: height - 22 }, order.map((topic) => ({ topic, values: values(topic) })), {
        centred: byAmount(),
        describe: (layer, period) =>
          byAmount() ? `about ${whole(layer.values[period])} tokens` : `${percent(layer.values[period])} of ${model.textName}`,
      });
      return height;
    },
  });
  return element;
}

function multiplesFigure(model, state) {
  const order = () => (state.get("order") === "peak" ? d3.sort(topicIds(model), (topic) => model.peak(topic)) : topicIds(model));
  const setting = (label, name, options) =>
    choice(label, options, state.get(name), (value) => {
      state.set({ [name]: value });
      redraw(element);
    });
  const element = figure({
    name: "prevalence",
    title: "Each topic’s share of the text",
    caption: prevalenceKey(model),
    controls: [
      setting("Order", "order", [["id", "By id"], ["peak", "By time of peak"]]),
      setting("Scale", "scale", [["own", "Each its own"], ["same", "The same for all"]]),
    ],
    rows: () => prevalenceRows(model, topicIds(model)),
    draw: (svg, width) => drawSmallMultiples(svg, width, model, order(), state.get("scale") === "same"),
  });
  return element;
}

function sharesFigure(model) {
  const bar = ({ id, share }) => ({ label: model.titleOf(id), value: share, text: percent(share), link: { view: "topic", topic: id } });
  return figure({
    name: "shares",
    title: "Each topic’s share of the text",
    caption: "Shares are of tokens, so long documents count for more than short ones. This model has no time axis.",
    rows: () => model.topics.map(({ id, share }) => ({ topic: id, name: model.names.of(id), share })),
    draw: (svg, width) => drawBars(svg, width, model.topics.map(bar)),
  });
}

function eraColumns(model, topic) {
  let earlier = null;
  const columns = model.eras.map((era) => {
    const ids = era.wordIds[topic].slice(0, model.isStatic ? undefined : ERA_WORDS);
    const item = (id) => h("li", { class: earlier && !earlier.includes(id) && "new" }, model.vocabulary[id]);
    const words = ids.length ? h("ol", {}, ids.map(item)) : h("p", {}, era.hasDocuments ? "Dormant" : "No documents");
    if (ids.length) earlier = ids;
    const awake = d3.range(era.start, era.stop).filter((period) => !model.isDormant(topic, period));
    const attributes = { class: ids.length ? "era" : "era era-empty", style: `--periods: ${era.stop - era.start}` };
    return h("div", attributes, !model.isStatic && h("h4", {}, ids.length ? model.spanOf(awake[0], awake.at(-1) + 1) : era.label), words);
  });
  return h("div", { class: model.isStatic ? "eras eras-static" : "eras" }, columns);
}

function entryChart(model, topic) {
  return figure({
    name: `prevalence-topic-${topic}`,
    title: `Share of the text: topic ${model.titleOf(topic)}`,
    hideTitle: true,
    rows: () => prevalenceRows(model, [topic]),
    draw(svg, width) {
      const box = { left: 0, right: width, top: 12, bottom: 112 };
      const { x } = drawPrevalence(svg, model, topic, box);
      const edges = model.eras.slice(1).map((era) => `M${x(era.start - 0.5)},${box.top}V${box.bottom}`);
      add(svg, "path", { class: "era-edge", d: edges.join("") }).lower();
      return 134;
    },
  });
}

function entry(model, { id, share }) {
  const peak = model.peak(id);
  const band = shareBandText(model, id, peak);
  const facts = `${percent(share)} of ${model.textName}` +
    (model.isStatic ? "" : `; highest in ${model.time.labels[peak]}, at ${percent(model.smooth(id)[peak])}${band ? ` (${band})` : ""}`);
  return h(
    "article",
    { class: "entry", "data-topic": id },
    h("h3", {}, h("span", { class: "topic-id" }, id), link({ view: "topic", topic: id }, {}, model.names.of(id))),
    h("p", { class: "facts" }, facts),
    verdicts(model, id),
    subjectNotice(model, id),
    eraNames(model, id),
    !model.isStatic && entryChart(model, id),
    eraColumns(model, id),
    subtopicsLine(model, id),
    h("div", { class: "passages" }, passagesAcrossTime(model, id, 3).map((passage) => passageCard(model, passage))),
  );
}

export default {
  id: "overview",
  title: "Overview",
  render(model, state) {
    const guide = model.isStatic
      ? "Each topic’s most probable words."
      : "Under each curve are the topic’s most probable words in each era; those in bold are new since the list before. " +
        "Where a topic is dormant it has too little text for a list of its own. " +
        `Where its wording really differs from one time to another, those eras are named above the curve. ${bandKey(model)}`;
    return [
      heading(model.isStatic ? "Topics" : "Topics over time", model.title, summary(model)),
      subtopicSearch(model),
      model.isStatic ? sharesFigure(model) : streamFigure(model, state),
      backgroundNote(model),
      !model.isStatic && multiplesFigure(model, state),
      unasked(model),
      section(
        "The topics, one by one",
        guide + (model.passages ? " The passages are among those most typical of the topic." : ""),
        model.topics.map((topic) => entry(model, topic)),
      ),
    ];
  },
};
