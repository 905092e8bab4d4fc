// The paths of a topic's leading words, each within its band.
import { levelText, wordBand } from "../lib/certainty.js";
import { choice } from "../lib/controls.js";
import { figure, redraw } from "../lib/figure.js";
import { probability, tickPercent } from "../lib/format.js";
import { address } from "../lib/router.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, lineColour, periodAt, periodScale, thinned, timeAxis, valueGrid } from "./axes.js";
import { drawLines } from "./lines.js";
import { shadeDormant } from "./prevalence.js";

const SLOTS = ["first", "second"];
const UNUSED = { probability: 0, low: 0, high: 0 };
const NO_VALUES = { probability: NaN, low: NaN, high: NaN };

export function wordBandsFigure(model, topic, state) {
  const { wordBands } = model.certainty;
  if (!wordBands) return null;
  const words = wordBands.words[topic];
  const { rising, falling } = model.certainty.drift?.[topic] ?? {};
  const usual = [falling, rising].map((moved, slot) => moved?.split(" ").find((word) => words.includes(word)) ?? words[slot] ?? words[0]);
  const chosen = () => SLOTS.map((name, slot) => (words.includes(state.get(name)) ? state.get(name) : usual[slot]));
  const readers = model.time.labels.map((_, period) => model.reader(period));
  const paths = () => chosen().map((word) => {
    const [band, first] = [wordBand(model, topic, word), model.firstUse(model.wordIds.get(word))];
    const at = (read, period) => (period < first ? UNUSED : { probability: read(band.probability), low: read(band.low), high: read(band.high) });
    return { word, at: readers.map(at) };
  });
  const picker = (name, slot) => choice(slot ? "Against" : "Word", d3.sort(words).map((word) => [word, word]), chosen()[slot], (word) => {
    state.set({ [name]: word });
    redraw(element);
  });
  const element = figure({
    name: `word-bands-topic-${topic}`,
    title: "Two words through time",
    subject: () => model.titleOf(topic),
    detail: () => chosen().join(" and "),
    controls: SLOTS.map(picker),
    caption: `Each word’s probability in the topic, shaded by its ${levelText(wordBands)} band: how far the line moves in refits on halves of the sources. A band holds at each time by itself, not for the whole path at once.`,
    rows: () => paths().flatMap(({ word, at }) => at.map((values, period) => ({
      topic, word, period: model.time.labels[period], ...(model.isDormant(topic, period) ? NO_VALUES : values), dormant: model.isDormant(topic, period),
    }))),
    draw(svg, width) {
      const box = { left: 52, right: width - Math.min(width * 0.25, 130), top: 8, bottom: 220 };
      const [shown, x, periods] = [paths(), periodScale(model, box), thinned(model.nPeriods, width)];
      const isAwake = (period) => !model.isDormant(topic, period);
      const highest = d3.max(shown, ({ at }) => d3.max(periods.filter(isAwake), (period) => at[period].high));
      const y = d3.scaleLinear([0, highest || 1], [box.bottom, box.top]).nice(4);
      shadeDormant(svg, model, topic, x, box);
      valueGrid(svg, y, box, y.ticks(4), tickPercent);
      timeAxis(svg, model, x, box);
      shown.forEach(({ at }, slot) => {
        const area = d3.area(x, (period) => y(at[period].low), (period) => y(at[period].high)).defined(isAwake).digits(1);
        add(svg, "path", { class: "interval", d: area(periods) }).style("fill", lineColour(slot));
      });
      const series = shown.map(({ word, at }) => ({
        label: word,
        href: address({ view: "word", word }),
        points: periods.map((period) => [x(period), isAwake(period) ? y(at[period].probability) : NaN]),
      }));
      drawLines(svg, box, series, width - box.right);
      svg.on("pointerleave", hideTooltip).on("pointermove", (event) => {
        const period = periodAt(x, event, svg.node());
        const line = ({ word, at: { [period]: now } }) =>
          `${word}: ${probability(now.probability, 2)} (${probability(now.low, 2)} to ${probability(now.high, 2)})`;
        showTooltip(event, model.time.labels[period], ...(isAwake(period) ? shown.map(line) : ["Dormant"]));
      });
      return 242;
    },
  });
  return element;
}
