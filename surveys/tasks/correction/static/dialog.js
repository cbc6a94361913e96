// Asks for a word: with its causes when one is edited, and with its place when one is added.
import { say } from "./texts.js";

const dialog = document.querySelector(".corrector dialog");
const box = dialog.querySelector("#word-text");
const places = dialog.querySelector(".place");
const causes = dialog.querySelector(".causes");
const fault = dialog.querySelector(".fault");
const ticks = [...causes.querySelectorAll("input")];
let accept;
// The key that opened the dialog may still be down.
let keyPressedHere;

// `check` gives the name of a fault, or nothing. The dialog closes first, so that `done` can move the focus.
function open(title, text, check, done) {
  dialog.querySelector("h2").textContent = title;
  // The dialog may cover the step of a guided practice.
  const step = document.querySelector(".guide p:not([hidden], :last-child)");
  dialog.querySelector(".reminder").textContent = step?.lastChild.textContent ?? "";
  box.value = text;
  keyPressedHere = false;
  fault.textContent = "";
  accept = () => {
    const typed = box.value.trim().replace(/\p{Cs}/gu, "\ufffd").normalize();
    const problem = /^[^\s\p{Cc}]{1,100}$/u.test(typed) ? check(typed) : "one-word";
    if (problem) {
      fault.textContent = say(problem);
      (problem === "no-cause" ? ticks[0] : box).focus();
      return;
    }
    dialog.close();
    done(typed);
  };
  dialog.showModal();
  box.select();
}

export function askToEdit(sentence, word, done) {
  const [text, shown] = [sentence.texts[word], sentence.original[word]];
  for (const tick of ticks) tick.checked = text !== shown && !!sentence.causes.get(word)?.includes(tick.value);
  places.hidden = true;
  causes.hidden = shown === undefined;
  const needsCauses = (typed) => shown !== undefined && typed !== shown;
  const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  const check = (typed) => {
    if (typed === text && typed === shown) return "unchanged";
    return needsCauses(typed) && !ticked().length ? "no-cause" : "";
  };
  open(say("editing", { word: text }), text, check, (typed) => done(typed, needsCauses(typed) ? ticked() : []));
}

export function askToAdd(beside, done) {
  const [before, after] = places.querySelectorAll("input");
  before.nextSibling.textContent = say("before", { word: beside });
  after.nextSibling.textContent = say("after", { word: beside });
  after.checked = true;
  causes.hidden = true;
  places.hidden = false;
  open(say("adding"), "", () => "", (typed) => done(typed, after.checked));
}

dialog.querySelector(".confirm").addEventListener("click", () => accept());
dialog.querySelector(".cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("input", () => (fault.textContent = ""));
dialog.addEventListener("keydown", (event) => {
  event.stopPropagation();
  keyPressedHere ||= !event.repeat;
  if (event.repeat && (!keyPressedHere || !event.target.matches("#word-text"))) event.preventDefault();
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault(); // or the page would be sent
  // Safari ends a composition before it reports the Enter that ended it, with the code 229.
  if (!event.isComposing && event.keyCode !== 229 && !event.repeat) accept();
});
