// Labelled native controls, which therefore work by keyboard and with screen readers.
import { h } from "./dom.js";

export function button(text, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, text);
}

export function field(label, control) {
  control.setAttribute("aria-label", label);
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export const named = (names) => Array.from(names, (name) => [name, name]);

/** `options` are pairs of a value and its text. */
export function choice(label, options, value, onchange) {
  const select = h(
    "select",
    { onchange: () => onchange(options[select.selectedIndex][0]) },
    options.map(([each, text]) => h("option", { value: each, selected: each === value }, text)),
  );
  return field(label, select);
}

/** The result has `set(value)`, which moves the slider without calling `oninput`. */
export function slider(label, { min = 0, max, step = 1, value, describe = String, oninput }) {
  const output = h("output", { "aria-hidden": "true" });
  const input = h("input", { type: "range", min, max, step, "aria-label": label });
  const set = (now) => {
    input.value = now;
    output.textContent = describe(now);
    input.setAttribute("aria-valuetext", describe(now));
  };
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    oninput(input.valueAsNumber);
  });
  set(value);
  return Object.assign(h("div", { class: "field slider" }, h("span", {}, label, output), input), { set });
}

export function toolbar(...controls) {
  return h("div", { class: "toolbar" }, controls);
}

export function nameField(model, topic, label, onchange) {
  const oninput = (event) => {
    model.names.rename(topic, event.target.value);
    onchange();
  };
  return field(label, h("input", { type: "text", value: model.names.given(topic), placeholder: model.topics[topic].label, oninput }));
}

/** What is to become of a topic. One that others are merged into has to stay. */
export function markChoice(model, topic, label, onchange) {
  const { marks } = model;
  const [joining, kept] = [marks.having(topic), marks.having("keep").filter((other) => other !== topic)];
  const options = joining.length
    ? [["keep", `Keep, and take in ${joining.join(", ")}`]]
    : [["keep", "Keep"], ["drop", "Drop"], ["split", "Split in two"], ...kept.map((other) => [other, `Merge into ${model.titleOf(other)}`])];
  return choice(label, options, marks.of(topic), (mark) => {
    marks.set(topic, mark);
    onchange?.();
  });
}

export function topicOptions(model) {
  return model.topics.map(({ id }) => [id, model.titleOf(id)]);
}
