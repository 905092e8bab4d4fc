// The common language of each time, which the model keeps apart from the topics.
import { add, outline, periodScale, thinned, timeAxis, valueGrid } from "../charts/axes.js";
import { drawPoints } from "../charts/prevalence.js";
import { heading } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { capitalise, percent, tickPercent } from "../lib/format.js";
import { table } from "../lib/table.js";

const LISTED_PERIODS = 16;

function shareFigure(model) {
  const [smooth, { labels, unit }] = [model.background.smooth.values, model.time];
  const shares = new Map(model.background.rows.map(({ period, share }) => [period, share]));
  const raw = labels.map((label) => shares.get(label));
  return figure({
    name: "background",
    title: "Its share of all the text",
    caption: `Each dot is one ${unit}’s share of the tokens, and the curve is the smoothed share.`,
    rows: () => labels.map((period, index) => ({ period, raw: raw[index], smooth: smooth[index] })),
    draw(svg, width) {
      const box = { left: 42, right: width, top: 8, bottom: 190 };
      const [x, y] = [periodScale(model, box), d3.scaleLinear([0, d3.max([...raw, ...smooth])], [box.bottom, box.top]).nice(4)];
      valueGrid(svg, y, box, y.ticks(4), tickPercent);
      drawPoints(svg, raw, x, y);
      add(svg, "path", { class: "smooth", d: d3.line(({ at }) => x(at), ({ period }) => y(smooth[period])).digits(1)(outline([smooth], width)) });
      timeAxis(svg, model, x, box);
      return box.bottom + 22;
    },
  });
}

function wordsTable({ background: { rows }, time, isStatic }) {
  const listed = (words) => words.replaceAll(" ", ", ");
  return table({
    name: "background-words",
    title: isStatic ? "Its words" : "Its words through time",
    caption: !isStatic && `Typical words are those that most set a time’s language apart from that of all time. The CSV has more ${time.unit}s.`,
    columns: [{ key: "period", title: capitalise(time.unit) }, { key: "words", title: "Likeliest words" }, ...(isStatic ? [] : [{ key: "typical", title: "Typical of the time" }])],
    rows: thinned(rows.length, LISTED_PERIODS).map((index) => ({ ...rows[index], words: listed(rows[index].words), typical: listed(rows[index].typical) })),
    saved: rows,
  });
}

export default {
  id: "background",
  title: "Background",
  available: (model) => Boolean(model.background),
  render: (model) => [
    heading("Background", "The common language", `${percent(model.background.share)} of the tokens are words that any document of their time might use. They belong to no topic, nor does the text of a topic that was dropped.`),
    !model.isStatic && shareFigure(model),
    wordsTable(model),
  ],
};
