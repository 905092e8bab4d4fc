// Names, merges, splits and drops for all the topics at once, and the file that applies them.
import { button, markChoice, nameField, toolbar } from "../lib/controls.js";
import { fill, h, heading, listed } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { link } from "../lib/router.js";
import { subtopicLink } from "../lib/subtopics.js";

function render(model) {
  const slots = model.topics.map(() => h("div"));
  // A name or a mark changes what the other topics can be merged into.
  function showMarks(focused) {
    slots.forEach((slot, topic) => fill(slot, markChoice(model, topic, `Mark topic ${topic} to`, () => showMarks(topic))));
    slots[focused]?.querySelector("select").focus();
  }
  function relabel(topic) {
    for (const slot of slots) slot.querySelector(`option[value="${topic}"]`)?.replaceChildren(`Merge into ${model.titleOf(topic)}`);
  }
  const row = ({ id, share, wordIds }) => h(
    "li",
    {},
    h("p", {}, link({ view: "topic", topic: id }, {}, `Topic ${id}`), ` · ${percent(share)} · `, wordIds.map((word) => model.vocabulary[word]).join(", ")),
    nameField(model, id, `Name of topic ${id}`, () => relabel(id)),
    slots[id],
  );
  const moves = model.marks.moving.map((each) => [subtopicLink(each), ` to topic ${model.marks.homeOf(each)}`]);
  showMarks();
  return [
    heading("Edits", "Name, merge, split and drop", "Marks stay in this browser and change no chart. Export them to make a new model."),
    toolbar(button("Export edits", () => model.marks.save(), { class: "primary" }), button("Export names", () => model.names.save())),
    h(
      "p",
      { class: "note" },
      "Then run ", h("code", {}, "chronotopics edit MODEL edits.yaml --out NEW"),
      ". A split or a move needs the corpus too: give its path after edits.yaml. A merged topic takes the place and the name of the one that it is merged into.",
    ),
    moves.length > 0 && h("p", { class: "subtopics" }, h("span", {}, "Subtopics to move"), listed(moves)),
    h("ul", { class: "edits" }, model.topics.map(row)),
  ];
}

export default { id: "edits", title: "Edits", render };
