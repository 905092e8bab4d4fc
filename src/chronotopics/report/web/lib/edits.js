// What a reader has named and marked. It is kept in this browser, and exported as names.json or edits.yaml.
import { download } from "./export.js";

const NAMES_FORMAT = 1;

export const tidyName = (name) => name.trim().replace(/\s+/g, " ");

/** Each value has its own key and is read when it is needed, so that one tab never overwrites another's work. */
class Shelf {
  #unsaved = new Map();

  constructor(prefix) {
    this.prefix = prefix;
  }

  get(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key));
    } catch {
      return null;
    }
  }

  set(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      // Storage is closed to notebooks' frames and to some private windows.
      this.#unsaved.set(key, value);
    }
  }
}

export class Names {
  constructor(topics, fingerprint, identity) {
    Object.assign(this, { topics, identity });
    this.shelf = new Shelf(`chronotopics:${fingerprint}:`);
    // Pages of the first release kept all names under one key.
    this.earlier = this.shelf.get(JSON.stringify(topics.map((topic) => topic.name))) ?? [];
  }

  /**
   * A typed name `replaces` those that this browser has shown or exported for the topic. If the page was built
   * with any other, someone has changed the file since, and the file wins.
   */
  given(topic) {
    const [typed, built] = [this.shelf.get(`name:${topic}`), this.topics[topic].name];
    return typed && (!built || typed.replaces.includes(built)) ? typed.name : (this.earlier[topic] ?? built);
  }

  of(topic) {
    return this.given(topic) || this.topics[topic].label;
  }

  rename(topic, name, ...seen) {
    const replaces = new Set([...(this.shelf.get(`name:${topic}`)?.replaces ?? []), this.topics[topic].name, ...seen]);
    this.shelf.set(`name:${topic}`, { name: tidyName(name), replaces: [...replaces] });
  }

  /** Pairs of an id and a name, which a page may be built with from now on. A name that was deleted is blank. */
  handOut() {
    const named = this.topics.filter(({ id, name }) => name || this.given(id)).map(({ id }) => [id, this.given(id)]);
    for (const [id, name] of named) this.rename(id, name, name);
    return named;
  }

  save() {
    const named = this.handOut();
    const file = {
      format_version: NAMES_FORMAT,
      model: this.identity,
      n_topics: this.topics.length,
      names: Object.fromEntries(named),
      labels: Object.fromEntries(named.map(([id]) => [id, this.topics[id].label])),
    };
    download("names.json", "application/json", `${JSON.stringify(file, null, 1)}\n`);
  }
}

/** JSON's strings are YAML's too, once the characters that YAML forbids or folds are escaped. */
const quoted = (text) =>
  JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** A topic's mark is "keep", "drop", "split", or the id of the topic that it is to be merged into. */
export class Marks {
  constructor(names, subtopics = []) {
    Object.assign(this, { names, subtopics, ids: names.topics.map(({ id }) => id) });
  }

  #stored(topic) {
    return this.names.shelf.get(`mark:${topic}`) ?? "keep";
  }

  /** Only a kept topic can take others in. */
  of(topic) {
    const mark = this.#stored(topic);
    return typeof mark === "number" && this.#stored(mark) !== "keep" ? "keep" : mark;
  }

  having(mark) {
    return this.ids.filter((topic) => this.of(topic) === mark);
  }

  set(topic, mark) {
    this.names.shelf.set(`mark:${topic}`, mark);
  }

  /** The topic that a subtopic's row is to be in. The mark holds its words too, since subtopics can be fitted again. */
  homeOf({ subtopic, words, topic }) {
    return this.names.shelf.get(`move:${subtopic}:${words}`) ?? topic;
  }

  move({ subtopic, words }, topic) {
    this.names.shelf.set(`move:${subtopic}:${words}`, topic);
  }

  get moving() {
    return this.subtopics.filter((row) => this.homeOf(row) !== row.topic);
  }

  save() {
    const list = (items) => `[${items.join(", ")}]`;
    const merges = this.ids.map((topic) => [topic, ...this.having(topic)]).filter((group) => group.length > 1);
    const names = this.names.handOut();
    const lines = [
      `model: ${quoted(this.names.identity)}`,
      names.length ? "names:" : "names: {}",
      ...names.map(([id, name]) => `  ${id}: ${quoted(name)}`),
      `merge: ${list(merges.map(list))}`,
      `drop: ${list(this.having("drop"))}`,
      `split: ${list(this.having("split"))}`,
      ...(this.moving.length ? ["move:", ...this.moving.map((row) => `  ${row.subtopic}: ${this.homeOf(row)}`)] : []),
    ];
    download("edits.yaml", "application/yaml", `${lines.join("\n")}\n`);
  }
}
