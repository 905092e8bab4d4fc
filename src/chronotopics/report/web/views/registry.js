// The views, in the order of their tabs. A view is {id, title, render(model, state), available?(model)}.
import background from "./background.js";
import certainty from "./certainty.js";
import convergence from "./convergence.js";
import documentView from "./document.js";
import edits from "./edits.js";
import emerging from "./emerging.js";
import events from "./events.js";
import forecast from "./forecast.js";
import groups from "./groups.js";
import interruption from "./interruption.js";
import leaders from "./leaders.js";
import overview from "./overview.js";
import quality from "./quality.js";
import regression from "./regression.js";
import robustness from "./robustness.js";
import subjects from "./subjects.js";
import subtopics from "./subtopics.js";
import topic from "./topic.js";
import word from "./word.js";

export const VIEWS = [
  overview, topic, subtopics, emerging, subjects, word, background, documentView,
  events, groups, leaders, interruption, regression, robustness, forecast,
  convergence, certainty, quality, edits,
];
