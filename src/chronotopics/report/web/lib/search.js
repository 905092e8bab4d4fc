// From what a reader types to words of the vocabulary, and to passages.
const WORD = /([\p{L}\p{M}\p{N}]+)/u;

export const folded = (text) => text.trim().normalize("NFKC").toLowerCase();
export const unquoted = (text) => folded(text).replace(/^[\p{P}`\s]+|[\p{P}`\s]+$/gu, "");
export const tokensOf = (text) => folded(text).split(WORD).filter((_, index) => index % 2);

/** Each term of a query as {text, id}, with no id if the model lacks it. A pair that the model joined is one term. */
export function termsOf(model, query) {
  const idOf = (...spellings) => spellings.map((each) => model.wordIds.get(each)).find((id) => id >= 0);
  const tokens = tokensOf(query);
  const whole = idOf(query, folded(query), unquoted(query), tokens.join("_"));
  if (whole >= 0 || !tokens.length) return [{ text: query, id: whole }];
  const terms = [];
  while (tokens.length) {
    const text = tokens.splice(0, idOf(tokens.slice(0, 2).join("_")) >= 0 ? 2 : 1).join("_");
    terms.push({ text, id: idOf(text) });
  }
  return terms;
}

/** Finds any of these words or phrases, whole. A closing * stands for any ending. */
export function patternOf(phrases) {
  const letter = String.raw`\p{L}\p{M}\p{N}`;
  const each = phrases.filter((phrase) => tokensOf(phrase).length).map((phrase) => tokensOf(phrase).join(`[^${letter}]+`) + (phrase.endsWith("*") ? `[${letter}]*` : ""));
  return new RegExp(`(?<![${letter}])(${each.join("|") || "(?!)"})(?![${letter}])`, "iu");
}

/** The kept passages that have the query's words in a row, from early to late; each with its first `match`. */
export function passagesWith(model, query) {
  const pattern = patternOf([query]);
  const found = model.passages.items.map((passage) => ({ ...passage, match: pattern.exec(passage.text) }));
  return d3.sort(found.filter(({ match }) => match), ({ period }) => period);
}
