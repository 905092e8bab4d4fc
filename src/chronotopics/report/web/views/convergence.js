// The view of chapter 7 of the thesis: words in parallel coordinates, played through iterations or through time.
import { lineColour, thinned } from "../charts/axes.js";
import { drawParallel } from "../charts/parallel.js";
import { button, choice, field, toolbar } from "../lib/controls.js";
import { fill, h, heading, notice } from "../lib/dom.js";
import { figure, redraw } from "../lib/figure.js";
import { player } from "../lib/player.js";
import { sequences } from "../lib/sequences.js";

const DEFAULT_TOPICS = 5;
const AXIS_WIDTH = 160; // that leaves room for its words
const WORD_COUNTS = [3, 5, 10];
const USUAL_FRAMES = 0.8;

const ceilingOf = ({ values }) => Math.min(1.05 * d3.max(values.flat()), 1);

function readAxes(model, state) {
  const asked = (state.get("axes") ?? "").split("-").filter((text) => /^\d+$/.test(text)).map(Number);
  const known = [...new Set(asked)].filter((topic) => topic < model.topics.length);
  const unknown = asked.filter((topic) => !known.includes(topic));
  if (unknown.length) state.missing.push(`topic “${unknown.join(", ")}”`);
  return known.length ? known : model.topics.slice(0, Math.min(Math.max(innerWidth / AXIS_WIDTH, 2), DEFAULT_TOPICS)).map(({ id }) => id);
}

function readRanges(state, axes) {
  const triples = (state.get("brush") ?? "").split("*").map((text) => text.split("_").map(Number));
  const valid = triples.filter(([topic, low, high]) => axes.includes(topic) && low <= high);
  return new Map(valid.map(([topic, ...range]) => [topic, range]));
}

/** The scale holds still at `usual` through the animation, but for the frames that overflow it. `frameAt(frame)` gives that frame's lines and their values. */
function layOut(model, sequence, axes, ranges, nWords) {
  const tracks = new Map();
  function frameAt(frame) {
    const dormant = new Set(axes.filter((topic) => sequence.isDormant(topic, frame)));
    const ids = [...new Set(axes.flatMap((topic) => sequence.leaders(topic, frame).slice(0, nWords)))];
    for (const id of ids) if (!tracks.has(id)) tracks.set(id, axes.map((topic) => sequence.track(id, topic)));
    const values = ids.map((id) => tracks.get(id).map((track, place) => (dormant.has(axes[place]) ? NaN : track(frame))));
    const lines = ids.map((id, index) => ({ word: model.vocabulary[id], topic: axes[d3.maxIndex(values[index])] }));
    return { lines, values, dormant };
  }
  const usual = d3.quantile(thinned(sequence.length, 100), USUAL_FRAMES, (frame) => ceilingOf(frameAt(frame))) || 1;
  return { sequence, axes, ranges, frameAt, usual, ceiling: usual };
}

const axisTitle = (sequence, axis) => `${axis} · ${sequence.nameOf(axis)}`;

function chip({ sequence, axes }, topic, change) {
  const place = axes.indexOf(topic);
  const action = (text, name, idle, run) =>
    button(text, () => idle || run(), { "aria-label": name, "aria-disabled": String(idle) });
  return h(
    "li",
    { style: `--colour: ${lineColour(d3.sort(axes).indexOf(topic))}` },
    axisTitle(sequence, topic),
    action("←", `Move axis ${topic} left`, place === 0, () => change.move(topic, place - 1)),
    action("→", `Move axis ${topic} right`, place === axes.length - 1, () => change.move(topic, place + 1)),
    action("×", `Remove axis ${topic}`, axes.length === 1, () => change.axes(axes.filter((each) => each !== topic))),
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
    return [field(`Axis ${topic} from, %`, inputs[0]), field(`Axis ${topic} up to, %`, inputs[1])];
  });
}

function render(model, state) {
  const all = sequences(model);
  const [controls, chips, fields, status] = [toolbar(), h("ul", { class: "chips" }), toolbar(), h("span")];
  const playerSlot = h("div");
  let sequence, frame, plot, chart, playing;

  function show(next = frame) {
    frame = next;
    const now = plot.frameAt(frame);
    const ceiling = Math.max(plot.usual, ceilingOf(now) || 0);
    if (ceiling !== plot.ceiling) {
      plot.ceiling = ceiling;
      redraw(element);
    }
    const source = sequence.id === "time"
      ? `Each line is one of the topics’ top words${model.isStatic ? "" : ` in ${sequence.label(frame)}`}.`
      : "Each axis is a vector of the whole corpus’s decomposition, named by its top words in the end, and each line is one of those words. " +
        "The vectors are only where a fit starts, so they differ from the fitted topics. Of the later iterations, only some are kept.";
    status.textContent = `${chart?.show(now)} of ${now.lines.length} words are shown. ${chart?.hasWords ? "" : "Remove an axis to make room for their names. "}${source} `;
    element.list();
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
    const period = model.periodOf(state.get("period"));
    sequence = all.find(({ id }) => id === state.get("play")) ?? all.at(period === undefined ? 0 : -1);
    const [last, isTime] = [sequence.length - 1, sequence.id === "time"];
    frame = Math.round(state.number("frame", isTime ? (period ?? 0) : last, 0, last));
    playing?.abort();
    playing = new AbortController();
    const { length, noun, describe } = sequence;
    const settle = (values) => state.set(isTime ? { ...values, frame: null, period: sequence.label(values.frame) } : { ...values, play: sequence.id });
    fill(playerSlot, last > 0 && player({ length, noun, describe, frame, speed: Number(state.get("speed")), show, settle, signal: playing.signal }));
  }

  function update(values) {
    const focused = document.activeElement.getAttribute("aria-label");
    if (values) state.set(values);
    if (!values || values.play) startSequence();
    const axes = readAxes(model, state);
    const nWords = WORD_COUNTS.find((each) => each === Number(state.get("words"))) ?? WORD_COUNTS.at(-1);
    plot = layOut(model, sequence, axes, readRanges(state, axes), nWords);
    const others = model.topics.filter(({ id }) => !axes.includes(id)).map(({ id }) => [id, axisTitle(sequence, id)]);
    fill(
      controls,
      choice("What to play", all.map(({ id, title }) => [id, title]), sequence.id, (play) => update({ play, frame: null })),
      choice("Words an axis", WORD_COUNTS.map((each) => [each, each]), nWords, (words) => update({ words })),
      others.length > 0 && choice("Add an axis", [["", "Choose…"], ...others], "", (topic) => change.axes([...axes, topic])),
      button("Clear the brushes", () => update({ brush: null }), { "aria-label": "Clear the brushes" }),
    );
    fill(chips, axes.map((topic) => chip(plot, topic, change)));
    showFields();
    redraw(element);
    // The controls were rebuilt, so the keyboard needs its place back.
    [...controls.querySelectorAll("[aria-label]"), ...chips.querySelectorAll("button")]
      .find((control) => control.getAttribute("aria-label") === focused)?.focus();
  }

  const element = figure({
    name: "parallel",
    title: "Each word’s probability on each axis",
    caption: [
      status,
      "A line has the colour of the axis on which it stands highest now; the scale is a square root. Drag along an axis " +
        "to keep only the lines that cross there; drag its title to move it.",
    ],
    detail: () => `${sequence.id === "time" ? "" : `${sequence.id} iteration `}${sequence.label(frame)}, ${sequence.axisNoun}s ${plot.axes.join(", ")}`,
    rows() {
      const { lines, values } = plot.frameAt(frame);
      return (lines.length ? lines : [{}]).map(({ word, topic }, index) => ({
        [sequence.id === "time" ? "period" : "iteration"]: sequence.label(frame),
        word,
        [sequence.axisNoun]: topic,
        ...Object.fromEntries(plot.axes.map((axis, place) => [`${sequence.axisNoun}_${axis}`, values[index]?.[place]])),
      }));
    },
    draw(svg, width) {
      chart = drawParallel(svg, width, plot, change);
      show();
      return chart.height;
    },
  });

  state.signal.addEventListener("abort", () => playing.abort());
  update();
  return [
    heading("Convergence", "Watch the topics form", "As the decomposition converges, each vector’s words rise on its own axis and sink on the others. Or play the fitted topics through time."),
    all.length === 1 && notice("This model has no iterations to play: they are not kept once topics are merged, split, dropped or added. The page of the model as it was fitted has them."),
    controls,
    playerSlot,
    element,
    chips,
    h("details", { class: "ranges" }, h("summary", {}, "Set the brushes by keyboard"), fields),
  ];
}

export default { id: "convergence", title: "Convergence", render };
