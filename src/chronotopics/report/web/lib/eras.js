// The stretches of a topic's life whose wordings differ, from report/wordings.py.
import { h } from "./dom.js";

/** Beside a topic's curve: where it does not measure the subject of its main era. */
export function subjectNotice(model, topic) {
  const eras = model.topics[topic].wordings;
  const others = eras.filter((era) => era.isOtherSubject);
  const quote = (era) => `“${era.name}” in ${era.label}`;
  return others.length > 0 && h(
    "p",
    { class: "caution" },
    h("strong", {}, "This curve joins different subjects. "),
    `The topic is ${quote(eras.find((era) => era.isMain))}, but ${new Intl.ListFormat("en").format(others.map(quote))}. ` +
      "Do not read it as the rise or fall of one subject.",
  );
}

export function eraNames(model, topic) {
  const eras = model.topics[topic].wordings;
  const item = (era) => h("li", { class: era.isOtherSubject && "other-subject" }, h("span", {}, era.label), " ", era.name);
  return eras.length > 0 && h("ol", { class: "era-names", "aria-label": "Eras whose wording differs" }, eras.map(item));
}
