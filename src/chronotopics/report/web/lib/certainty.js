// What report/certainty.py knows about one topic. Each function gives nothing if that was not asked.
import { h } from "./dom.js";
import { percent } from "./format.js";
import { unpackPath } from "./unpack.js";

export const twoPlaces = d3.format(".2f");
export const levelText = ({ level }) => d3.format(".3~p")(level);
export const halfLifeText = (value) => d3.format(",.2~r")(value);
export const pText = (value) => (value < 0.001 ? "<0.001" : value.toFixed(3));

/** {low, high} for each period. */
export function shareBand({ certainty: { shareBands } }, topic) {
  return shareBands && { low: shareBands.low.row(topic), high: shareBands.high.row(topic) };
}

export function shareBandText(model, topic, period) {
  const band = shareBand(model, topic);
  return band && `${levelText(model.certainty.shareBands)} band: ${percent(band.low[period])} to ${percent(band.high[period])}`;
}

/** {probability, low, high} at each knot, for one of `wordBands.words[topic]`. */
export function wordBand({ certainty: { wordBands } }, topic, word) {
  const row = topic * wordBands.words[0].length + wordBands.words[topic].indexOf(word);
  return Object.fromEntries(["probability", "low", "high"].map((name) => [name, unpackPath(wordBands[name], row)]));
}

function paceText({ certainty: { drift, halfLives } }, topic) {
  const [test, { half_life: life, half_life_unit: unit }] = [drift?.[topic], halfLives[topic]];
  const p = test && `p ${test.p_adjusted < 0.001 ? "< 0.001" : `= ${pText(test.p_adjusted)}`}`;
  // A half-life of noise would read as a finding.
  if (test && !test.drifts) return `Its wording changes no more than chance allows (${p}).`;
  const pace = life !== null && `has a half-life of about ${halfLifeText(life)} ${unit}`;
  if (test) return `Its wording really changes (${p})${pace ? `, and ${pace}` : ""}.`;
  return pace && `Its wording ${pace}.`;
}

/** A line on how fast and how surely a topic changes, and whether it would be found again. */
export function verdicts(model, topic) {
  const stability = model.certainty.stability?.[topic];
  const sentences = [paceText(model, topic), stability && `Under resampling it is ${stability.verdict} (${twoPlaces(stability.stability)}).`];
  return sentences.some(Boolean) && h("p", { class: "verdicts" }, sentences.filter(Boolean).join(" "));
}
