/** Make an element. Strings become text and never markup; `on…` attributes are listeners. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (![false, null, undefined].includes(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children, skipping `false`, `null` and `undefined`. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Elements in a line. They may hold commas themselves. */
export const listed = (items) => items.map((item, index) => [index > 0 && " · ", item]);

export function section(title, introduction, ...children) {
  return h("section", {}, h("h2", {}, title), introduction && h("p", { class: "note" }, introduction), children);
}

export function heading(kicker, title, summary) {
  return h(
    "header",
    { class: "heading" },
    h("p", { class: "kicker" }, kicker),
    h("h1", {}, title),
    summary && h("p", { class: "summary" }, summary),
  );
}

export function notice(...text) {
  return h("p", { class: "notice" }, text);
}
