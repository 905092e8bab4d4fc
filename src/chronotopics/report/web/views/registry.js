// The views, in the order of their tabs. A view is {id, title, render(model, state), available?(model)}.
import convergence from "./convergence.js";
import documentView from "./document.js";
import overview from "./overview.js";
import quality from "./quality.js";
import topic from "./topic.js";
import word from "./word.js";

export const VIEWS = [overview, topic, word, documentView, convergence, quality];
