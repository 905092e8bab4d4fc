import { fill, h } from "./dom.js";

const tooltip = document.getElementById("tooltip");
const GAP = 14;

/** Beside the pointer, or beside the element that the keyboard has reached. */
export function showTooltip(event, title, ...lines) {
  const box = event.target.getBoundingClientRect();
  const [x, y] = [event.clientX ?? box.x + box.width / 2, event.clientY ?? box.y + box.height / 2];
  fill(tooltip, h("strong", {}, title), lines.filter(Boolean).map((line) => h("div", {}, line)));
  tooltip.hidden = false;
  const place = (at, size, room) => Math.max(at + GAP + size < room ? at + GAP : at - GAP - size, 0);
  tooltip.style.left = `${place(x, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${place(y, tooltip.offsetHeight, innerHeight)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
