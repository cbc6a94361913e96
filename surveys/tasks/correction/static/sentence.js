// What a list of operations makes of a translation. The server does the same in operations.py.
import { asText } from "./spacing.js";

export const MOST_OPERATIONS = 1000;

export class Sentence {
  constructor({ source, words, gaps, links }, operations = []) {
    this.source = source;
    this.original = words;
    // What stands before each of those words, and after the last.
    this.gaps = gaps;
    this.texts = [...words];
    this.order = [...words.keys()];
    this.links = links;
    this.causes = new Map();
    this.operations = [];
    // A list that was damaged is kept as far as it makes sense.
    for (const operation of operations) {
      if (!this.#apply(operation)) break;
      this.operations.push(operation);
    }
  }

  // False if the operation does not fit the sentence.
  #apply({ do: action, word, text, causes, at, to, source }) {
    const place = this.order.indexOf(word);
    if (action !== "add" && place < 0) return false;
    if (action === "edit") {
      this.texts[word] = text;
      this.causes.set(word, causes ?? []);
    } else if (action === "add" && at <= this.order.length) {
      this.order.splice(at, 0, this.texts.length);
      this.texts.push(text);
    } else if (action === "delete" && this.order.length > 1) {
      this.order.splice(place, 1);
      this.links = this.links.filter(([, other]) => other !== word);
    } else if (action === "move" && to < this.order.length) {
      this.order.splice(place, 1);
      this.order.splice(to, 0, word);
    } else if ((action === "align" || action === "unalign") && source < this.source.length) {
      this.links = this.links.filter(([one, other]) => one !== source || other !== word);
      if (action === "align") this.links.push([source, word]);
    } else return false;
    return true;
  }

  joins(source, word) {
    return this.links.some(([one, other]) => one === source && other === word);
  }

  get words() {
    return this.order.map((word) => this.texts[word]);
  }

  get alignment() {
    return this.links.map(([source, word]) => [source, this.order.indexOf(word)]);
  }

  get text() {
    return asText(this);
  }

  submission(translation) {
    return JSON.stringify({ translation, operations: this.operations, words: this.words, alignment: this.alignment });
  }
}
