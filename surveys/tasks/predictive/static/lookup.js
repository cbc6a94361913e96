// The lookup in a sentence's table. It mirrors stimuli/suggestions/table.py, and a test holds them together.
const NOWHERE = -1;

export class Words {
  constructor(rules) {
    this.word = new RegExp(rules.word, "gu");
    this.piece = new RegExp(`\\s*(?:${rules.word})`, "gu");
    this.mark = new RegExp(rules.mark, "u");
    this.noSpaceAfter = new RegExp(rules.noSpaceAfter, "u");
    this.noSpaceBefore = new RegExp(rules.noSpaceBefore, "u");
  }

  gap(before, word) {
    return this.noSpaceAfter.test(before) || this.noSpaceBefore.test(word) ? "" : " ";
  }

  // The finished words, and the one being typed.
  split(typed, accepted) {
    const words = typed.match(this.word) ?? [];
    const unfinished = words.length && !accepted && typed.endsWith(words.at(-1)) && !this.mark.test(words.at(-1));
    const begun = unfinished ? words.pop() : "";
    return { words, begun };
  }
}

export class Lookup {
  constructor(table, rules) {
    this.table = table;
    this.rules = rules;
    this.text = new Words(rules);
    this.entries = table.entries.map(([word, place, score], index) => ({ word, place, score, index, key: word.toLowerCase() }));
    this.byKey = new Map(this.entries.map(({ key }) => [key, []]));
    for (const entry of this.entries) this.byKey.get(entry.key).push(entry);
    this.links = new Map(Object.entries(table.links).map(([context, gains]) => [context, new Map(Object.entries(gains))]));
  }

  // Each suggestion is the pieces that it would add.
  suggest(typed, most, accepted) {
    const { words, begun } = this.text.split(typed, accepted);
    let state = { words: [], places: [] };
    for (const key of words.map((word) => word.toLowerCase())) {
      const [best] = this.#ranked(state, this.byKey.get(key) ?? []);
      state = after(state, best ?? { key, place: NOWHERE });
    }
    const spaced = words.length > 0 && !typed.slice(0, typed.length - begun.length).endsWith(words.at(-1));
    const capital = this.table.capital && state.words.every((word) => this.text.mark.test(word));
    const suggestions = [];
    const seen = new Set();
    const start = begun.toLowerCase();
    for (const entry of this.#ranked(state, this.entries.filter(({ key }) => key.startsWith(start)))) {
      if (suggestions.length === most) break;
      if (seen.has(entry.key) || (spaced && !this.text.gap("x", entry.key))) continue;
      seen.add(entry.key);
      const word = capital ? entry.word.replace(/^./u, (letter) => letter.toUpperCase()) : entry.word;
      const first = begun || spaced ? word.slice(begun.length) : this.text.gap(state.words.at(-1) ?? "", entry.key) + word;
      const pieces = [first, ...this.#phrase(after(state, entry))].filter(Boolean);
      if (pieces.length) suggestions.push(pieces);
    }
    return suggestions;
  }

  // Yields the likeliest words to follow, each with its space.
  *#phrase(state) {
    for (let count = 1; count < this.rules.wordsSuggested; count++) {
      const last = state.words.at(-1);
      const followers = [...(this.links.get(last)?.keys() ?? [])];
      const [next] = this.#ranked(state, followers.flatMap((key) => this.byKey.get(key) ?? []));
      if (!next) return;
      yield this.text.gap(last, next.key) + next.word;
      state = after(state, next);
    }
  }

  #ranked({ words, places }, entries) {
    const { jumps, drift, covered, repeated } = this.table;
    const afterLastWord = this.links.get(words.at(-1) ?? "");
    const afterLastTwo = this.links.get(["", "", ...words].slice(-2).join(" "));
    const scored = entries.map((entry) => {
      let score = entry.score + (afterLastWord?.get(entry.key) ?? 0) + (afterLastTwo?.get(entry.key) ?? 0);
      if (words.includes(entry.key)) score += repeated;
      if (entry.place !== NOWHERE) {
        const jump = entry.place - (places.at(-1) ?? -1) - this.rules.firstJump;
        score += jumps[Math.min(Math.max(jump, 0), jumps.length - 1)];
        const distance = Math.min(Math.abs(entry.place - words.length), this.rules.farthest);
        score += drift * distance + (places.includes(entry.place) ? covered : 0);
      }
      return { entry, score };
    });
    scored.sort((one, other) => other.score - one.score || one.entry.index - other.entry.index);
    return scored.map(({ entry }) => entry);
  }
}

function after({ words, places }, { key, place }) {
  return { words: [...words, key], places: place === NOWHERE ? places : [...places, place] };
}
