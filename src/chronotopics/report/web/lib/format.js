export const whole = d3.format(",d");
export const percent = d3.format(".1%");
export const tickPercent = d3.format(".4~p");

/** A word's probability, which may be tiny, to a number of significant digits. */
export const probability = (value, digits = 3) => (value < 1e-6 ? "<0.0001%" : d3.format(`.${digits}p`)(value));

/** A share, with more places where it is small. */
export const share = (value) => d3.format(value < 0.01 ? ".2%" : ".1%")(value);

// Differences of shares, in percentage points.
export const points = (value) => d3.format("+.1f")(100 * value);
export const finePoints = (value) => d3.format("+.2f")(100 * value);
export const pointsWithin = (value, low, high, format = points) =>
  (value === null ? "–" : `${format(value)}${Number.isFinite(low) ? ` (${format(low)} to ${format(high)})` : ""}`);

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
/** An id that is a bare number would be read as a year. */
export const sourceName = (id) => (/^\d+$/.test(id) ? `source no. ${id}` : id);
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const ruler = document.createElement("canvas").getContext("2d");
const family = getComputedStyle(document.documentElement).getPropertyValue("--sans");

/** The width of a chart's label, which is at most this: it is measured in bold. */
export function textWidth(text, size = 12) {
  ruler.font = `600 ${size}px ${family}`;
  return ruler.measureText(text).width;
}

export function shorten(text, width, size = 12) {
  if (textWidth(text, size) <= width) return text;
  const letters = [...text].slice(0, Math.max(width / 3, 1));
  while (letters.length > 1 && textWidth(`${letters.join("")}…`, size) > width) letters.pop();
  return `${letters.join("").replace(/[, ]+$/, "")}…`;
}
