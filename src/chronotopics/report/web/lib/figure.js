// The frame around every chart: a title, a caption, and buttons that save it or list its numbers.
import { fill, h } from "./dom.js";
import { saveCsv, saveSvg } from "./export.js";

const MAX_LISTED_ROWS = 5000;
const painters = new WeakMap();

/** A chart's rows as text, for the keyboard and for screen readers. */
function listing(rows) {
  const text = (value) => (typeof value !== "number" ? String(value ?? "") : Number.isFinite(value) && d3.format(Number.isInteger(value) ? "d" : ".4~r")(value));
  const head = Object.keys(rows[0] ?? {}).map((name) => h("th", { scope: "col" }, name));
  const body = rows.slice(0, MAX_LISTED_ROWS).map((row) => h("tr", {}, Object.values(row).map((value) => h("td", {}, text(value)))));
  return [
    rows.length > body.length && h("p", { class: "note" }, `These are the first ${body.length} of ${rows.length} rows. The CSV has all.`),
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  ];
}

export function saveButton(format, title, save) {
  const attributes = { type: "button", class: "save", "aria-label": `Save as ${format}: ${title}`, onclick: save };
  return h("button", attributes, format);
}

/**
 * `draw(svg, width)` fills an empty D3 selection and returns its height. `rows()` gives the data for the CSV.
 * `name` is the stem of the saved files. `detail()` is what else they must say, such as the year, in their names and
 * under their titles; `subject()` is the topic's title. Call `redraw(element)` when the data change.
 */
export function figure({ name, title, subject, detail, caption, controls, draw, rows, hideTitle = false }) {
  const file = () => [name, ...(detail?.().match(/[\p{L}\p{M}\p{N}.]+/gu) ?? [])].join("-").slice(0, 100);
  const subtitle = () => [detail?.(), subject && `topic ${subject()}`].filter(Boolean).join("; ");
  const svg = d3.create("svg").attr("role", "group").attr("aria-label", title);
  const numbers = h("div", { class: "numbers", hidden: true, tabindex: 0, role: "region", "aria-label": `Numbers: ${title}` });
  const list = () => fill(numbers, !numbers.hidden && listing(rows()));
  function toggle({ target }) {
    target.setAttribute("aria-expanded", !numbers.toggleAttribute("hidden"));
    list();
    if (!numbers.hidden) numbers.focus();
  }
  const element = h(
    "figure",
    { "data-figure": name },
    h(
      "div",
      { class: "figure-head" },
      !hideTitle && h("h3", {}, title),
      controls,
      h(
        "span",
        { class: "saves" },
        saveButton("SVG", title, () => saveSvg(file(), svg.node(), title, subtitle())),
        saveButton("CSV", title, () => saveCsv(file(), rows())),
        h("button", { type: "button", class: "save", "aria-label": `Show the numbers: ${title}`, "aria-expanded": "false", onclick: toggle }, "Numbers"),
      ),
    ),
    numbers,
    svg.node(),
    caption && h("figcaption", {}, caption),
  );
  painters.set(element, (width) => {
    if (!width) return;
    const height = draw(svg.text(null), width);
    svg.attr("viewBox", [0, 0, width, height]).attr("width", width).attr("height", height);
    list();
  });
  return Object.assign(element, { list });
}

export function redraw(...elements) {
  // Measuring between two drawings would lay the page out again for each.
  const widths = elements.map((element) => element.clientWidth);
  elements.forEach((element, index) => painters.get(element)?.(widths[index]));
}

export function drawFigures() {
  redraw(...document.querySelectorAll("figure"));
}
