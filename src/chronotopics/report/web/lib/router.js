// The view and its settings live in the address, after the #. A notebook's frame has no address to keep them in.
import { h } from "./dom.js";

// A browser ignores a page that writes its address too often: Safari's limit, the lowest, is 100 times in 30 seconds.
const WRITE_GAP = 400;
const WRITE_BURST = 15;
// The reader's place, which lasts from one view to the next.
const CARRIED = ["topic", "period"];

let current, show, pending;
let writtenUntil = -Infinity;

function writeAddress(method, parameters) {
  try {
    history[method](null, "", `#${parameters}`);
  } catch {
    // The view works without it.
  }
}

/** Write the settings now if the allowance permits, and otherwise as soon as it does. */
function record() {
  clearTimeout(pending);
  const due = Math.max(writtenUntil, performance.now() - WRITE_BURST * WRITE_GAP) + WRITE_GAP;
  const wait = due - performance.now();
  pending = wait > 0 && setTimeout(record, wait + 1);
  if (pending) return;
  writtenUntil = due;
  writeAddress("replaceState", current.parameters);
}

/** What a view is given. `signal` is aborted when the reader leaves the view. */
class State {
  #leaving = new AbortController();
  signal = this.#leaving.signal;
  missing = [];

  constructor(text) {
    this.parameters = new URLSearchParams(text);
  }

  get(name) {
    return this.parameters.get(name);
  }

  /** The one of `known` that the address names. If it names another, that is dropped and the reader is told. */
  among(name, known) {
    const asked = this.get(name);
    const found = known.find((each) => String(each) === asked);
    if (asked !== null && found === undefined) {
      this.missing.push(`${name} “${asked}”`);
      this.parameters.delete(name);
    }
    return found;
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
    record();
  }

  leave() {
    this.#leaving.abort();
  }
}

function open(text) {
  clearTimeout(pending);
  pending = false;
  current?.leave();
  current = new State(text);
  show(current);
}

/** Draw the view again, where the reader is. */
export function refresh() {
  const top = scrollY;
  if (pending) writeAddress("replaceState", current.parameters);
  open(current.parameters);
  scrollTo(0, top);
}

export function go(parameters) {
  const next = new URLSearchParams(parameters);
  for (const name of CARRIED) if (!next.has(name) && current.get(name)) next.set(name, current.get(name));
  if (pending) writeAddress("replaceState", current.parameters);
  writeAddress("pushState", next);
  scrollTo(0, 0);
  open(next);
}

export const address = (parameters) => `#${new URLSearchParams(parameters)}`;

export function link(parameters, attributes, ...children) {
  return h("a", { href: address(parameters), ...attributes }, children);
}

const opensElsewhere = (event) => event.ctrlKey || event.metaKey || event.shiftKey;

/** A listener that takes a plain click from the link around its element. */
export const onClick = (act) => (event) => {
  if (opensElsewhere(event)) return;
  event.preventDefault();
  act(event);
};

export function startRouter(showState) {
  show = showState;
  addEventListener("popstate", () => open(location.hash.slice(1)));
  addEventListener("click", (event) => {
    const target = event.target.closest?.("a[href^='#']")?.getAttribute("href");
    if (!target || event.defaultPrevented || opensElsewhere(event)) return;
    event.preventDefault();
    go(target.slice(1));
  });
  open(location.hash.slice(1));
}
