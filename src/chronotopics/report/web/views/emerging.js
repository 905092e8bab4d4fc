// What is emerging: the subtopics that are new or growing in the latest periods, and the chosen one's curve and passages.
import { add } from "../charts/axes.js";
import { pText } from "../lib/certainty.js";
import { choice, toolbar } from "../lib/controls.js";
import { h, heading, section } from "../lib/dom.js";
import { capitalise, count, share } from "../lib/format.js";
import { excerptCards } from "../lib/passages.js";
import { go } from "../lib/router.js";
import { subtopicLink } from "../lib/subtopics.js";
import { table } from "../lib/table.js";
import { subtopicFigure } from "./subtopics.js";

const verdict = (row) => (row.found ? capitalise(row.kind) : "May be chance");

function ranking(model, rows) {
  return table({
    name: "emerging", title: "The subtopics that rose, the surest first", saved: rows,
    caption: `Shares are of ${model.textName}, and “Before” is a longer stretch that ends where “Now” begins. ` +
      "A rise counts if it is clearly more than a modest one, after a correction for testing every subtopic. " +
      "One long source counts once: “Sources” says how many of equal size its latest text amounts to.",
    columns: [
      { key: "link", title: "Subtopic" },
      { key: "verdict", title: "Verdict" },
      { key: "share_before", title: "Before", format: share },
      { key: "share", title: "Now", format: share },
      { key: "sources", title: "Sources", format: d3.format(",.0f") },
      { key: "p_adjusted", title: "p", format: pText },
    ],
    rows: rows.map((row) => ({ ...row, link: subtopicLink(row), verdict: verdict(row) })),
  });
}

function detail(model, row, start) {
  const passages = model.tables.emerging_passages?.filter((each) => each.subtopic === row.subtopic) ?? [];
  const mark = (svg, x, y, box) => add(svg, "path", { class: "threshold", d: `M${x(start - 0.5)},${box.top}V${box.bottom}` });
  return section(
    subtopicLink(row),
    `${verdict(row)}: ${share(row.share)} of ${model.textName} after the dashed line, against ${share(row.share_before)} in the stretch that led up to it.`,
    subtopicFigure(model, row, mark),
    passages.length > 0 && excerptCards(model, passages, row.words.split(" ")),
  );
}

export default {
  id: "emerging",
  title: "Emerging",
  available: (model) => Boolean(model.subtopics) && model.tables.emerging?.length > 0,
  render(model, state) {
    const rows = model.tables.emerging.map((row) => ({ ...row, label: model.subtopics.rows[row.subtopic].label }));
    const asked = state.among("subtopic", rows.map((row) => row.subtopic));
    const chosen = rows.find((row) => row.subtopic === asked) ?? rows[0];
    const [start, end = start] = chosen.period.split("..").map((label) => model.periodOf(label));
    const nFound = d3.sum(rows, (row) => row.found);
    return [
      heading("Emerging", `What is new in ${model.spanOf(start, end + 1)}`, nFound
        ? `${count(nFound, "subtopic")} rose by more than chance would explain.`
        : "No subtopic rose by more than chance would explain. These came nearest."),
      toolbar(choice("Subtopic", rows.map((row) => [row.subtopic, `${row.rank}. ${row.label}`]), chosen.subtopic, (subtopic) => go({ view: "emerging", subtopic }))),
      detail(model, chosen, start),
      ranking(model, rows),
      h("p", { class: "note" }, "To ask about another stretch of time: ", h("code", {}, "chronotopics analyze MODEL --ask emerging --date TIME")),
    ];
  },
};
