// Logs how the text in the box comes about, and brings the draft back after a reload.
import { log } from "../../log.js";
import { draft, editBetween } from "./edits.js";
import { kindOfKey } from "./keys.js";

class Editor {
  composing = false;
  #logged;
  #how = "";
  #keyIsDown = false;
  #listeners = [];

  constructor(box) {
    this.box = box;
    // The log, unlike the page's draft, also follows the link to another device.
    box.value = draft(log.earlier) ?? box.value;
    this.#logged = box.value;
    log.record("open", { text: box.value });
    // Captured on the way down, so that a key is logged before a listener on the box acts on it.
    const on = (type, listener) => {
      const onBox = (event) => {
        if (event.target === box) listener(event);
      };
      document.addEventListener(type, onBox, { capture: true });
    };
    on("keydown", (event) => this.#press(kindOfKey(event)));
    on("keyup", () => (this.#keyIsDown = false));
    on("input", (event) => this.#logEdit(this.#how || event.inputType || "unknown"));
    on("paste", (event) => log.record("paste", { length: event.clipboardData?.getData("text").length ?? 0 }));
    on("compositionstart", () => this.#compose("start", ""));
    on("compositionend", (event) => this.#compose("end", event.data ?? ""));
    on("focus", () => log.record("focus"));
    on("blur", () => {
      this.#keyIsDown = false;
      log.record("blur");
    });
    document.addEventListener("selectionchange", () => {
      if (document.activeElement === box) this.#notify();
    });
    log.recordOnLeaving("close");
    box.form.addEventListener("submit", () => {
      this.#logEdit("unknown"); // An extension can change the text without an event.
      log.record("submit");
    });
  }

  get text() {
    return this.box.value;
  }

  get caret() {
    return this.box.selectionEnd;
  }

  // Called when the text or the caret may have changed.
  onChange(listener) {
    this.#listeners.push(listener);
  }

  replace(from, to, text, how) {
    this.box.focus();
    this.box.setSelectionRange(from, to);
    this.#how = how;
    // Only this old command leaves the browser's undo working.
    if (!document.execCommand("insertText", false, text)) this.box.setRangeText(text, from, to, "end");
    this.#how = "";
    this.#logEdit(how);
  }

  shown(texts) {
    log.record("shown", { texts });
  }

  accept({ from, to, text, rank, by }) {
    log.record("accepted", { text, rank, by });
    this.replace(from, to, text, "suggestion");
  }

  #press(kind) {
    if (!kind) return;
    this.#keyIsDown = true;
    log.record("key", { kind });
  }

  #compose(phase, text) {
    this.composing = phase === "start";
    log.record("composition", { phase, text });
    this.#notify();
  }

  #logEdit(how) {
    if (this.text === this.#logged) return;
    if (!this.#keyIsDown) log.record("key", { kind: "keyless" });
    log.record("edit", { ...editBetween(this.#logged, this.text, this.caret), how });
    this.#logged = this.text;
    this.#notify();
  }

  #notify() {
    for (const listener of this.#listeners) listener();
  }
}

export const editor = new Editor(document.querySelector(".editor textarea"));
