// Who led: when each group took a subject up, its curve, and who had most of it in each era.
import { add } from "../charts/axes.js";
import { drawIntervals, periodsAxis } from "../charts/intervals.js";
import { firstAndChosen, seriesFigure } from "../charts/series.js";
import { levelText, unitText } from "../lib/certainty.js";
import { choice, named, toolbar } from "../lib/controls.js";
import { heading } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { count, pointsWithin, share } from "../lib/format.js";
import { chosenMeasure } from "../lib/measures.js";
import { go } from "../lib/router.js";

const LISTED_GROUPS = 30;

const cut = (rows) => (rows.length > LISTED_GROUPS ? ` These are the first ${LISTED_GROUPS} of ${rows.length} groups; the CSV has all.` : "");

function adoptionFigure(model, rows, detail) {
  const said = (row) => ({ never: "never", "from the start": `from its start in ${row.period}` })[row.status] ?? `${row.period} (${row.earliest} to ${row.latest})`;
  const lines = rows.slice(0, LISTED_GROUPS).map((row) => ({
    label: row.group, text: said(row), isClear: row.status === "adopted",
    value: model.periodOf(row.period), low: model.periodOf(row.earliest), high: model.periodOf(row.latest),
  }));
  return figure({
    name: "adoption", title: "When each group took it up", detail, rows: () => rows,
    caption: `The start of a stretch that is mostly above ${share(rows[0].threshold)} of the group’s text, with its ${levelText(rows[0])} interval. Groups whose intervals overlap cannot be put in order.${cut(rows)}`,
    draw: (svg, width) => drawIntervals(svg, width, lines, periodsAxis(model)),
  });
}

function curvesFigure(model, { drawn, controls }, [{ threshold }], detail) {
  return seriesFigure(model, drawn, {
    name: "group-curves", title: "Each group’s share of its own text", key: "share", also: [threshold], detail, controls,
    caption: `The dashed line is the one that a group must pass.${controls ? " The first to pass it are drawn, and one of your choice." : ""}`,
    mark: (svg, x, y, box) => add(svg, "path", { class: "threshold", d: `M${box.left},${y(threshold)}H${box.right}` }),
  });
}

function eraFigure(rows, detail, controls) {
  const lines = rows.slice(0, LISTED_GROUPS).map(({ group, share: own, excess, low, high }) =>
    ({ label: group, value: excess, low, high, isClear: low > 0, text: `${share(own)}; ${pointsWithin(excess, low, high)}` }));
  return figure({
    name: "leaders", title: "Who had most of it", detail: () => `${detail()}, ${rows[0].era}`, controls, rows: () => rows,
    caption: `Each group’s share, and by how many percentage points its sources exceed all the text of their own periods, with a ${levelText(rows[0])} interval.${unitText(rows[0])}${cut(rows)}`,
    draw: (svg, width) => drawIntervals(svg, width, lines),
  });
}

export default {
  id: "leaders",
  title: "Who led",
  available: (model) => model.tables.adoption?.length > 0,
  render(model, state) {
    const measure = chosenMeasure(model, state, model.tables.adoption);
    const columns = [...new Set(model.tables.adoption.filter(measure.has).map((row) => row.column))];
    const column = state.among("column", columns) ?? columns.at(-1);
    const [dates, curves, leaders] = ["adoption", "group_curves", "leaders"].map((name) => model.tables[name].filter((row) => measure.has(row) && row.column === column));
    const [byGroup, eras] = [d3.group(curves, (row) => row.group), d3.group(leaders, (row) => row.era)];
    const inOrder = dates.filter((row) => byGroup.has(row.group)).map((row) => [row.group, byGroup.get(row.group)]);
    const [group, era = [...eras.keys()].at(-1)] = [state.among("group", [...byGroup.keys()]), state.among("era", [...eras.keys()])];
    const open = (changes) => go({ ...measure.address, column, era, ...(group && { group }), ...changes });
    const detail = () => `${measure.title} by ${column}`;
    const nPassed = d3.sum(dates, (row) => row.status !== "never");
    return [
      heading("Who led", measure.title, `By ${column}, ${nPassed} of ${count(dates.length, "group")} gave it over ${share(dates[0].threshold)} of their text for a time.`),
      toolbar(measure.menu(), columns.length > 1 && choice("Column", named(columns), column, (next) => go({ ...measure.address, column: next }))),
      adoptionFigure(model, dates, detail),
      curvesFigure(model, firstAndChosen(inOrder, group, (next) => open({ group: next })), dates, detail),
      eraFigure(eras.get(era), detail, choice("Era", named([...eras.keys()]), era, (next) => open({ era: next }))),
    ];
  },
};
