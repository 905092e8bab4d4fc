// What the parallel coordinates can play: a decomposition's iterations, or the fitted topics through time.
import { capitalise } from "./format.js";

const NAME_WORDS = 3;

function iterationSequence(model, method) {
  const { ids, colouring, methods } = model.iterations;
  const { steps, vectors, leaders } = methods[method];
  const rows = new Map(ids.map((id, row) => [id, colouring.row(row)]));
  return {
    id: method,
    title: capitalise(model.quality.methodNames[method] ?? method),
    noun: "Iteration",
    length: steps.length,
    label: (frame) => steps[frame][0],
    describe: (frame) => `${steps[frame][0]} of ${steps.at(-1)[0]} · residual ${steps[frame][1].toFixed(4)}`,
    isDormant: () => false,
    axisNoun: "vector",
    nameOf: (axis) => leaders[axis].slice(0, NAME_WORDS).map((id) => model.vocabulary[id]).join(", "),
    leaders: (axis) => leaders[axis],
    track: (wordId, topic) => (frame) => {
      const [row, vector] = [rows.get(wordId), vectors.row(frame * model.topics.length + topic)];
      let sum = 0;
      for (let axis = 0; axis < row.length; axis++) sum += row[axis] * vector[axis];
      return Math.max(sum, 0);
    },
  };
}

function timeSequence(model) {
  const { labels, documents, unit } = model.time;
  const readers = labels.map((_, period) => model.reader(period));
  return {
    id: "time",
    title: model.isStatic ? "The fitted topics" : "The fitted topics, through time",
    noun: capitalise(unit),
    length: model.nPeriods,
    label: (period) => labels[period],
    describe: (period) => labels[period] + (documents[period] ? "" : " · no documents"),
    isDormant: (topic, period) => model.isDormant(topic, period),
    axisNoun: "topic",
    nameOf: (topic) => model.names.of(topic),
    leaders: (topic, period) => (model.isDormant(topic, period) ? [] : model.topWords(topic, period)).map(({ id }) => id).filter((id) => model.isSearchable(id)),
    track(wordId, topic) {
      const path = model.path(wordId, topic);
      return (period) => (period < model.firstUse(wordId) ? 0 : readers[period](path));
    },
  };
}

/**
 * The model's own method comes first. `leaders(topic, frame)` are the ids of the words to draw, the best first.
 * `track(wordId, topic)` gives a probability as a function of the frame. A decomposition's axes are its own vectors,
 * which are not the fitted topics, so each sequence names its axes.
 */
export function sequences(model) {
  const methods = d3.sort(Object.keys(model.iterations.methods), (method) => method !== model.quality.method);
  return [...methods.map((method) => iterationSequence(model, method)), timeSequence(model)];
}
