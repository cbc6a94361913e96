// Draws the two columns of words and the lines between them.
import { element } from "../../element.js";
import { say } from "./texts.js";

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
      const button = element("button", { type: "button", className: "word" }, element("span", {}, text, " ", element("small")), grip);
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
    this.#lines = sentence.links.map(([source, target]) => ({ source, target, lit: { source, target }[selected?.side] === selected?.word && !!selected }));
    this.drawLines();
  }

  #column(side, words, sentence, selected) {
    const isSource = side === "source";
    const stop = selected?.side === side ? selected.word : words[0];
    const rows = words.map((word) => {
      const button = this.button(side, word);
      const partners = sentence.links.filter((link) => link[isSource ? 0 : 1] === word).map((link) => link[isSource ? 1 : 0]);
      const names = partners.map((other) => (isSource ? sentence.texts : sentence.source)[other]);
      const [text, shown] = isSource ? [sentence.source[word], sentence.source[word]] : [sentence.texts[word], sentence.original[word]];
      button.querySelector("bdi").textContent = text;
      button.querySelector("small").textContent = text === shown ? "" : say(shown === undefined ? "new" : "was", { word: shown });
      button.nextSibling.textContent = names.length ? say("joined", { words: names.join(", ") }) : say("alone");
      button.classList.toggle("changed", text !== shown);
      button.ariaPressed = selected?.side === side && selected.word === word;
      button.dataset.offer = !selected || selected.side === side ? "" : partners.includes(selected.word) ? "unalign" : "align";
      button.tabIndex = word === stop ? 0 : -1;
      return button.parentNode;
    });
    const list = this.lists[side];
    if (rows.length !== list.children.length || rows.some((row, place) => row !== list.children[place])) list.replaceChildren(...rows);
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
