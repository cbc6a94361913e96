// The editor: turns clicks, taps and keys into operations on one translation.
import { Board } from "./board.js";
import { askToAdd, askToEdit } from "./dialog.js";
import { allowDragging } from "./dragging.js";
import { MOST_OPERATIONS, Sentence } from "./sentence.js";
import { say } from "./texts.js";

const root = document.querySelector(".corrector");
const SHORTCUTS = { e: "edit", F2: "edit", a: "add", Delete: "delete", Backspace: "delete" };
const WITH_SHIFT = { ArrowUp: "up", ArrowDown: "down" };

export const settings = JSON.parse(root.dataset.settings);

export class Editor {
  sentence;
  #translation;
  #selected = null;
  #board = new Board(root.querySelector(".board"));
  #changed;

  // `changed` gets each new operation, or null for an undo.
  constructor(changed) {
    this.#changed = changed;
    const board = this.#board;
    board.root.addEventListener("click", (event) => this.#select(board.at(event), event.detail > 1));
    board.root.addEventListener("dblclick", (event) => {
      if (board.at(event)?.side === "target") this.#use("edit");
    });
    board.root.addEventListener("keydown", (event) => this.#key(event, board.at(event)));
    allowDragging(board, (word, to) => this.#do({ do: "move", word, to }, word));
    for (const tool of root.querySelectorAll("[data-tool]")) tool.addEventListener("click", () => this.#use(tool.dataset.tool));
    root.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#select(this.#selected);
      if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
      event.preventDefault();
      if (!event.repeat) this.#use("undo");
    });
  }

  open(translation, operations) {
    this.#translation = translation;
    this.sentence = new Sentence(translation, operations);
    this.#selected = null;
    root.hidden = false;
    this.#draw(say("start"));
  }

  close() {
    root.hidden = true;
  }

  reveal() {
    root.querySelector("h2").focus({ preventScroll: true });
    root.scrollIntoView({ block: "start" });
  }

  // A word on each side makes or removes a line.
  #select(chosen, again = false) {
    const earlier = this.#selected;
    if (!chosen) return;
    if (earlier && earlier.side !== chosen.side) {
      const [source, word] = chosen.side === "source" ? [chosen.word, earlier.word] : [earlier.word, chosen.word];
      return this.#do({ do: this.sentence.joins(source, word) ? "unalign" : "align", source, word }, null);
    }
    this.#selected = earlier?.word === chosen.word && !again ? null : chosen;
    const word = (chosen.side === "source" ? this.sentence.source : this.sentence.texts)[chosen.word];
    this.#draw(say(this.#selected?.side ?? "start", { word }));
  }

  #can(tool) {
    const { order, operations } = this.sentence;
    if (tool === "undo") return operations.length > 0;
    if (this.#selected?.side !== "target") return false;
    const place = order.indexOf(this.#selected.word);
    return { delete: order.length > 1, up: place > 0, down: place < order.length - 1 }[tool] ?? true;
  }

  #use(tool) {
    if (!this.#can(tool)) {
      if (!this.#selected) this.#draw(say("start"));
      return;
    }
    const { sentence } = this;
    const word = this.#selected?.word;
    const place = sentence.order.indexOf(word);
    const actions = {
      edit: () => askToEdit(sentence, word, (text, causes) => this.#do({ do: "edit", word, text, causes }, word)),
      add: () =>
        askToAdd(sentence.texts[word], (text, after) => {
          const added = sentence.texts.length;
          this.#do({ do: "add", at: after ? place + 1 : place, text }, added);
        }),
      delete: () => this.#do({ do: "delete", word }, null),
      up: () => this.#do({ do: "move", word, to: place - 1 }, word),
      down: () => this.#do({ do: "move", word, to: place + 1 }, word),
      undo: () => this.#replace(sentence.operations.slice(0, -1), null, null),
    };
    actions[tool]();
  }

  // `selected` is the word of the translation to select afterwards, or null.
  #do(operation, selected) {
    const { operations } = this.sentence;
    if (operations.length >= MOST_OPERATIONS) this.#draw(say("full"));
    else this.#replace([...operations, operation], operation, selected);
  }

  #replace(operations, operation, selected) {
    const before = this.sentence;
    const focused = document.activeElement;
    const place = before.order.indexOf(Number(focused.dataset.word));
    this.sentence = new Sentence(this.#translation, operations);
    const { order, source } = this.sentence;
    this.#selected = selected === null ? null : { side: "target", word: selected };
    const old = before.texts[operation?.word];
    const values = { old, word: operation?.text ?? old, source: source[operation?.source], place: operation?.to + 1 };
    this.#draw(say(operation?.do ?? "undo", values));
    // The focus follows an added word, and goes to the next one when its own is gone.
    if (operation?.do === "add") this.#board.button("target", selected).focus();
    else if (!focused.isConnected) this.#board.button("target", order[place] ?? order.at(-1)).focus();
    if (selected !== null) this.#board.button("target", selected).scrollIntoView({ block: "nearest" });
    this.#changed(operation);
  }

  #key(event, here) {
    if (!here || event.ctrlKey || event.metaKey || event.altKey) return;
    const tool = (event.shiftKey && WITH_SHIFT[event.key]) || SHORTCUTS[event.key] || SHORTCUTS[event.key.toLowerCase()];
    if (tool && here.side === "target") {
      this.#selected = here;
      this.#draw(say("target", { word: this.sentence.texts[here.word] }));
      if (!event.repeat) this.#use(tool);
    } else if (!this.#step(event.key, event.target.parentNode)) return;
    event.preventDefault();
  }

  // Moves the focus. False if the key is not one that does.
  #step(key, row) {
    const { source, target } = this.#board.lists;
    const place = [...row.parentNode.children].indexOf(row);
    const next = {
      ArrowUp: row.previousSibling ?? row,
      ArrowDown: row.nextSibling ?? row,
      ArrowLeft: source.children[place] ?? source.lastChild,
      ArrowRight: target.children[place] ?? target.lastChild,
      Home: row.parentNode.firstChild,
      End: row.parentNode.lastChild,
    }[key];
    next?.firstChild.focus();
    return Boolean(next);
  }

  #draw(message) {
    this.#board.draw(this.sentence, this.#selected);
    for (const tool of root.querySelectorAll("[data-tool]")) tool.ariaDisabled = !this.#can(tool.dataset.tool);
    root.querySelector(".coach").textContent = message;
    root.querySelector(".result").textContent = this.sentence.text;
  }
}

// The work of a page that the server sent back.
export function refusedWork(form) {
  try {
    const work = JSON.parse(form.elements.work.value);
    return settings.translations[work.translation] && Array.isArray(work.operations) ? work : null;
  } catch {
    return null;
  }
}
