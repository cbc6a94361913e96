import { element } from "../../element.js";
import { editor } from "../editor/editor.js";
import { Completion } from "./completion.js";
import { Lookup, Words } from "./lookup.js";

const ENDS_A_SENTENCE = /[.!?…。！？؟।]["”’»)]*$/u;
const STARTS_WITH_A_STOP = /^\s*[.,;:!?…。！？؟،।]/u;
const NONE = -1;

const frame = document.getElementById("suggesting");

class Suggestions {
  #list = document.getElementById("suggestions");
  #shown = [];
  #marked = 0;
  #drawn = "";
  // The text as it was just after a suggestion was accepted, and when Escape was pressed.
  #acceptedAt = null;
  #dismissedAt = null;

  constructor({ most, completion, patience, rules }, table) {
    this.most = most;
    this.words = new Words(rules);
    this.lookup = table && new Lookup(JSON.parse(table), rules);
    this.completion = completion ? new Completion(patience, () => this.#update()) : null;
    const { box } = editor;
    box.setAttribute("aria-autocomplete", "list");
    box.setAttribute("aria-controls", "suggestions");
    box.setAttribute("aria-describedby", "suggestion-help");
    box.addEventListener("keydown", (event) => {
      if (this.#press(event)) event.preventDefault();
    });
    // The box keeps the focus, and a phone its keyboard.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
    editor.onChange(() => this.#update());
    this.#update();
  }

  #update() {
    const { text, box } = editor;
    if (text !== this.#acceptedAt) this.#acceptedAt = null;
    if (text !== this.#dismissedAt) this.#dismissedAt = null;
    const accepted = this.#acceptedAt !== null;
    // Someone who is correcting an earlier word is left alone.
    const atEnd = box.selectionStart === text.length && this.#dismissedAt === null;
    const rest = atEnd && this.completion?.rest(text).match(this.words.piece);
    const state = JSON.stringify([text, atEnd, accepted, rest]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const before = this.#shown.length;
    const short = atEnd && this.lookup ? this.lookup.suggest(text, this.most, accepted) : [];
    const ended = ENDS_A_SENTENCE.test(text);
    this.#shown = (rest ? [rest, ...short] : short).filter(([first]) => !(ended && STARTS_WITH_A_STOP.test(first)));
    const { begun } = this.words.split(text, accepted);
    this.#list.replaceChildren(...this.#shown.map((pieces, line) => this.#option(begun, pieces, line)));
    this.#list.hidden = !this.#shown.length;
    // One Enter too many must not add to a finished sentence.
    this.#mark(ended ? NONE : 0);
    if (before || this.#shown.length) editor.shown(this.#shown.map((pieces) => pieces.join("")));
  }

  #option(begun, pieces, line) {
    const option = element("li", { id: `suggestion-${line + 1}`, role: "option" });
    const spans = pieces.map((piece, index) => element("span", { textContent: index || begun ? piece : piece.trimStart() }));
    if (begun) spans[0].prepend(element("b", { textContent: begun }));
    option.append(...spans);
    option.addEventListener("click", (event) => {
      const clicked = spans.indexOf(event.target.closest("span"));
      const count = clicked < 0 ? pieces.length : clicked + 1;
      this.#accept(line, count, event.pointerType === "touch" ? "touch" : "mouse");
    });
    return option;
  }

  #mark(line) {
    this.#marked = line;
    [...this.#list.children].forEach((option, index) => (option.ariaSelected = String(index === line)));
    if (this.#shown[line]) editor.box.setAttribute("aria-activedescendant", `suggestion-${line + 1}`);
    else editor.box.removeAttribute("aria-activedescendant");
  }

  // True if the key was ours. Tab never is, so that leaving the box cannot change the answer.
  #press(event) {
    this.#update();
    const { key, code, ctrlKey } = event;
    const lines = this.#shown.length;
    // Safari ends a composition before it reports the Enter that ended it, with the code 229.
    if (event.isComposing || event.keyCode === 229 || event.altKey || event.metaKey || event.shiftKey) return false;
    // A held key accepts nothing, and a held Enter does not go on to add lines.
    if (event.repeat && key === "Enter") return true;
    if (ctrlKey && /^Digit[1-9]$/.test(code)) {
      const number = Number(code.at(-1));
      if (number <= lines && !event.repeat) this.#accept(number - 1, Infinity, "key");
      return true;
    }
    if (ctrlKey || !lines) return false;
    const forward = getComputedStyle(editor.box).direction === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (key === "Enter") this.#accept(this.#marked, Infinity, "key");
    else if (key === forward && !event.repeat) this.#accept(this.#marked, 1, "key");
    else if (key === "ArrowDown" && lines > 1) this.#mark((this.#marked + 1) % lines);
    else if (key === "ArrowUp" && lines > 1) this.#mark((Math.max(this.#marked, 0) + lines - 1) % lines);
    else if (key === "Escape") {
      this.#dismissedAt = editor.text;
      this.#update();
    } else return false;
    return true;
  }

  // Accepts the first `count` pieces of a line.
  #accept(line, count, by) {
    if (line === NONE) return;
    const text = this.#shown[line].slice(0, count).join("");
    const end = editor.text.length;
    this.#acceptedAt = editor.text + text;
    editor.accept({ from: end, to: end, text, rank: line + 1, by });
  }
}

if (frame) new Suggestions(JSON.parse(frame.dataset.settings), frame.dataset.table);
