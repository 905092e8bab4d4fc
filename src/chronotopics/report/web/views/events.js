// When things changed: a line of marks for each topic, and the chosen event's words and passages.
import { add, periodScale, timeAxis } from "../charts/axes.js";
import { ceilingOf } from "../charts/curve.js";
import { drawPrevalence, prevalenceRows, topicCurve } from "../charts/prevalence.js";
import { choice, toolbar } from "../lib/controls.js";
import { unitText } from "../lib/certainty.js";
import { fill, h, heading, notice } from "../lib/dom.js";
import { figure, redraw } from "../lib/figure.js";
import { capitalise, count, percent, shorten, sourceName } from "../lib/format.js";
import { bylineOf, withMarks } from "../lib/passages.js";
import { link } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";

const ROW = 24;
const UP = { shape: "M0,-7l6.5,12h-13z", colour: "#0072b2" };
const DOWN = { shape: "M0,7l6.5,-12h-13z", colour: "#d55e00" };
const KINDS = {
  birth: { ...UP, verb: "is born" },
  rise: { ...UP, verb: "rises" },
  death: { ...DOWN, verb: "has died" }, // its last period was the one before
  fall: { ...DOWN, verb: "falls" },
  wording: { shape: "M0,-6l6,6l-6,6l-6,-6z", colour: "#3b3b3b", verb: "changes its wording" },
};

const wordsOf = (text) => (text ? text.split(" ") : []);

const titleOf = (model, event) => `${event.period}: topic ${event.topic} (${model.names.of(event.topic)}) ${KINDS[event.kind].verb}`;

/** The view opens on the change that moved the most text. */
const weight = (event) =>
  event.kind === "wording" ? event.wording_moved * Math.min(event.share_before, event.share_after) : Math.abs(event.share_after - event.share_before);

function facts(event) {
  const size =
    event.kind === "wording"
      ? `${percent(event.wording_moved)} of its leading words’ probability moved.`
      : `Its share of the text went from ${percent(event.share_before)} to ${percent(event.share_after)}.`;
  const range = `${event.earliest} to ${event.latest}`;
  if (event.earliest === event.latest) return size;
  return `${size} ${event.sudden ? `Dates from ${range} are plausible.` : `The change was gradual, over ${range}.`}`;
}

function timeline(model, events, chosen, pick) {
  const topics = d3.sort(new Set(events.map(({ topic }) => topic)));
  return figure({
    name: "events",
    title: "Timeline",
    caption:
      "▲ a birth or rise; ▼ a death or fall; ◆ a break in wording. Open marks are gradual changes, and a bar spans the " +
      "plausible dates. The grey shape is the topic’s share of the text, on its own scale. Choose a mark to read about it." + unitText(events[0]),
    rows: () => events,
    draw(svg, width) {
      const box = { left: Math.min(210, width / 3), right: width - 10, top: 6, bottom: 10 + ROW * topics.length };
      const [x, y] = [periodScale(model, box), (topic) => box.top + ROW * (topics.indexOf(topic) + 0.5)];
      for (const topic of topics) {
        const [shares, floor] = [model.smooth(topic), y(topic) + ROW / 2 - 2];
        const height = d3.scaleLinear([0, d3.max(shares)], [floor, floor - ROW + 5]);
        add(svg, "path", { fill: "#e4e1d8", d: d3.area((_, period) => x(period), floor, height).digits(1)(shares) });
        add(svg, "text", { class: "label", x: 0, y: y(topic) + 4 }).text(shorten(model.titleOf(topic), box.left - 8));
      }
      for (const event of events) {
        const { shape, colour } = KINDS[event.kind];
        const [at, first, last] = [event.period, event.earliest, event.latest].map((label) => x(model.periodOf(label, 0)));
        add(svg, "path", { d: `M${first},${y(event.topic)}H${last}`, stroke: colour, "stroke-width": 2 });
        const mark = add(svg, "g", {
          class: "event", tabindex: 0, role: "button", transform: `translate(${at},${y(event.topic)})`,
          "aria-label": titleOf(model, event), "aria-pressed": event === chosen(),
        });
        add(mark, "circle", { r: 11, fill: "transparent" });
        add(mark, "path", { d: shape, stroke: colour, "stroke-width": 1.5, fill: event.sudden ? colour : "white" });
        const press = () => {
          svg.selectAll(".event").attr("aria-pressed", false);
          mark.attr("aria-pressed", true);
          pick(event);
        };
        mark
          .on("click", press)
          .on("keydown", (key) => ["Enter", " "].includes(key.key) && (key.preventDefault(), press()))
          .on("pointermove", (move) => showTooltip(move, titleOf(model, event), facts(event)))
          .on("pointerleave", hideTooltip);
      }
      timeAxis(svg, model, x, box);
      return box.bottom + 24;
    },
  });
}

function side(model, event, name, title, words) {
  const passage = model.tables.event_passages?.find((each) => each.event === event.event && each.side === name);
  return (
    (words.length > 0 || passage) &&
    h(
      "div",
      { class: "passage", "data-side": name },
      h("p", { class: "byline" }, capitalise(name), words.length > 0 && `: ${title}`),
      words.length > 0 && h("p", { class: "moved", dir: "auto" }, words.join(", ")),
      passage && h("blockquote", { dir: "auto" }, withMarks(passage.text, words)),
      passage && h("p", { class: "source" }, `${sourceName(passage.source_id)} · ${bylineOf(model, passage)}`),
    )
  );
}

function details(model, event) {
  const period = model.periodOf(event.period, 0);
  return [
    h("h2", {}, link({ view: "topic", topic: event.topic, period: event.period }, {}, titleOf(model, event))),
    h("p", { class: "note" }, facts(event)),
    figure({
      name: "event-prevalence",
      title: "The topic’s share of the text",
      subject: () => model.titleOf(event.topic),
      detail: () => `${event.kind} of topic ${event.topic} in ${event.period}`,
      rows: () => prevalenceRows(model, [event.topic]),
      draw(svg, width) {
        const box = { left: 0, right: width, top: 8, bottom: 130 };
        const ceiling = Math.max(ceilingOf(topicCurve(model, event.topic)), d3.max(model.raw(event.topic)));
        const { x } = drawPrevalence(svg, model, event.topic, box, { ceiling });
        add(svg, "path", { class: "cursor", d: `M${x(period - 0.5)},${box.top}V${box.bottom}` });
        return box.bottom + 24;
      },
    }),
    h(
      "div",
      { class: "passages" },
      side(model, event, "before", "words that lost ground", wordsOf(event.words_lost)),
      side(model, event, "after", "words that gained", wordsOf(event.words_gained)),
    ),
  ];
}

export default {
  id: "events",
  title: "Events",
  available: (model) => Boolean(model.tables.events),
  render(model, state) {
    const { events } = model.tables;
    const kinds = d3.rollups(events, (rows) => rows.length, (event) => event.kind.replace("wording", "wording break"));
    const summary = events.length > 0 && `${capitalise(kinds.map(([kind, number]) => count(number, kind)).join(", "))}.`;
    const head = heading("Events", "When things changed", summary);
    if (!events.length) return [head, notice("No birth, death or sudden change stands out from the noise.")];

    const asked = state.among("event", events.map(({ event }) => event));
    let chosen = events.find(({ event }) => event === asked) ?? d3.greatest(events, weight);
    const panel = h("section", { class: "event-details", "aria-live": "polite" }, details(model, chosen));
    function pick(event) {
      chosen = event;
      state.set({ event: event.event });
      menu.querySelector("select").value = event.event;
      redraw(fill(panel, details(model, event)).querySelector("figure"));
    }
    const chart = timeline(model, events, () => chosen, pick);
    const options = events.map((event) => [event.event, titleOf(model, event)]);
    const menu = choice("Event", options, chosen.event, (id) => {
      pick(events.find(({ event }) => event === id));
      redraw(chart);
    });
    return [head, chart, toolbar(menu), panel];
  },
};
