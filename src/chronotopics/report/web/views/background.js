// The common language of each time, which the model keeps apart from the topics.
import { thinned } from "../charts/axes.js";
import { curveFigure } from "../charts/curve.js";
import { heading } from "../lib/dom.js";
import { capitalise, percent } from "../lib/format.js";
import { table } from "../lib/table.js";

const LISTED_PERIODS = 16;

function shareFigure(model) {
  const { smooth, rows } = model.background;
  return curveFigure(model, { smooth: smooth.values, raw: model.byPeriod(rows, "share") }, {
    name: "background",
    title: "Its share of all the text",
    caption: `Each dot is one ${model.time.unit}’s share of the tokens, and the curve is the smoothed share. If a topic is dropped, its text counts here.`,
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
    heading("Background", "The common language", `${percent(model.background.share)} of the tokens are words that any document of their time might use. They belong to no topic.`),
    !model.isStatic && shareFigure(model),
    wordsTable(model),
  ],
};
