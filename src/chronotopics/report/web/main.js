// Unpack the data, then show whichever view the address names.
import { h, notice } from "./lib/dom.js";
import { tidyName } from "./lib/edits.js";
import { drawFigures } from "./lib/figure.js";
import { Model } from "./lib/model.js";
import { link, refresh, startRouter } from "./lib/router.js";
import { hideTooltip } from "./lib/tooltip.js";
import { unpack } from "./lib/unpack.js";
import { VIEWS } from "./views/registry.js";

const model = new Model(await unpack(JSON.parse(document.getElementById("payload").textContent)));
const views = VIEWS.filter((view) => view.available?.(model) ?? true);
const main = document.querySelector("main");

/** A view is built anew when a control changes it or another tab saves. The reader's control, and their typing, go on. */
function resume(old, selection) {
  const control = [...main.querySelectorAll(old.localName)].find((each) => old.ariaLabel && each.ariaLabel === old.ariaLabel);
  (control ?? main).focus({ preventScroll: true });
  if (!control || !selection) return;
  if (control.value === tidyName(old.value)) control.value = old.value;
  control.setSelectionRange(...selection);
}

function show(state) {
  const focused = document.activeElement;
  const selection = Number.isInteger(focused.selectionStart) && [focused.selectionStart, focused.selectionEnd];
  const id = state.among("view", views.map((each) => each.id));
  const view = views.find((each) => each.id === id) ?? views[0];
  state.among("period", model.time.labels);
  const tab = (each) => link({ view: each.id }, { "aria-current": each === view && "page" }, each.title);
  hideTooltip();
  document.querySelector("nav").replaceChildren(...views.map(tab));
  const content = view.render(model, state);
  const missing = state.missing.length > 0 && notice(`The link names ${state.missing.join(" and ")}, which this page does not have.`);
  main.replaceChildren(h("div", { class: `view view-${view.id}` }, missing, content));
  drawFigures();
  main.querySelector("[data-arrival]")?.scrollIntoView({ block: "nearest" });
  document.title = view === views[0] ? model.title : `${view.title} · ${model.title}`;
  if (document.body.dataset.view === view.id) resume(focused, selection);
  else if (document.body.dataset.view) main.focus({ preventScroll: true });
  document.body.dataset.view = view.id;
}

document.getElementById("credit").textContent = model.credit;
startRouter(show);

// Another tab has changed a name or a mark.
let waiting;
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(model.names.shelf.prefix)) return;
  clearTimeout(waiting);
  waiting = setTimeout(refresh, 500);
});

let width = main.clientWidth;
new ResizeObserver(() => {
  if (width !== main.clientWidth) requestAnimationFrame(drawFigures);
  width = main.clientWidth;
}).observe(main);
