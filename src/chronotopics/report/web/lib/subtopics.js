// The subtopics of report/subtopics.py: their curves, a search among them, and their parts in a topic's rises.
import { link } from "./router.js";
import { patternOf, tokensOf } from "./search.js";
import { unpackPath } from "./unpack.js";

const LEAST_RISE = 0.2; // of a curve's height
const SLOW = 0.5; // of a climb's mean slope
const ONSET = 0.1; // of a climb: a smoothed curve lifts a little before the text does
const LEAST_PART = 0.1; // of a rise
const NAMED_PARTS = 4;
const [ENDING, LEAST_STEM] = [3, 5]; // letters

export const subtopicsOf = (model, topic) => model.subtopics.rows.filter((row) => row.topic === topic);
export const subtopicAddress = ({ subtopic, topic }) => ({ view: "subtopics", subtopic, topic });
export const subtopicLink = (row) => link(subtopicAddress(row), {}, row.label);
export const byPeak = (model, rows) => d3.sort(rows, (row) => model.periodOf(row.peak));

export function subtopicCurve({ subtopics, time }, subtopic) {
  const raw = subtopics.raw ? unpackPath(subtopics.raw, subtopic).map((share, period) => (time.documents[period] ? share : NaN)) : [];
  return { smooth: unpackPath(subtopics.smooth, subtopic), raw };
}

const anyForm = (word) => (word.length > LEAST_STEM ? `${word.slice(0, Math.max(word.length - ENDING, LEAST_STEM))}*` : word);

/**
 * Those that have the query whole come first, and among them those that have it in their name; then those with a word
 * that starts so, or with its words apart. Only if there are none, those with any of its words, or else with
 * another form of one: “terrorism” finds “terrorists”. Each has the `match`.
 */
export function findSubtopics(model, query) {
  const asked = tokensOf(query);
  const texts = new Map(asked.length ? model.subtopics?.rows.map((row) => [row, [row.label, ...row.phrases.split("; "), ...row.words.split(" ")]]) : []);
  function having(phrases, isWanted = () => true) {
    const pattern = patternOf(phrases);
    const places = [...texts].map(([row, own]) => ({ row, place: own.findIndex((text) => pattern.test(text)) }));
    return d3.sort(places.filter(({ row, place }) => place >= 0 && isWanted(row)), ({ place }) => place)
      .map(({ row, place }) => ({ ...row, match: texts.get(row)[place] }));
  }
  const starts = asked.map((word) => `${word}*`);
  const hasAll = (row) => starts.every((start) => patternOf([start]).test(texts.get(row).join(" ")));
  const known = asked.filter((word) => model.wordIds.has(word));
  const whole = [...having([asked.join(" ")]), ...having([`${asked.join(" ")}*`]), ...having(starts, hasAll)];
  const found = [whole, having(known), having(known.map(anyForm))].find((rows) => rows.length) ?? [];
  return d3.groups(found, (row) => row.subtopic).map(([, [first]]) => first);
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
    const foot = d3.least(d3.range(start, end + 1), lead);
    const line = curve[foot] + ONSET * (curve[end] - curve[foot]);
    return [d3.range(foot, end).findLast((period) => curve[period] <= line) ?? foot, end];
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
