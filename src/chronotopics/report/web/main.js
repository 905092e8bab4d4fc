// Unpack the data, then show whichever view the address names.
import { h } from "./lib/dom.js";
import { drawFigures } from "./lib/figure.js";
import { Model } from "./lib/model.js";
import { link, startRouter } from "./lib/router.js";
import { hideTooltip } from "./lib/tooltip.js";
import { unpack } from "./lib/unpack.js";
import { VIEWS } from "./views/registry.js";

const model = new Model(await unpack(JSON.parse(document.getElementById("payload").textContent)));
const views = VIEWS.filter((view) => view.available?.(model) ?? true);
const main = document.querySelector("main");

function show(state) {
  const view = views.find((each) => each.id === state.get("view")) ?? views[0];
  const tab = (each) => link({ view: each.id }, { "aria-current": each === view && "page" }, each.title);
  hideTooltip();
  document.querySelector("nav").replaceChildren(...views.map(tab));
  main.replaceChildren(h("div", { class: `view view-${view.id}` }, view.render(model, state)));
  drawFigures();
  document.title = view === views[0] ? model.title : `${view.title} · ${model.title}`;
  if (document.body.dataset.view) main.focus({ preventScroll: true });
  document.body.dataset.view = view.id;
}

document.getElementById("credit").textContent = model.credit;
startRouter(show);

let width = main.clientWidth;
new ResizeObserver(() => {
  if (width !== main.clientWidth) requestAnimationFrame(drawFigures);
  width = main.clientWidth;
}).observe(main);
