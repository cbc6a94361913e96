// Edits as the log holds them: at an offset in UTF-16 units, one text is removed and another put in.
const splitsPair = (text, at) => at > 0 && text.codePointAt(at - 1) > 0xffff;

// The caret ends where the edit did, which tells which "l" of "hello" is the new one.
export function editBetween(before, after, caret) {
  // `kept` units are the same at the end of both texts, and `at` units at the start.
  let kept = 0;
  const mostKept = Math.min(before.length, after.length - caret);
  while (kept < mostKept && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  if (splitsPair(before, before.length - kept) || splitsPair(after, after.length - kept)) kept--;
  let at = 0;
  while (at < Math.min(before.length, after.length) - kept && before[at] === after[at]) at++;
  if (splitsPair(before, at) || splitsPair(after, at)) at--;
  return { at, removed: before.slice(at, before.length - kept), text: after.slice(at, after.length - kept) };
}

// For each event, the text of its sitting after it.
export function* texts(events) {
  const bySitting = new Map();
  for (const { kind, detail, sitting } of events) {
    let text = kind === "open" ? detail.text : (bySitting.get(sitting) ?? "");
    if (kind === "edit") text = text.slice(0, detail.at) + detail.text + text.slice(detail.at + detail.removed.length);
    bySitting.set(sitting, text);
    yield text;
  }
}

// The text as the latest edit or Continue left it, in whichever tab. Undefined if there has been none.
export function draft(events) {
  let latest;
  let index = 0;
  for (const text of texts(events)) {
    if (["edit", "submit"].includes(events[index].kind)) latest = text;
    index++;
  }
  return latest;
}
