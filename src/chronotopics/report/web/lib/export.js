// Saving a chart as SVG, and its data as CSV.
import { h } from "./dom.js";
import { shorten } from "./format.js";

const STYLES = [
  "display", "fill", "fill-opacity", "font-family", "font-size", "font-style", "font-weight", "opacity",
  "paint-order", "stroke", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "stroke-opacity",
  "stroke-width", "text-anchor",
];
const MARGIN = 16;
const TITLE_HEIGHT = 28;
const SUBTITLE_HEIGHT = 18;

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function cell(value) {
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return "";
    return Number.isInteger(value) ? value : Number(value.toPrecision(6));
  }
  // The apostrophe stops a spreadsheet from running the cell.
  return typeof value === "string" && /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
}

/** `rows` are objects with the same keys. The byte-order mark makes Excel read UTF-8. */
export function saveCsv(name, rows) {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((line) => line.map(cell));
  download(`${name}.csv`, "text/csv", `\uFEFF${d3.csvFormatRows(lines)}\n`);
}

/** The copy carries its styles as attributes, and its title, so that it stands alone. */
export function saveSvg(name, svg, title, subtitle) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((node, index) => {
    const style = getComputedStyle(node);
    for (const property of STYLES) copies[index].setAttribute(property, style.getPropertyValue(property));
    copies[index].removeAttribute("href");
  });
  copy.querySelectorAll(".screen-only").forEach((node) => node.remove());
  const box = svg.viewBox.baseVal;
  const above = TITLE_HEIGHT + (subtitle ? SUBTITLE_HEIGHT : 0);
  const [x, y] = [-MARGIN, -MARGIN - above];
  const [width, height] = [box.width + 2 * MARGIN, box.height + 2 * MARGIN + above];
  const root = d3.select(copy).attr("viewBox", [x, y, width, height]).attr("width", width).attr("height", height);
  root.append("rect").lower().attr("x", x).attr("y", y).attr("width", width).attr("height", height).attr("fill", "white");
  const head = root.append("text").attr("y", 14 - above).attr("font-family", getComputedStyle(svg).fontFamily).attr("font-size", 14)
    .attr("font-weight", 600).text(shorten(title, box.width, 14));
  head.append("tspan").attr("x", 0).attr("dy", SUBTITLE_HEIGHT).attr("font-size", 12).attr("font-weight", 400).text(shorten(subtitle, box.width));
  // XML has no way to write most control characters.
  const text = new XMLSerializer().serializeToString(copy).replace(/[^\P{Cc}\t\n]/gu, "\uFFFD");
  download(`${name}.svg`, "image/svg+xml", text);
}
