// Draws the two columns of words and the lines between them.
import { element } from "../../element.js";
import { say } from "./texts.js";

function isSelected(selected, side, word) {
  return selected?.side === side && selected.word === word;
}

// A word's text, its text as first shown, and the numbers and texts of the words that it is aligned with.
function describe(sentence, side, word) {
  if (side === "source") {
    const partners = sentence.links.filter(([source]) => source === word).map(([, target]) => target);
    const text = sentence.source[word];
    return { text, shown: text, partners, names: partners.map((target) => sentence.texts[target]) };
  }
  const partners = sentence.links.filter(([, target]) => target === word).map(([source]) => source);
  const names = partners.map((source) => sentence.source[source]);
  return { text: sentence.texts[word], shown: sentence.original[word], partners, names };
}

function changeNote(text, shown) {
  if (text === shown) return "";
  return shown === undefined ? say("new") : say("was", { word: shown });
}

// What a click on a word would do to its line to the selected word.
function offer(selected, side, partners) {
  if (!selected || selected.side === side) return "";
  return partners.includes(selected.word) ? "unalign" : "align";
}

export class Board {
  // By side and number. A word keeps its button, so that focus and double clicks survive a redraw.
  #buttons = new Map();
  #lines = [];

  constructor(root) {
    this.root = root;
    this.lists = { source: root.querySelector(".sources"), target: root.querySelector(".targets") };
    this.svg = root.querySelector("svg");
    new ResizeObserver(() => this.drawLines()).observe(root);
  }

  button(side, word) {
    const name = `${side} ${word}`;
    if (!this.#buttons.has(name)) {
      const text = element("bdi", { lang: this.lists[side].dataset.language, translate: false });
      const grip = element("span", { className: side === "target" ? "grip" : "offer", ariaHidden: "true" });
      const label = element("span", {}, text, " ", element("small"));
      const button = element("button", { type: "button", className: "word" }, label, grip);
      const links = element("span", { id: `links-${side}-${word}`, hidden: true });
      button.setAttribute("aria-describedby", links.id);
      Object.assign(button.dataset, { side, word });
      element("li", {}, button, links);
      this.#buttons.set(name, button);
    }
    return this.#buttons.get(name);
  }

  // The word that an event happened on.
  at(event) {
    const found = event.target.closest(".word")?.dataset;
    return found && { side: found.side, word: Number(found.word) };
  }

  draw(sentence, selected) {
    const focused = document.activeElement;
    this.#column("source", [...sentence.source.keys()], sentence, selected);
    this.#column("target", sentence.order, sentence, selected);
    if (this.root.contains(focused)) focused.focus({ preventScroll: true });
    this.#lines = sentence.links.map(([source, target]) => {
      const lit = isSelected(selected, "source", source) || isSelected(selected, "target", target);
      return { source, target, lit };
    });
    this.drawLines();
  }

  #column(side, words, sentence, selected) {
    const tabStop = selected?.side === side ? selected.word : words[0];
    const rows = words.map((word) => {
      const button = this.button(side, word);
      const { text, shown, partners, names } = describe(sentence, side, word);
      button.querySelector("bdi").textContent = text;
      button.querySelector("small").textContent = changeNote(text, shown);
      button.nextSibling.textContent = names.length ? say("joined", { words: names.join(", ") }) : say("alone");
      button.classList.toggle("changed", text !== shown);
      button.ariaPressed = isSelected(selected, side, word);
      button.dataset.offer = offer(selected, side, partners);
      button.tabIndex = word === tabStop ? 0 : -1;
      return button.parentNode;
    });
    const list = this.lists[side];
    const isInOrder = rows.length === list.children.length && rows.every((row, place) => row === list.children[place]);
    if (!isInOrder) list.replaceChildren(...rows);
  }

  drawLines() {
    const frame = this.svg.getBoundingClientRect();
    const middle = (side, word) => {
      const box = this.button(side, word).getBoundingClientRect();
      return box.top + box.height / 2 - frame.top;
    };
    const half = frame.width / 2;
    const paths = this.#lines.map(({ source, target, lit }) => {
      const path = document.createElementNS(this.svg.namespaceURI, "path");
      const [from, to] = [middle("source", source), middle("target", target)];
      path.setAttribute("d", `M0 ${from}C${half} ${from} ${half} ${to} ${frame.width} ${to}`);
      path.classList.toggle("lit", lit);
      return path;
    });
    this.svg.replaceChildren(...paths);
  }
}
