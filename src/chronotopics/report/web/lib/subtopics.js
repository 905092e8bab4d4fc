// The subtopics of report/subtopics.py: their curves, a search among them, and their parts in a topic's rises.
import { link } from "./router.js";
import { tokensOf } from "./search.js";
import { unpackPath } from "./unpack.js";

const LEAST_RISE = 0.2; // of a curve's height
const SLOW = 0.5; // of a climb's mean slope
const LEAST_PART = 0.1; // of a rise
const NAMED_PARTS = 4;

export const subtopicsOf = (model, topic) => model.subtopics.rows.filter((row) => row.topic === topic);
export const subtopicAddress = ({ subtopic, topic }) => ({ view: "subtopics", subtopic, topic });
export const subtopicLink = (row) => link(subtopicAddress(row), {}, row.label);
export const byPeak = (model, rows) => d3.sort(rows, (row) => model.periodOf(row.peak));

export function subtopicCurve({ subtopics, time }, subtopic) {
  const raw = subtopics.raw ? unpackPath(subtopics.raw, subtopic).map((share, period) => (time.documents[period] ? share : NaN)) : [];
  return { smooth: unpackPath(subtopics.smooth, subtopic), raw };
}

/** Those with the query in their name come first, then in their phrases, then with all of its words among theirs. */
export function findSubtopics(model, query) {
  const asked = tokensOf(query);
  const has = (text, words) => ` ${tokensOf(text).join(" ")}`.includes(` ${words}`);
  function place({ label, phrases, words }) {
    const found = [label, ...phrases.split("; ")].findIndex((text) => has(text, asked.join(" ")));
    if (found >= 0) return found;
    return asked.every((word) => has(`${label} ${phrases} ${words}`, word)) ? Infinity : NaN;
  }
  return asked.length ? d3.sort((model.subtopics?.rows ?? []).filter((row) => place(row) >= 0), place) : [];
}

/** The [trough, peak] of each large climb. A small dip does not end one, and a slow start or end is no part of it. */
function climbs(curve) {
  const [least, found] = [LEAST_RISE * d3.max(curve), []];
  let [trough, peak] = [0, 0];
  [...curve, -Infinity].forEach((share, period) => {
    const hasRisen = curve[peak] - curve[trough] >= least;
    if (hasRisen && share < curve[peak] - least) found.push([trough, peak]);
    if (share < (hasRisen ? curve[peak] - least : curve[trough])) trough = peak = period;
    else if (share > curve[peak]) peak = period;
  });
  return found.map(([start, stop]) => {
    const slow = (SLOW * (curve[stop] - curve[start])) / (stop - start);
    const lead = (period) => curve[period] - slow * period;
    const end = d3.greatest(d3.range(start, stop + 1), lead);
    return [d3.least(d3.range(start, end + 1), lead), end];
  });
}

/** Each rise of a topic as {start, stop, parts}; a part is a subtopic's row, with its `gain` in that time. */
export function rises(model, topic) {
  const [own, whole] = [subtopicsOf(model, topic), model.smooth(topic)];
  const curves = own.map(({ subtopic }) => subtopicCurve(model, subtopic).smooth);
  return climbs(whole).map(([start, stop]) => {
    const parts = d3.sort(own.map((row, index) => ({ ...row, gain: curves[index][stop] - curves[index][start] })), (part) => -part.gain);
    const isLarge = ({ gain }, place) => !place || gain >= LEAST_PART * (whole[stop] - whole[start]);
    return { start, stop, parts: parts.filter(isLarge).slice(0, NAMED_PARTS) };
  });
}
