// Which topics would be found again, which really change, and how many the corpus supports.
import { add, bottomAxis, valueGrid } from "../charts/axes.js";
import { drawLines } from "../charts/lines.js";
import { halfLifeText, levelText, pText, twoPlaces, unitText } from "../lib/certainty.js";
import { h, heading, section } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count } from "../lib/format.js";
import { link } from "../lib/router.js";
import { table } from "../lib/table.js";

const roughly = d3.format(".0%");
const SWEEP = {
  perplexity: ["Held-out perplexity", "Each half of the sources, as predicted by a fit of the other. Lower is better."],
  npmi: ["Coherence", "NPMI: how far a topic’s top words occur together in the other half. Higher is better."],
  stability: ["Agreement", "How much text the fits of the two halves give to the same topic. Higher is better."],
};

function topicTable(model, { name, title, caption, columns, rows }) {
  const named = rows.map((row) => ({ topic: row.topic, name: model.names.of(row.topic), ...row }));
  const element = table({ name, title, caption, columns: [{ key: "topic", title: "Topic" }, ...columns], rows: named });
  element.querySelectorAll("tbody th").forEach((cell, topic) => cell.replaceChildren(link({ view: "topic", topic }, {}, model.titleOf(topic))));
  return element;
}

function stabilitySection(model) {
  const rows = model.certainty.stability;
  const tally = ["stable", "loose", "fragile"].map((word) => `${rows.filter((row) => row.verdict === word).length} ${word}`).join(", ");
  return section(
    "Would the topics be found again?",
    `Half of the sources were fitted from scratch, ${rows[0].refits} times. The topics are: ${tally}.${unitText(rows[0])}`,
    topicTable(model, {
      name: "stability",
      title: "Stability under resampling",
      caption: "Stability is the overlap between a topic’s text and that of its match in a refit, on sources that the refit did not see: " +
        "0.7 or more is stable, and under 0.5 fragile. A topic is found again where the overlap is at least a half. Build no claim on a fragile topic.",
      columns: [
        { key: "verdict", title: "Verdict" },
        { key: "stability", title: "Stability", format: twoPlaces },
        { key: "found_again", title: "Found again", format: roughly },
        { key: "top_words_kept", title: "Top ten words kept", format: roughly },
      ],
      rows,
    }),
  );
}

function driftSection(model) {
  const { drift, halfLives } = model.certainty;
  const moved = (row, period, words) => (row.drifts ? `${period}: ${words.split(" ").slice(0, 4).join(", ")}` : "");
  const rows = drift.map((row) => ({
    ...row,
    ...halfLives[row.topic],
    pace: row.drifts ? halfLifeText(model, row.topic) : null,
    verdict: row.drifts ? "yes" : "no evidence",
    then: moved(row, row.early, row.falling),
    later: moved(row, row.late, row.rising),
  }));
  return section(
    "Is the drift real?",
    `The wording of ${drift.filter((row) => row.drifts).length} of ${count(drift.length, "topic")} changes by more than chance, ` +
      `with a ${levelText({ level: drift[0].false_alarms })} risk of any false alarm.${unitText(drift[0])}`,
    topicTable(model, {
      name: "drift",
      title: "Change in wording",
      caption: "A permutation test by whole clusters, net of changes in prevalence; p is corrected for testing every topic (Holm), and z is the " +
        "distance above chance. A change in the language as a whole counts too. The half-life is the time in which half of the fitted wording is replaced; " +
        "“over” means longer than the topic’s life in this corpus. “No evidence” means that the test found no more change than chance gives.",
      columns: [
        { key: "verdict", title: "Real change" },
        { key: "p_adjusted", title: "p", format: pText },
        { key: "z", title: "z", format: d3.format(".1f") },
        { key: "pace", title: `Half-life, ${halfLives[0].half_life_unit}`, format: String },
        { key: "then", title: "Words that fell" },
        { key: "later", title: "Words that rose" },
      ],
      rows,
    }),
  );
}

function evidenceFigure(chosen, rows, key, title, caption) {
  return figure({
    name: `n-topics-${key}`,
    title,
    caption,
    rows: () => rows,
    draw(svg, width) {
      const box = { left: 48, right: width - 8, top: 18, bottom: 190 };
      const known = rows.filter((row) => row[key] !== null);
      const x = d3.scaleLinear(d3.extent([chosen, ...rows.map((row) => row.n_topics)]), [box.left + 8, box.right - 8]);
      const y = (key === "eigenvalue" ? d3.scaleLog : d3.scaleLinear)(d3.extent(known, (row) => row[key]), [box.bottom - 6, box.top]);
      valueGrid(svg, y, box, y.ticks(4).filter(y.tickFormat(4)), d3.format(",.4~g"));
      bottomAxis(svg, box, x.ticks(width / 80).filter(Number.isInteger).map((tick) => [x(tick), String(tick)]));
      add(svg, "text", { x: (box.left + box.right) / 2, y: box.bottom + 33, "text-anchor": "middle" }).text("Topics");
      add(svg, "path", { class: "cursor", d: `M${x(chosen)},${box.top - 4}V${box.bottom}` });
      add(svg, "text", { class: "label", x: x(chosen), y: box.top - 8, "text-anchor": "middle" }).text(chosen);
      const points = known.map((row) => [x(row.n_topics), y(row[key])]);
      drawLines(svg, box, [{ label: title, points }], 0);
      for (const [cx, cy] of points) add(svg, "circle", { class: "dot", cx, cy, r: points.length > 40 ? 1.5 : 2.5 });
      return 228;
    },
  });
}

function numberSection({ certainty, topics }) {
  const [{ n_topics: chosen, verdict }] = certainty.n_topics;
  const sweep = certainty.n_topics_sweep;
  const spectrum = evidenceFigure(chosen, certainty.n_topics_spectrum, "eigenvalue", "Spectrum",
    "The second moment’s eigenvalues within windows of time, on a log scale. A cliff marks the number of topics.");
  const others = sweep.length ? Object.entries(SWEEP).map(([key, words]) => evidenceFigure(chosen, sweep, key, ...words)) : [];
  return section("How many topics?", `${verdict} This model has ${topics.length}.`, h("div", { class: "pair" }, spectrum, others));
}

export default {
  id: "certainty",
  title: "Certainty",
  available: ({ certainty }) => Boolean(certainty.stability ?? certainty.drift ?? certainty.n_topics),
  render(model) {
    const { stability, drift, n_topics: number } = model.certainty;
    return [
      heading("Certainty", "How far to trust the topics"),
      stability && stabilitySection(model),
      drift && driftSection(model),
      number && numberSection(model),
    ];
  },
};
