// What report/certainty.py knows about one topic. Each function gives nothing if that was not asked.
import { h } from "./dom.js";
import { percent } from "./format.js";
import { unpackPath } from "./unpack.js";

// Scores are rounded down and p-values up, so that none is shown on the wrong side of the line that judges it.
export const twoPlaces = (value) => (Math.floor(100 * value + 1e-12) / 100).toFixed(2);
export const levelText = ({ level }) => d3.format(".3~p")(level);
export const pText = (value) => (value < 0.001 ? "<0.001" : (Math.ceil(1000 * value - 1e-9) / 1000).toFixed(3));

/** What a row's test or interval counted as one observation. An older answer may not say. */
export const unitName = (cluster) => (cluster || "source").replace("source_id", "source");
export const unitText = ({ cluster }) => (cluster ? ` Clustered by ${unitName(cluster)}.` : "");

/** "about 40", or "over 120" for a half-life beyond the topic's own life: that would be an extrapolation. */
export function halfLifeText(model, topic) {
  const [{ half_life: halfLife }, awake] = [model.certainty.halfLives[topic], model.awakePeriods(topic)];
  if (halfLife === null || !awake.length) return null;
  const life = (awake.at(-1) - awake[0] + 1) * model.certainty.unitsInPeriod;
  return halfLife > life ? `over ${d3.format(",.6~r")(life)}` : `about ${d3.format(",.2~r")(halfLife)}`;
}

export function bandKey({ certainty: { shareBands } }) {
  if (!shareBands) return "";
  return `The blue shading around a curve is its ${levelText(shareBands)} band: how far the curve moves when whole sources are drawn ` +
    `again at random${shareBands.refits === 0 ? ", with the topics taken as known" : ""}. A rise or fall that is small beside the band may be chance.${unitText(shareBands)}`;
}

/** {low, high} for each period, and their `level`. */
export function shareBand({ certainty: { shareBands } }, topic) {
  return shareBands && { low: shareBands.low.row(topic), high: shareBands.high.row(topic), level: shareBands.level };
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

function paceText(model, topic) {
  const { drift, halfLives } = model.certainty;
  const [test, life, unit] = [drift?.[topic], halfLifeText(model, topic), halfLives[topic].half_life_unit];
  const p = test && `p ${test.p_adjusted < 0.001 ? "< 0.001" : `= ${pText(test.p_adjusted)}`}`;
  // A half-life of noise would read as a finding.
  if (test && !test.drifts) return `Its wording changes no more than chance allows (${p}).`;
  const pace = life && `has a half-life of ${life} ${unit}${life.startsWith("over") ? ", too long to measure in this corpus" : ""}`;
  if (test) return `Its wording really changes (${p})${pace ? `, and ${pace}` : ""}.`;
  return pace && `Its wording ${pace}.`;
}

function lifeText(model, topic) {
  if (!model.awakePeriods(topic).length) return "It is dormant throughout.";
  const { life } = model.topics[topic];
  const ends = [["born", "is born"], ["died", "dies"]].map(([end, verb]) => {
    const [earliest, latest] = [life[`${end}_earliest`], life[`${end}_latest`]];
    return life[end] && `${verb} in ${life[end]}${earliest === latest ? "" : ` (${earliest} to ${latest})`}`;
  });
  return ends.some(Boolean) && `It ${ends.filter(Boolean).join(" and ")}.`;
}

/** A line on when a topic lives, how fast and how surely it changes, and whether it would be found again. */
export function verdicts(model, topic) {
  const stability = model.certainty.stability?.[topic];
  const sentences = [lifeText(model, topic), paceText(model, topic), stability && `Under resampling it is ${stability.verdict} (${twoPlaces(stability.stability)}).`];
  return sentences.some(Boolean) && h("p", { class: "verdicts" }, sentences.filter(Boolean).join(" "));
}
