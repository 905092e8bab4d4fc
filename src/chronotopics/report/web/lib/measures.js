// An answer's rows are about a `topic`, or else about a named `measure`, such as a tracked subject.
import { choice } from "./controls.js";
import { go } from "./router.js";

function titleOfMeasure(model, key) {
  const [, level, id] = /^(topic|subtopic)_(\d+)$/.exec(typeof key === "number" ? `topic_${key}` : key) ?? [];
  if (level === "topic" && model.topics[id]) return model.titleOf(id);
  return level === "subtopic" && model.subtopics?.rows[id] ? `${model.subtopics.rows[id].label} (subtopic ${id})` : key;
}

/** What the address asks for among `rows`: its `title`, a test for its rows, its `address`, and the menu that chooses another. */
export function chosenMeasure(model, state, rows) {
  const keyOf = (row) => row.measure ?? row.topic;
  const keys = d3.sort(new Set(rows.map(keyOf)), (key) => (typeof key === "number" ? key : -1));
  const named = keys.filter((key) => typeof key !== "number");
  const key = state.among("measure", named) ?? keys.find((each) => String(each) === state.get("topic")) ?? keys[0];
  const titleOf = (each) => titleOfMeasure(model, each);
  const addressOf = (each) => ({ view: state.get("view"), [named.includes(each) ? "measure" : "topic"]: each });
  return {
    title: titleOf(key),
    has: (row) => keyOf(row) === key,
    address: addressOf(key),
    menu: () => choice(named.length ? "Subject or topic" : "Topic", keys.map((each) => [each, titleOf(each)]), key, (next) => go(addressOf(next))),
  };
}
