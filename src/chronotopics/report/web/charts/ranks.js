// A bump chart: each word's rank in a topic, at a few times.
import { shorten } from "../lib/format.js";
import { address } from "../lib/router.js";
import { add, lineColour } from "./axes.js";
import { highlightOnHover } from "./lines.js";

const ROW = 25;
const TOP = 44;

/** `columns` are {label, words}, with no words where the topic is dormant. Returns the height. */
export function drawRanks(svg, width, columns, depth) {
  const step = width / columns.length;
  const x = (column) => (column + 0.5) * step;
  const y = (rank) => TOP + rank * ROW;
  const reach = step * 0.33;
  columns.forEach(({ label, words }, column) => {
    if (!words.length) {
      add(svg, "rect", { class: "dormant", x: x(column) - step / 2, width: step, y: TOP - 14, height: depth * ROW });
      add(svg, "text", { class: "aside", x: x(column), y: y(depth / 2 - 0.5), "text-anchor": "middle" }).text("dormant");
    }
    add(svg, "text", { class: "label", x: x(column), y: 14, "text-anchor": "middle" }).text(label);
  });
  const places = columns.flatMap(({ words }, column) => words.map(({ word }, rank) => ({ word, column, rank })));
  const byWord = d3.sort(d3.group(places, (place) => place.word), ([, own]) => -own.length);
  const holder = add(svg, "g");
  const curve = d3.linkHorizontal();
  byWord.forEach(([word, own], index) => {
    const group = add(holder, "a", { class: "series", href: address({ view: "word", word }) });
    const colour = index < 7 && own.length > 1 ? lineColour(index) : "#9aa0a6";
    const joins = d3.pairs(own).filter(([a, b]) => b.column === a.column + 1)
      .map(([a, b]) => curve({ source: [x(a.column) + reach, y(a.rank)], target: [x(b.column) - reach, y(b.rank)] }));
    add(group, "path", { class: "line", d: joins.join(""), stroke: colour, "stroke-opacity": 0.75 });
    for (const { column, rank } of own) {
      add(group, "rect", { x: x(column) - reach, y: y(rank) - 10, width: 2 * reach, height: 20, rx: 10, fill: colour, "fill-opacity": 0.16 });
      add(group, "text", { class: "rank-word", x: x(column), y: y(rank) + 4, "text-anchor": "middle" }).text(shorten(word, 2 * reach + 4));
    }
  });
  highlightOnHover(holder.selectChildren());
  return y(depth - 0.5);
}
