// The view and its settings live in the address, after the #. A notebook's frame has no address to keep them in.
import { h } from "./dom.js";

let current, show;

function writeAddress(method, parameters) {
  try {
    history[method](null, "", `#${parameters}`);
  } catch {
    // The view works without it.
  }
}

/** What a view is given. `signal` is aborted when the reader leaves the view. */
class State {
  #leaving = new AbortController();
  signal = this.#leaving.signal;

  constructor(text) {
    this.parameters = new URLSearchParams(text);
  }

  get(name) {
    return this.parameters.get(name);
  }

  /** A number within bounds, or the fallback: anyone can edit an address. */
  number(name, fallback, least, most) {
    const value = Number.parseFloat(this.get(name));
    return value >= least && value <= most ? value : fallback;
  }

  /** Record settings without drawing anything; `null` removes one. */
  set(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value === null) this.parameters.delete(name);
      else this.parameters.set(name, value);
    }
    writeAddress("replaceState", this.parameters);
  }

  leave() {
    this.#leaving.abort();
  }
}

function open(text) {
  current?.leave();
  current = new State(text);
  show(current);
}

export function go(parameters) {
  const text = new URLSearchParams(parameters).toString();
  writeAddress("pushState", text);
  open(text);
  scrollTo(0, 0);
}

export const address = (parameters) => `#${new URLSearchParams(parameters)}`;

export function link(parameters, attributes, ...children) {
  return h("a", { href: address(parameters), ...attributes }, children);
}

export function startRouter(showState) {
  show = showState;
  addEventListener("popstate", () => open(location.hash.slice(1)));
  addEventListener("click", (event) => {
    const target = event.target.closest?.("a[href^='#']")?.getAttribute("href");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(target.slice(1));
  });
  open(location.hash.slice(1));
}
