// One of the kept passages, with its source and its mixture of topics.
import { drawBars } from "../charts/bars.js";
import { button, choice, toolbar, topicOptions } from "../lib/controls.js";
import { h, heading, notice } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { capitalise, count, percent } from "../lib/format.js";
import { markedText, passagesNear, sourceOf } from "../lib/passages.js";
import { go } from "../lib/router.js";

const LEAST_SHOWN_SHARE = 0.005;

function mixtureFigure(model, passage) {
  const shares = model.passages.mixtures.row(model.passages.items.indexOf(passage));
  const background = shares.at(-1);
  const topics = d3.sort(model.topics.map(({ id }) => id), (topic) => -shares[topic]);
  const [shown, rest] = [true, false].map((wanted) => topics.filter((topic) => shares[topic] >= LEAST_SHOWN_SHARE === wanted));
  const period = model.time.labels[passage.period];
  const bars = shown.map((topic) =>
    ({ label: model.titleOf(topic), value: shares[topic], text: percent(shares[topic]), link: { view: "topic", topic, period } }));
  if (rest.length) {
    const value = d3.sum(rest, (topic) => shares[topic]);
    bars.push({ label: count(rest.length, "other topic"), value, text: percent(value), colour: "#c9c6bc" });
  }
  return figure({
    name: `mixture-document-${passage.id}`,
    title: "Its mixture of topics",
    detail: () => sourceOf(passage),
    caption: background >= 0 && `${percent(background)} of the passage is background. The bars divide the rest.`,
    rows: () => topics.map((topic) => ({ doc_id: passage.id, topic, name: model.names.of(topic), share: shares[topic] })),
    draw: (svg, width) => drawBars(svg, width, bars, { most: 1 }),
  });
}

function facts(passage) {
  const pairs = [["Source", passage.source], ["Time", passage.time], ["Paragraphs", passage.paragraphs], ...passage.fields, ["Document", passage.id]];
  return h("dl", { class: "about" }, pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, capitalise(name)), h("dd", {}, value)]));
}

function picker(model, passage) {
  const inOrder = (topic) => d3.sort(model.passagesByTopic.get(topic), (each) => each.period, (each) => each.time);
  const siblings = inOrder(passage.topic);
  const open = (next) => go({ view: "document", document: next.id });
  const step = (name, steps) => {
    const next = siblings[siblings.indexOf(passage) + steps];
    return button(name, () => next && open(next), { "aria-label": name, "aria-disabled": String(!next) });
  };
  const options = siblings.map((each) => [each.id, [each.time, sourceOf(each)].filter(Boolean).join(" · ")]);
  return toolbar(
    choice("Topic", topicOptions(model).filter(([id]) => model.passagesByTopic.has(id)), passage.topic, (topic) => open(inOrder(topic)[0])),
    choice("Passage", options, passage.id, (id) => open({ id })),
    h("div", { class: "buttons" }, step("Previous", -1), step("Next", 1)),
  );
}

/** The passage nearest to the topic and the time that the reader came with. */
function nearby(model, state) {
  const period = model.periodOf(state.get("period"));
  return period === undefined ? undefined : passagesNear(model, Number(state.get("topic")), period, 1)[0];
}

export default {
  id: "document",
  title: "Document",
  available: (model) => Boolean(model.passages),
  render(model, state) {
    const { items, mixtures } = model.passages;
    const asked = state.get("document");
    const found = items.find(({ id }) => id === asked);
    const passage = found ?? nearby(model, state) ?? d3.greatest(model.passagesByTopic.get(items[0].topic), (each) => each.typicality);
    return [
      heading("Document", sourceOf(passage)),
      asked && !found && notice(`Document ${asked} is not among the passages that this page keeps.`),
      picker(model, passage),
      h(
        "div",
        { class: "pair" },
        h("p", { class: "reading", dir: "auto" }, markedText(model, passage)),
        h(
          "div",
          {},
          mixtures && mixtureFigure(model, passage),
          facts(passage),
          h("p", { class: "note" }, `The main topic’s leading words are marked. The page keeps the ${count(items.length, "passage")} most typical of a topic and a time, with long ones cut short; the model’s documents table has every mixture.`),
        ),
      ),
    ];
  },
};
