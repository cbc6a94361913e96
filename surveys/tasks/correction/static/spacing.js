// A corrected sentence as text, spaced as its translation was. spacing.py does the same, and explains the rules.
const SORTS = {
  closing: /^[\p{Pe}\p{Pf}.,;:!?%…،؟。，、！？：；]+$/u,
  opening: /^[\p{Ps}\p{Pi}¿¡]+$/u,
  sign: /^[\p{P}\p{S}]+$/u,
  unspaced: /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Khmer}\p{sc=Lao}\p{sc=Myanmar}ー]/u,
};
const MARKS = ["closing", "opening", "sign"];

const sortOf = (word) => Object.keys(SORTS).find((name) => SORTS[name].test(word)) ?? "plain";
const onOneLine = (gap) => (gap.includes("\n") ? " " : gap);

function lineBreakBefore({ original, order, gaps }, word) {
  if (word >= original.length) return "";
  let at = word;
  while (!gaps[at].includes("\n") && at > 0 && !order.includes(at - 1)) at--;
  return gaps[at].includes("\n") ? gaps[at] : "";
}

function gapBetween(sentence, left, right) {
  const { original, texts, gaps } = sentence;
  const [leftSort, rightSort] = [sortOf(texts[left]), sortOf(texts[right])];
  const leftStays = left < original.length && sortOf(original[left]) === leftSort;
  const rightStays = right < original.length && sortOf(original[right]) === rightSort;
  if (leftStays && rightStays && right === left + 1) return gaps[right];
  const lineBreak = lineBreakBefore(sentence, right);
  if (lineBreak) return lineBreak;
  const place = original.findIndex((word, at) => word === texts[left] && original[at + 1] === texts[right]);
  if (place >= 0) return onOneLine(gaps[place + 1]);
  if (rightStays && MARKS.includes(rightSort) && right > 0 && !gaps[right]) return "";
  if (leftStays && MARKS.includes(leftSort) && left + 1 < original.length && !gaps[left + 1]) return "";
  if (rightStays && rightSort === "closing" && right > 0) return onOneLine(gaps[right]);
  const areUnspaced = leftSort === "unspaced" && rightSort === "unspaced";
  return rightSort === "closing" || leftSort === "opening" || areUnspaced ? "" : " ";
}

export function asText(sentence) {
  const { order, texts, gaps } = sentence;
  const spaced = order.map((word, place) => (place ? gapBetween(sentence, order[place - 1], word) : gaps[0]) + texts[word]);
  return spaced.join("") + gaps.at(-1);
}
