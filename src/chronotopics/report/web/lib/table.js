import { h } from "./dom.js";
import { saveCsv } from "./export.js";
import { saveButton } from "./figure.js";

/**
 * A table with a CSV button. A column is `{key, title}`, and for numbers also `format`;
 * with `best` (d3.min or d3.max), its best value is set in bold. The CSV holds `saved`, by default the rows.
 */
export function table({ name, title, caption, columns, rows, saved = rows }) {
  const cell = (row, { key, format, best }, index) => {
    const value = row[key] ?? null;
    if (!format) return h(index ? "td" : "th", { scope: !index && "row" }, value ?? "");
    const isBest = best && rows.length > 1 && value === best(rows, (each) => each[key]);
    return h("td", { class: "number" }, value === null ? "–" : h(isBest ? "strong" : "span", {}, format(value)));
  };
  const head = columns.map((column) => h("th", { scope: "col", class: column.format && "number" }, column.title));
  const body = rows.map((row) => h("tr", {}, columns.map((column, index) => cell(row, column, index))));
  return h(
    "figure",
    { "data-figure": name },
    h(
      "div",
      { class: "figure-head" },
      h("h3", {}, title),
      h("span", { class: "saves" }, saveButton("CSV", title, () => saveCsv(name, saved))),
    ),
    h(
      "div",
      { class: "scroller", tabindex: 0, role: "region", "aria-label": title },
      h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
    ),
    caption && h("figcaption", {}, caption),
  );
}
