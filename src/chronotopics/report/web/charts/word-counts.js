// How often a word or phrase stands in the text: counted, not modelled.
import { figure } from "../lib/figure.js";
import { count, whole } from "../lib/format.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, markPeriod, periodAt, periodScale, timeAxis, valueGrid } from "./axes.js";

/** What the page knows of the uses of `text`, which is the vocabulary's `wordId` if that is given. It may be nothing. */
export function usesInText(model, text, wordId) {
  const { totals, counts, phrases, joinsForms, joinsPairs } = model.wordCounts;
  const row = phrases?.texts.indexOf(text);
  if (row >= 0) return { word: text, total: d3.sum(phrases.counts.row(row)), first: phrases.firstUse[row], own: phrases.counts.row(row) };
  return wordId >= 0 && {
    word: model.vocabulary[wordId], total: totals[wordId], first: model.firstUse(wordId),
    own: model.isSearchable(wordId) && counts.row(model.searchableRow(wordId)),
    hasForms: joinsForms, isPartial: joinsPairs && !phrases,
  };
}

/** A sentence on the total and the first use. */
export function usage(model, { total, first, hasForms, isPartial }) {
  if (!total) return "It is not used in the text.";
  const subject = isPartial ? "Apart from any pairs of words that took it in, it" : "It";
  return `${subject} is used ${count(total, "time")}${hasForms ? " with its other forms" : ""}${model.isStatic ? "" : `, first in ${model.time.labels[first]}`}.`;
}

export function countsFigure(model, { word, own }, box, period) {
  const { edges, tokens } = model.wordCounts;
  const { labels, unit } = model.time;
  const bars = d3.pairs(edges).map(([start, stop], index) => ({
    start, stop, uses: own[index], tokens: tokens[index], rate: (1e4 * own[index]) / tokens[index],
    label: stop - start > 1 ? `${labels[start]} to ${labels[stop - 1]}` : labels[start],
  }));
  return figure({
    name: "word-counts",
    title: `Uses of “${word}” in 10,000 tokens`,
    detail: () => word,
    caption: `Counted in the text, and not smoothed; the tokens leave out stop words. ${bars.length < labels.length ? `A bar covers several ${unit}s. ` : ""}The CSV has the counts.`,
    rows: () => bars.map((bar) => ({ word, period: bar.label, count: bar.uses, n_tokens: bar.tokens, per_10000: bar.rate })),
    draw(svg, width) {
      const frame = { ...box(width), bottom: 150 };
      const x = periodScale(model, frame);
      const y = d3.scaleLinear([0, d3.max(bars, (bar) => bar.rate) || 1], [frame.bottom, frame.top]).nice(3);
      valueGrid(svg, y, frame, y.ticks(3), y.tickFormat(3));
      for (const { start, stop, rate } of bars.filter((bar) => bar.uses)) {
        add(svg, "rect", { class: "count", x: x(start - 0.5), width: 0.9 * (x(stop) - x(start)), y: y(rate), height: y(0) - y(rate) });
      }
      timeAxis(svg, model, x, frame);
      markPeriod(svg, x, frame, period);
      svg.on("pointerleave", hideTooltip).on("pointermove", (event) => {
        const bar = bars[d3.bisectRight(edges, periodAt(x, event, svg.node())) - 1];
        showTooltip(event, bar.label, `${count(bar.uses, "use")} in ${whole(bar.tokens)} tokens`);
      });
      return frame.bottom + 22;
    },
  });
}
