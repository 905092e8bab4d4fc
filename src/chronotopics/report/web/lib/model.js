// The payload of report/payload.py, with the questions that views ask of it. A period is an index from 0.
import { Marks, Names } from "./edits.js";
import { unpackPath } from "./unpack.js";

/** The [start, stop) of each stretch of indices that pass a test. */
export function runs(length, test) {
  const found = [];
  for (let index = 0; index < length; index++) {
    if (!test(index)) continue;
    if (found.at(-1)?.[1] === index) found.at(-1)[1]++;
    else found.push([index, index + 1]);
  }
  return found;
}

export class Model {
  #leading = new Map();
  #periods;
  #searchable;

  constructor(payload) {
    Object.assign(this, payload);
    this.names = new Names(this.topics, this.fingerprint, this.identity);
    this.marks = new Marks(this.names, this.subtopics?.rows);
    this.bylines = new Map(payload.bylines);
    this.nPeriods = this.time.labels.length;
    this.isStatic = this.nPeriods === 1;
    this.textName = this.background ? "the text outside the background" : "the text";
    this.wordIds = new Map(this.vocabulary.map((word, id) => [word, id]));
    this.#periods = new Map(this.time.labels.map((label, period) => [label, period]));
    this.#searchable = new Map(this.words.searchable.ids.map((id, row) => [id, row]));
    this.passagesByTopic = d3.group(this.passages?.items ?? [], (passage) => passage.topic);
  }

  /** "3 · Its name". */
  titleOf(topic) {
    return `${topic} · ${this.names.of(topic)}`;
  }

  smooth(topic) {
    return this.time.smooth.row(topic);
  }

  /** NaN where a period has no documents. */
  raw(topic) {
    return this.time.raw.row(topic);
  }

  peak(topic) {
    return this.periodOf(this.topics[topic].life.peak);
  }

  isDormant(topic, period) {
    return this.time.dormant.values[topic * this.nPeriods + period] > 0;
  }

  awakePeriods(topic) {
    return d3.range(this.nPeriods).filter((period) => !this.isDormant(topic, period));
  }

  /** "1861–1870", for periods from `start` up to but not including `stop`. */
  spanOf(start, stop) {
    const [first, last] = [this.time.labels[start], this.time.labels[stop - 1]];
    return first === last ? first : `${first}${first.includes("-") ? " to " : "–"}${last}`;
  }

  /** The first period in which a word is used; 0 if that is not known. */
  firstUse(wordId) {
    return this.words.firstUse[wordId] ?? 0;
  }

  periodOf(label, fallback) {
    return this.#periods.get(label) ?? fallback;
  }

  /** One column of a table's rows, with NaN in the periods that they lack. */
  byPeriod(rows, key) {
    const values = new Map(rows.map((row) => [row.period, row[key]]));
    return this.time.labels.map((label) => values.get(label) ?? NaN);
  }

  /** A function that reads a path at this period, between its two knots. */
  reader(period) {
    const { knots } = this.time;
    const left = Math.max(d3.bisectRight(knots, period) - 1, 0);
    const right = Math.min(left + 1, knots.length - 1);
    const fraction = right > left ? Math.max(period - knots[left], 0) / (knots[right] - knots[left] || 1) : 0;
    return (path) => path[left] + fraction * (path[right] - path[left]);
  }

  /** The words that can reach a topic's list, by id: each with its overall frequency and its path. */
  leading(topic) {
    if (!this.#leading.has(topic)) {
      const { ids, frequencies, paths } = this.words.leading;
      const first = d3.sum(ids.slice(0, topic), (each) => each.length);
      const entry = (id, index) => ({
        id,
        word: this.vocabulary[id],
        frequency: frequencies.values[first + index],
        path: unpackPath(paths, first + index),
      });
      this.#leading.set(topic, new Map(ids[topic].map((id, index) => [id, entry(id, index)])));
    }
    return this.#leading.get(topic);
  }

  /** Ranked by λ log p + (1 − λ) log lift, where λ is the relevance. */
  topWords(topic, period, relevance = 1, limit = this.words.listed) {
    const read = this.reader(period);
    const scored = Array.from(this.leading(topic).values(), ({ id, word, frequency, path }) => {
      const probability = read(path);
      return { id, word, frequency, probability, score: probability * frequency ** (relevance - 1) };
    });
    return scored.filter(({ id }) => this.firstUse(id) <= period).sort((a, b) => b.score - a.score).slice(0, limit);
  }

  isSearchable(wordId) {
    return this.#searchable.has(wordId);
  }

  searchableRow(wordId) {
    return this.#searchable.get(wordId);
  }

  /** A searchable word's probability in a topic, at each knot. The background comes after the last topic. */
  path(wordId, topic) {
    const { paths } = this.words.searchable;
    const fine = topic < this.topics.length && this.leading(topic).get(wordId)?.path;
    return fine || unpackPath(paths, this.#searchable.get(wordId) * paths.codes.shape[1] + topic);
  }
}
