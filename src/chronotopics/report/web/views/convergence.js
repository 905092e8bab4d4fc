// The view of chapter 7 of the thesis: words in parallel coordinates, played through iterations or through time.
import { lineColour, thinned } from "../charts/axes.js";
import { drawParallel } from "../charts/parallel.js";
import { button, choice, field, toolbar, topicOptions } from "../lib/controls.js";
import { fill, h, heading } from "../lib/dom.js";
import { figure, redraw } from "../lib/figure.js";
import { player } from "../lib/player.js";
import { sequences } from "../lib/sequences.js";

const DEFAULT_TOPICS = 5;
const WORD_COUNTS = [3, 5, 10];

function readAxes(model, state) {
  const asked = (state.get("axes") ?? "").split("-").filter((text) => /^\d+$/.test(text)).map(Number);
  const known = [...new Set(asked)].filter((topic) => topic < model.topics.length);
  return known.length ? known : model.topics.slice(0, DEFAULT_TOPICS).map(({ id }) => id);
}

function readRanges(state, axes) {
  const triples = (state.get("brush") ?? "").split("*").map((text) => text.split("_").map(Number));
  const valid = triples.filter(([topic, low, high]) => axes.includes(topic) && low <= high);
  return new Map(valid.map(([topic, ...range]) => [topic, range]));
}

/** The lines and their values. The scale holds still through the animation. */
function layOut(model, sequence, axes, ranges, nWords) {
  const claims = axes.flatMap((topic) => {
    const { wordIds, wordShares } = model.topics[topic];
    return wordIds.slice(0, nWords).map((id, rank) => ({ id, topic, word: model.vocabulary[id], share: wordShares[rank] }));
  });
  // A word that leads several topics belongs to the one in which it is most probable.
  const lines = claims.filter((claim) => claim === d3.greatest(claims, ({ id, share }) => (id === claim.id ? share : -1)));
  const tracks = lines.map(({ id }) => axes.map((topic) => sequence.track(id, topic)));
  const frameAt = (frame) => ({
    values: tracks.map((row) => row.map((track) => track(frame))),
    dormant: new Set(axes.filter((topic) => sequence.isDormant(topic, frame))),
  });
  const highest = d3.max(thinned(sequence.length, 100), (frame) => d3.max(frameAt(frame).values.flat()));
  return { axes, lines, ranges, frameAt, ceiling: Math.min(1.05 * highest, 1) || 1 };
}

function chip(model, axes, topic, change) {
  const place = axes.indexOf(topic);
  const action = (text, name, idle, run) =>
    button(text, () => idle || run(), { "aria-label": name, "aria-disabled": String(idle) });
  return h(
    "li",
    { style: `--colour: ${lineColour(d3.sort(axes).indexOf(topic))}` },
    model.titleOf(topic),
    action("←", `Move topic ${topic} left`, place === 0, () => change.move(topic, place - 1)),
    action("→", `Move topic ${topic} right`, place === axes.length - 1, () => change.move(topic, place + 1)),
    action("×", `Remove topic ${topic}`, axes.length === 1, () => change.axes(axes.filter((each) => each !== topic))),
  );
}

/** The brushes as number fields, for the keyboard. */
function rangeFields({ axes, ranges }, onrange) {
  return axes.map((topic) => {
    const inputs = [0, 1].map((end) => {
      const value = ranges.has(topic) && Number((100 * ranges.get(topic)[end]).toPrecision(3));
      return h("input", { type: "number", min: 0, max: 100, step: "any", value, onchange: apply });
    });
    function apply() {
      const range = inputs.map((input, end) => (input.value === "" ? end : input.valueAsNumber / 100));
      onrange(topic, inputs.some((input) => input.value !== "") ? d3.sort(range) : null);
    }
    return [field(`Topic ${topic} from, %`, inputs[0]), field(`Topic ${topic} up to, %`, inputs[1])];
  });
}

function render(model, state) {
  const all = sequences(model);
  const [controls, chips, fields, status] = [toolbar(), h("ul", { class: "chips" }), toolbar(), h("span")];
  const playerSlot = h("div");
  let sequence, frame, plot, chart, playing;

  function show(next = frame) {
    frame = next;
    const shown = chart?.show(plot.frameAt(frame));
    status.textContent = `${shown} of ${plot.lines.length} words are shown. `;
  }

  function setRange(topic, range, isFinal = true) {
    if (range) plot.ranges.set(topic, range);
    else plot.ranges.delete(topic);
    show();
    const text = [...plot.ranges].map(([id, ends]) => [id, ...ends.map((end) => end.toPrecision(4))].join("_")).join("*");
    if (isFinal) state.set({ brush: text || null });
  }

  const showFields = () =>
    fill(fields, rangeFields(plot, (topic, range) => {
      setRange(topic, range);
      redraw(element);
    }));

  const change = {
    axes: (axes) => update({ axes: axes.join("-") }),
    move: (topic, place) => change.axes(plot.axes.filter((each) => each !== topic).toSpliced(place, 0, topic)),
    brush(topic, range, isFinal) {
      setRange(topic, range, isFinal);
      if (isFinal) showFields();
    },
  };

  function startSequence() {
    sequence = all.find(({ id }) => id === state.get("play")) ?? all[0];
    const last = sequence.length - 1;
    frame = Math.round(state.number("frame", sequence.id === "time" ? 0 : last, 0, last));
    playing?.abort();
    playing = new AbortController();
    const { length, noun, describe } = sequence;
    const settle = (values) => state.set(values);
    fill(playerSlot, last > 0 && player({ length, noun, describe, frame, speed: Number(state.get("speed")), show, settle, signal: playing.signal }));
  }

  function update(values) {
    const focused = document.activeElement.getAttribute("aria-label");
    if (values) state.set(values);
    if (!values || values.play) startSequence();
    const axes = readAxes(model, state);
    const nWords = WORD_COUNTS.find((each) => each === Number(state.get("words"))) ?? WORD_COUNTS.at(-1);
    plot = layOut(model, sequence, axes, readRanges(state, axes), nWords);
    const others = topicOptions(model).filter(([id]) => !axes.includes(id));
    fill(
      controls,
      choice("What to play", all.map(({ id, title }) => [id, title]), sequence.id, (play) => update({ play, frame: null })),
      choice("Words a topic", WORD_COUNTS.map((each) => [each, each]), nWords, (words) => update({ words })),
      others.length > 0 && choice("Add a topic", [["", "Choose…"], ...others], "", (topic) => change.axes([...axes, topic])),
      button("Clear the brushes", () => update({ brush: null }), { "aria-label": "Clear the brushes" }),
    );
    fill(chips, axes.map((topic) => chip(model, axes, topic, change)));
    showFields();
    redraw(element);
    // The controls were rebuilt, so the keyboard needs its place back.
    [...controls.querySelectorAll("[aria-label]"), ...chips.querySelectorAll("button")]
      .find((control) => control.getAttribute("aria-label") === focused)?.focus();
  }

  const element = figure({
    name: "parallel",
    title: "Each word’s probability in each topic",
    caption: [
      status,
      "Each line is a top word, in the colour of the topic in which it is most probable; the scale is a square root. Drag along an axis " +
        "to keep only the lines that cross there; drag its title to move it. Iterations are those of the whole corpus’s " +
        "decomposition, before any refinement; of the later ones, only some are kept.",
    ],
    rows() {
      const { values } = plot.frameAt(frame);
      return plot.lines.map(({ word, topic }, index) => ({
        [sequence.id === "time" ? "period" : "iteration"]: sequence.label(frame),
        word,
        topic,
        ...Object.fromEntries(plot.axes.map((axis, place) => [`topic_${axis}`, values[index][place]])),
      }));
    },
    draw(svg, width) {
      chart = drawParallel(svg, width, model, plot, change);
      show();
      return chart.height;
    },
  });

  state.signal.addEventListener("abort", () => playing.abort());
  update();
  return [
    heading("Convergence", "Watch the topics form", "As the decomposition converges, each topic’s words rise on its own axis and sink on the others."),
    controls,
    playerSlot,
    element,
    chips,
    h("details", { class: "ranges" }, h("summary", {}, "Set the brushes by keyboard"), fields),
  ];
}

export default { id: "convergence", title: "Convergence", render };
