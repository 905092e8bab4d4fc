// A tracked subject: its curve beside its plain word counts, and an account of what was counted.
import { add, lineColour } from "../charts/axes.js";
import { ceilingOf, curveFigure } from "../charts/curve.js";
import { firstAndChosen, seriesFigure } from "../charts/series.js";
import { ratesFigure } from "../charts/word-counts.js";
import { levelText } from "../lib/certainty.js";
import { choice, named, toolbar } from "../lib/controls.js";
import { h, heading, section } from "../lib/dom.js";
import { capitalise, count, percent, share, whole } from "../lib/format.js";
import { excerptCards } from "../lib/passages.js";
import { go, link } from "../lib/router.js";
import { table } from "../lib/table.js";

const ROLES = { given: "Given", example: "From the examples", excluded: "Excluded", suggested: "Suggested" };
const KINDS = {
  typical: ["Typical passages", null],
  borderline: ["Borderline passages", "If these are not your subject, exclude the words that brought them in."],
  "without words": ["Found without any of its words", "A count of the words would miss these."],
};

/** The estimate from the reader's own codes is level over each stretch of periods. */
function markCoded(model, rows) {
  const stretches = d3.groups(rows.filter((row) => Number.isFinite(row.coded_share)), (row) => `${row.coded_share} ${row.coded_high}`);
  return (svg, x, y) => stretches.forEach(([, own]) => {
    const [left, right] = [x(model.periodOf(own[0].period) - 0.5), x(model.periodOf(own.at(-1).period) + 0.5)];
    const [{ coded_share: value, coded_low: low, coded_high: high }] = own;
    const whisker = Number.isFinite(low) ? `M${(left + right) / 2},${y(low)}V${y(high)}` : "";
    add(svg, "path", { class: "coded", d: `M${left},${y(value)}H${right}${whisker}`, stroke: lineColour(1) });
  });
}

function shareFigure(model, subject, rows) {
  const values = (key) => model.byPeriod(rows, key);
  const band = rows.some((row) => Number.isFinite(row.low)) ? { low: values("low"), high: values("high"), level: rows[0].level } : null;
  const [curve, coded] = [{ smooth: values("share"), raw: values("raw"), band }, d3.max(rows, (row) => row.coded_high ?? row.coded_share)];
  return curveFigure(model, curve, {
    name: "subject",
    title: "Share of the text",
    detail: () => subject,
    caption: `Each dot is one ${model.time.unit}, and the curve is the smoothed share${band ? `, in its ${levelText(band)} band` : ""}. ` +
      (coded === undefined ? "It is the model’s measure: chronotopics track --sheet lets you correct it by your own reading." : "In orange is the estimate corrected by your codes, with its interval, for each stretch of time."),
    rows: () => rows,
    ceiling: d3.max([ceilingOf(curve), coded]),
    mark: markCoded(model, rows),
  });
}

function wordRates(model, subject, rows) {
  const counted = rows.filter((row) => Number.isFinite(row.word_rate));
  const bars = counted.map(({ period, word_rate: rate }) =>
    ({ start: model.periodOf(period), stop: model.periodOf(period) + 1, label: period, rate, text: `${d3.format(".3~r")(rate)} in 1,000 tokens` }));
  return bars.length > 0 && ratesFigure(model, () => bars, {
    name: "subject-word-counts",
    title: "Uses of its words in 1,000 tokens",
    detail: () => subject,
    caption: "Counted in the text, with no model. Where the two charts disagree, read the passages.",
    rows: () => counted.map(({ period, word_rate: rate }) => ({ subject, period, word_rate: rate })),
  });
}

function groupFigures(model, state, subject, rows) {
  const asked = state.among("group", rows.map((row) => row.group));
  return d3.groups(rows, (row) => row.column, (row) => row.group).map(([column, groups]) => {
    const [about, saved] = [{ name: "subject-groups", title: `By ${column}` }, groups.flatMap(([, own]) => own)];
    const numbers = [["share", "Share"], ["low", "From"], ["high", "To"]].map(([key, title]) => ({ key, title, format: share }));
    if (model.isStatic) return table({ ...about, columns: [{ key: "group", title: "Group" }, ...numbers], rows: saved });
    const inOrder = d3.sort(groups, ([, own]) => -d3.mean(own, (row) => row.share));
    const { drawn, controls } = firstAndChosen(inOrder, asked, (group) => go({ view: "subjects", subject, group }));
    const caption = controls && `Of ${groups.length} groups, those that have most of it, and one of your choice. The CSV has all.`;
    return seriesFigure(model, drawn, { ...about, key: "share", detail: () => `${subject} by ${column}`, caption, controls, rows: () => saved });
  });
}

function account(model, words, topics) {
  const place = (row) => link(row.level === "topic" ? { view: "topic", topic: row.id } : { view: "subtopics", subtopic: row.id }, {}, row.level === "topic" ? model.titleOf(row.id) : row.label);
  return h(
    "div",
    { class: "pair" },
    words.length > 0 && table({
      name: "subject-words", title: "Its words", saved: words,
      caption: "Suggested words keep its words’ company. Add those that you mean.",
      columns: [{ key: "word", title: "Word" }, { key: "role", title: "Role" }, { key: "uses", title: "Uses", format: whole }, { key: "documents", title: "Documents", format: whole }],
      rows: words.map((row) => ({ ...row, role: ROLES[row.role] })),
    }),
    table({
      name: "subject-topics", title: "Where its text lies", saved: topics,
      columns: [{ key: "place", title: "Name" }, { key: "level", title: "Level" }, { key: "share", title: "Of the subject", format: percent }],
      rows: topics.map((row) => ({ ...row, place: place(row), level: capitalise(row.level) })),
    }),
  );
}

function summary(model, rows, [codes]) {
  const peak = d3.greatest(rows, (row) => row.share);
  const interval = (row) => (Number.isFinite(row.low) ? ` (${share(row.low)} to ${share(row.high)})` : "");
  return [
    `${model.isStatic ? "It has" : `It is at its highest in ${peak.period}, with`} ${share(peak.share)}${interval(peak)} of the text.`,
    codes && ` By ${count(codes.n_codes, "coded passage")}, it is ${share(codes.share)}${interval(codes)} of all that text.`,
    Number.isFinite(codes?.agreement) && ` The measure correlates ${codes.agreement.toFixed(2)} with the codes.`,
  ];
}

export default {
  id: "subjects",
  title: "Subjects",
  available: (model) => model.tables.subjects?.length > 0,
  render(model, state) {
    const names = [...new Set(model.tables.subjects.map((row) => row.subject))];
    const subject = state.among("subject", names) ?? names[0];
    const own = (name) => (model.tables[name] ?? []).filter((row) => row.subject === subject);
    const [rows, words] = [own("subjects"), own("subject_words")];
    const marked = words.filter(({ role }) => role === "given" || role === "example").map(({ word }) => word);
    return [
      heading("Tracked subject", subject, summary(model, rows, own("subject_codes"))),
      names.length > 1 && toolbar(choice("Subject", named(names), subject, (next) => go({ view: "subjects", subject: next }))),
      !model.isStatic && [shareFigure(model, subject, rows), wordRates(model, subject, rows)],
      groupFigures(model, state, subject, own("subject_groups")),
      account(model, words, own("subject_topics")),
      d3.groups(own("subject_passages"), (row) => row.kind).map(([kind, passages]) => section(...KINDS[kind], excerptCards(model, passages, marked))),
    ];
  },
};
