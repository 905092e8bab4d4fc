// The part of Quality that judges each topic: by its words, by readers, and by the user's own codes.
import { pText } from "../lib/certainty.js";
import { h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { table } from "../lib/table.js";

const text = (key, title) => ({ key, title });
const number = (key, title, format = d3.format(".3f")) => ({ key, title, format });
const TOPIC = text("topic", "Topic");
const WORDS = [text("frex_words", "Frequent and exclusive words (FREX)"), number("coherence", "Coherence"), number("exclusivity", "Exclusivity")];

export function validation(model) {
  const { topic_quality: topics, era_quality: eras, intrusion, agreement } = model.tables;
  const shown = (saved, about) =>
    saved?.length > 0 && table({ ...about, rows: saved.map((row) => ({ ...row, topic: model.titleOf(row.topic) })), saved });
  const byEra = shown(eras?.filter((row) => !row.dormant), {
    name: "era-quality",
    title: "Era by era",
    caption: "Each era’s own words, scored on its own documents. Dormant eras are left out.",
    columns: [TOPIC, text("era", "Era"), ...WORDS],
  });
  return [
    shown(topics, {
      name: "topic-quality",
      title: "Topic by topic",
      caption: "Coherence is the NPMI of a topic’s top words, and exclusivity the part of their probability that is this topic’s: higher is better.",
      columns: [TOPIC, ...WORDS, ...(topics?.[0].stability === undefined ? [] : [number("stability", "Stability")])],
    }),
    byEra && !model.isStatic && h("details", {}, h("summary", {}, "The same for each era"), byEra),
    shown(intrusion, {
      name: "intrusion",
      title: "Intruders that readers found",
      caption: "Readers looked for a word that does not belong to a topic, or a topic that does not belong to a document.",
      columns: [TOPIC, text("task", "Intruder"), number("n_answers", "Answers", String), number("precision", "Found", percent),
        number("chance", "By chance", percent), number("p_value", "p", pText)],
    }),
    shown(agreement, {
      name: "agreement",
      title: "Agreement with your codes",
      caption: "The topic whose share ranks a code’s documents best; an AUC of 0.5 is chance. Precision and recall are of having it as the main topic.",
      columns: [text("code", "Code"), text("column", "Column"), TOPIC, number("n_docs", "Documents", d3.format(",")), number("auc", "AUC"),
        number("precision", "Precision"), number("recall", "Recall")],
    }),
  ];
}
