// How often a word or phrase stands in the text: counted, not modelled.
import { choice, named } from "../lib/controls.js";
import { figure, redraw } from "../lib/figure.js";
import { count, whole } from "../lib/format.js";
import { folded, termsOf, tokensOf } from "../lib/search.js";
import { hideTooltip, showTooltip } from "../lib/tooltip.js";
import { add, markPeriod, periodAt, periodScale, timeAxis, valueGrid } from "./axes.js";

/** What the page knows of the uses of all of `query`, and never of a part of it. It may be nothing. */
export function usesInText(model, query) {
  if (!model.wordCounts) return null;
  const { totals, counts, phrases, joinsForms, joinsPairs } = model.wordCounts;
  const [text, terms] = [tokensOf(query).join(" "), termsOf(model, query)];
  const row = phrases?.texts.indexOf(text);
  if (row >= 0) return { word: text, total: d3.sum(phrases.counts.row(row)), first: phrases.firstUse[row], own: phrases.counts.row(row) };
  const id = terms.length === 1 ? terms[0].id : undefined;
  return id >= 0 && {
    word: model.vocabulary[id], total: totals[id], first: model.firstUse(id),
    own: model.isSearchable(id) && counts.row(model.searchableRow(id)),
    hasForms: joinsForms, isPartial: joinsPairs && (!phrases || joinsForms || text.includes(" ")),
  };
}

/** A sentence on the total and the first use. */
export function usage(model, { total, first, hasForms, isPartial }) {
  if (!total) return "It is not used in the text.";
  const subject = isPartial ? "Apart from any pairs of words that took it in, it" : "It";
  return `${subject} is used ${count(total, "time")}${hasForms ? " with its other forms" : ""}${model.isStatic ? "" : `, first in ${model.time.labels[first]}`}.`;
}

/** `bars()` are {start, stop, label, rate, text}, in periods. `box(width)` gives the margins, and the rest is as for `figure`. */
export function ratesFigure(model, bars, { box = (width) => ({ left: 0, right: width, top: 12 }), period, ...about }) {
  return figure({
    ...about,
    draw(svg, width) {
      const [frame, drawn] = [{ ...box(width), bottom: 120 }, bars()];
      const x = periodScale(model, frame);
      const y = d3.scaleLinear([0, d3.max(drawn, (bar) => bar.rate) || 1], [frame.bottom, frame.top]).nice(3);
      for (const { start, stop, rate } of drawn.filter((bar) => bar.rate > 0)) {
        add(svg, "rect", { class: "count", x: x(start - 0.5), width: 0.9 * (x(stop) - x(start)), y: y(rate), height: y(0) - y(rate) });
      }
      valueGrid(svg, y, frame, y.ticks(3).slice(1), y.tickFormat(3), !frame.left);
      timeAxis(svg, model, x, frame);
      markPeriod(svg, x, frame, period);
      svg.on("pointerleave", hideTooltip).on("pointermove", (event) => {
        const at = periodAt(x, event, svg.node());
        const bar = drawn.find(({ start, stop }) => at >= start && at < stop);
        return bar ? showTooltip(event, bar.label, bar.text) : hideTooltip();
      });
      return frame.bottom + 22;
    },
  });
}

/** Of the word that `chosen()` gives, as `usesInText` does. */
export function countsFigure(model, chosen, about) {
  const [{ edges, tokens }, { labels, unit }] = [model.wordCounts, model.time];
  const bars = () => d3.pairs(edges).map(([start, stop], index) => {
    const uses = chosen().own[index];
    return {
      start, stop, uses, tokens: tokens[index], rate: (1e4 * uses) / tokens[index],
      label: stop - start > 1 ? `${labels[start]} to ${labels[stop - 1]}` : labels[start],
      text: `${count(uses, "use")} in ${whole(tokens[index])} tokens`,
    };
  });
  return ratesFigure(model, bars, {
    name: "word-counts",
    detail: () => chosen().word,
    caption: `Counted in all the text, with no model; the tokens leave out stop words. ${edges.length <= labels.length ? `A bar covers several ${unit}s. ` : ""}The CSV has the counts.`,
    rows: () => bars().map((bar) => ({ word: chosen().word, period: bar.label, count: bar.uses, n_tokens: bar.tokens, per_10000: bar.rate })),
    ...about,
  });
}

/** The counts of one of `words`, to set under a curve. Several `seeds` are also counted together. */
export function wordChoiceFigure(model, words, seeds = []) {
  const known = (some) => some.map((word) => usesInText(model, word)).filter((uses) => uses?.own && !uses.isPartial);
  const forms = (seed) => (seed.endsWith("*") ? model.vocabulary.filter((word) => word.startsWith(folded(seed.slice(0, -1)))) : seed);
  const sown = [...new Map(known(seeds.flatMap(forms)).map((uses) => [uses.word, uses])).values()];
  const together = sown.length > 1 && { word: sown.map(({ word }) => word).join(" + "), own: sown[0].own.map((_, index) => d3.sum(sown, ({ own }) => own[index])) };
  const all = new Map([together, ...sown, ...known(words)].filter(Boolean).map((uses) => [uses.word, uses]));
  let [word] = all.keys();
  const element = all.size > 0 && countsFigure(model, () => all.get(word), {
    title: "Uses of its words in 10,000 tokens",
    controls: choice("Word", named([...all.keys()]), word, (next) => {
      word = next;
      redraw(element);
    }),
  });
  return element;
}
