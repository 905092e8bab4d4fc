// How often a word stands in the text: counted, not modelled.
import { figure } from "../lib/figure.js";
import { count, whole } from "../lib/format.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, markPeriod, periodAt, periodScale, timeAxis, valueGrid } from "./axes.js";

/** A sentence on the word's total and its first use. */
export function usage(model, wordId) {
  const { totals } = model.wordCounts;
  if (!totals[wordId]) return "It is not used in the text.";
  return `It is used ${count(totals[wordId], "time")}${model.isStatic ? "" : `, first in ${model.time.labels[model.firstUse(wordId)]}`}.`;
}

export function countsFigure(model, wordId, box, period) {
  const { edges, tokens, counts } = model.wordCounts;
  const { labels, unit } = model.time;
  const [word, own] = [model.vocabulary[wordId], counts.row(model.searchableRow(wordId))];
  const bars = d3.pairs(edges).map(([start, stop], index) => ({
    start, stop, uses: own[index], tokens: tokens[index], rate: (1e4 * own[index]) / tokens[index],
    label: stop - start > 1 ? `${labels[start]} to ${labels[stop - 1]}` : labels[start],
  }));
  return figure({
    name: "word-counts",
    title: `Uses of “${word}” in 10,000 tokens`,
    detail: () => word,
    caption: `Counted in the text, after stop words were dropped, and not smoothed. ${bars.length < labels.length ? `A bar covers several ${unit}s. ` : ""}The CSV has the counts.`,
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
