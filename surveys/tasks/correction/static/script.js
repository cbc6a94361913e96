// The participant's page: ticks, the choice of a translation to correct, the guide, and the draft.
import { log } from "../../log.js";
import { Editor, refusedWork, settings } from "./editor.js";

const form = document.getElementById("answers");
const ticks = [...form.querySelectorAll(".candidate input")];
const pickers = [...form.querySelectorAll(".candidate button")];
const ticked = () => [...ticks.keys()].filter((index) => ticks[index].checked);
// Each translation keeps its own operations, so that trying another loses nothing.
const draft = { ticked: ticked(), picked: null, operations: ticks.map(() => []) };
// What was done at any time, which is how the guide knows its step.
const done = [];

function applyToDraft(kind, detail) {
  if (kind === "opened" || kind === "chose") Object.assign(draft, structuredClone(detail));
  else if (kind === "changed") draft.operations[draft.picked]?.push(detail.operation);
  else if (kind === "undid") draft.operations[draft.picked]?.pop();
}

function noteAction(kind, detail) {
  if (kind === "changed") done.push(detail.operation.do);
  else if (kind === "undid") done.push("undo");
  else if (kind === "chose" && detail.ticked.length) done.push("tick");
  else if (kind === "chose" && detail.picked !== null) done.push("pick");
}

function record(kind, detail = {}) {
  log.record(kind, detail);
  applyToDraft(kind, detail);
  noteAction(kind, detail);
  showStep();
}

// Each thing that was done counts for one step only.
function firstNotDone(steps) {
  const left = [...done];
  for (const step of steps) {
    const at = left.indexOf(step.dataset.step);
    if (at < 0) return step;
    left.splice(at, 1);
  }
  return null;
}

function showStep() {
  const steps = [...form.querySelectorAll(".guide p")];
  const current = firstNotDone(steps);
  for (const step of steps) step.hidden = step !== current;
}

function showChoice() {
  ticks.forEach((tick, index) => (tick.checked = draft.ticked.includes(index)));
  pickers.forEach((picker, index) => (picker.ariaPressed = index === draft.picked));
  if (draft.picked === null) editor.close();
  else editor.open(settings.translations[draft.picked], draft.operations[draft.picked]);
}

function choose(right, picked) {
  record("chose", { ticked: right, picked });
  showChoice();
}

const editor = new Editor((operation) => (operation ? record("changed", { operation }) : record("undid")));
// The tab or device that was last worked in has the draft.
const latest = log.earlier.findLast(({ kind }) => kind !== "opened" && kind !== "closed")?.sitting;
for (const { kind, detail, sitting } of log.earlier) {
  if (sitting === latest) applyToDraft(kind, detail);
  noteAction(kind, detail);
}
const refused = latest === undefined && refusedWork(form);
if (refused) {
  draft.picked = refused.translation;
  draft.operations[draft.picked] = refused.operations;
}
showChoice();
if (draft.picked !== null) draft.operations[draft.picked] = editor.sentence.operations;
record("opened", draft);

for (const tick of ticks) tick.addEventListener("change", () => choose(ticked(), null));
pickers.forEach((picker, index) =>
  picker.addEventListener("click", () => {
    choose([], index);
    editor.reveal();
  }),
);
log.recordOnLeaving("closed");
form.addEventListener("submit", () => {
  form.elements.work.value = draft.picked === null ? "" : editor.sentence.submission(draft.picked);
  record("sent");
});
