// A page's events in batches, and the browser's copy of those that the server may not have yet.
const PREFIX = "trustsurvey-events ";
const WEEK = 7 * 24 * 3600 * 1000;

// Every event once, in the order of the clock, as `merged` in surveys/events.py gives them.
export function merged(batches) {
  const sittings = new Map();
  for (const { sitting, start, events } of batches) {
    if (!sittings.has(sitting)) sittings.set(sitting, []);
    const known = sittings.get(sitting);
    events.forEach((event, place) => (known[start + place] = event));
  }
  // A batch that never arrived leaves holes.
  const inOrder = [...sittings.values()].map((events) => events.filter(Boolean)).filter((events) => events.length);
  const began = ([[milliseconds]]) => milliseconds;
  inOrder.sort((one, other) => began(one) - began(other));
  const numbered = inOrder.flatMap((events, index) =>
    events.map(([milliseconds, kind, detail]) => ({ milliseconds, kind, detail, sitting: index + 1 })),
  );
  return numbered.sort((one, other) => one.milliseconds - other.milliseconds);
}

// Storage may be switched off or full. The log then works from memory alone.
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export class Shelf {
  // What is kept for a shared computer, or for someone whom the server tells nothing, ends with the tab.
  constructor({ scope, shared, readable }) {
    this.storage = attempt(() => (shared || !readable ? sessionStorage : localStorage));
    this.prefix = `${PREFIX}${scope} `;
    for (const [key, batch] of this.#entries(PREFIX)) {
      const isOfAnotherPage = !key.startsWith(this.prefix);
      if (isOfAnotherPage && (shared || Date.now() - batch.kept > WEEK)) this.storage.removeItem(key);
    }
  }

  #entries(prefix) {
    const keys = Object.keys(this.storage ?? {}).filter((key) => key.startsWith(prefix));
    return keys.map((key) => [key, this.#read(key)]).filter(([, batch]) => batch);
  }

  #read(key) {
    return attempt(() => JSON.parse(this.storage.getItem(key)));
  }

  #key({ sitting, start }) {
    return `${this.prefix}${sitting} ${start}`;
  }

  all() {
    return this.#entries(this.prefix).map(([, batch]) => batch);
  }

  put(batch) {
    attempt(() => this.storage.setItem(this.#key(batch), JSON.stringify({ ...batch, kept: Date.now() })));
  }

  remove(batch) {
    // Another tab may have added to it meanwhile.
    const kept = this.#read(this.#key(batch));
    if (kept?.events.length <= batch.events.length) this.storage.removeItem(this.#key(batch));
  }

  clear() {
    for (const [key] of this.#entries(this.prefix)) this.storage.removeItem(key);
  }
}
