// Readers' names for topics: kept in this browser, and exported in the form that report/names.py reads.
import { download } from "./export.js";

const FORMAT_VERSION = 1;

export class Names {
  constructor(topics, fingerprint) {
    this.topics = topics;
    // A page that was made again with other names starts from those.
    this.key = `chronotopics:${fingerprint}:${JSON.stringify(topics.map((topic) => topic.name))}`;
    this.given = topics.map((topic) => topic.name);
    try {
      this.given = JSON.parse(localStorage.getItem(this.key)) ?? this.given;
    } catch {
      // Storage is closed to notebooks' frames and to some private windows.
    }
  }

  of(topic) {
    return this.given[topic] || this.topics[topic].label;
  }

  rename(topic, name) {
    this.given[topic] = name.trim();
    try {
      localStorage.setItem(this.key, JSON.stringify(this.given));
    } catch {
      // The name then lasts until the page is closed.
    }
  }

  save() {
    const named = this.topics.filter(({ id }) => this.given[id]);
    const file = {
      format_version: FORMAT_VERSION,
      n_topics: this.topics.length,
      names: Object.fromEntries(named.map(({ id }) => [id, this.given[id]])),
      labels: Object.fromEntries(named.map(({ id, label }) => [id, label])),
    };
    download("names.json", "application/json", `${JSON.stringify(file, null, 1)}\n`);
  }
}
