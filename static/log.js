// A task's line to the server: the log of its events, and its live calls.
import { merged, Shelf } from "./batches.js";

const SEND_AFTER = 2000;
const LONGEST_RETRY = 15000;
const PATIENCE = 20000;
// In characters. Both keep a request well inside the server's limit in bytes.
const FULL_BATCH = 10000;
const FULL_REQUEST = 100000;
// After one of these, sending the same batches again would change nothing.
const FINAL_STATUSES = [200, 400, 409, 413];

const form = document.getElementById("answers");
const field = form.elements.events;
const settings = JSON.parse(field.dataset.settings);

function post(address, body, options) {
  return fetch(address, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE), ...options });
}

// Shows the notice of that name and hides the others.
function showNotice(name) {
  for (const notice of document.querySelectorAll("#connection > *")) notice.hidden = notice.dataset.when !== name;
}

// The batches, from the start, that fit in one request.
function nextRequest(batches) {
  const taken = [];
  let size = 0;
  for (const { sitting, start, events } of batches) {
    size += JSON.stringify(events).length;
    if (size > FULL_REQUEST && taken.length) break;
    taken.push({ sitting, start, events });
  }
  return taken;
}

class Log {
  #sitting = crypto.getRandomValues(new Uint32Array(2)).reduce((name, part) => name + part.toString(36), "");
  #count = 0;
  // The batch that new events go into.
  #open = null;
  #openSize = 0;
  #timer = null;
  #wait = SEND_AFTER;
  #ended = false;
  #submitting = false;
  #shelf;
  #unsent = [];
  #origin;

  constructor() {
    this.#shelf = settings.scope ? new Shelf(settings) : null;
    this.earlier = merged([...(settings.batches ?? []), ...(this.#shelf?.all() ?? [])]);
    // The server says how long ago the page was reached, so every tab and device shares one clock.
    const arrived = performance.getEntriesByType("navigation")[0]?.responseStart ?? 0;
    const latest = this.earlier.at(-1)?.milliseconds ?? 0;
    this.#origin = Math.max((settings.elapsed ?? 0) * 1000 - arrived, latest + 1 - performance.now());
    if (!this.#shelf) return; // A preview stores nothing.
    this.#adopt();
    this.#sendLater();
    addEventListener("online", () => this.send());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.send({ keepalive: true });
    });
    // On the document, so that the form's own listeners have recorded their last events.
    document.addEventListener("submit", (event) => {
      if (event.target === form && !event.defaultPrevented) this.#submit(event);
    });
  }

  now() {
    return Math.round(this.#origin + performance.now());
  }

  record(kind, detail = {}) {
    if (!this.#shelf || this.#ended) return;
    if (!this.#open || this.#openSize > FULL_BATCH) {
      this.#open = { sitting: this.#sitting, start: this.#count, events: [] };
      this.#unsent.push(this.#open);
      this.#openSize = 0;
    }
    // Half a surrogate pair is not valid JSON text, and the form too would send it as U+FFFD.
    const event = JSON.stringify([this.now(), kind, detail], (_, value) => value?.toWellFormed?.() ?? value);
    this.#open.events.push(JSON.parse(event));
    this.#openSize += event.length;
    this.#count++;
    this.#shelf.put(this.#open);
    this.#sendLater();
  }

  // Takes over what an earlier load or another tab has not sent.
  #adopt() {
    const mine = this.#unsent.filter((batch) => batch.sitting === this.#sitting);
    const others = this.#shelf.all().filter((batch) => batch.sitting !== this.#sitting && !batch.settled);
    this.#unsent = [...others, ...mine];
  }

  #sendLater() {
    if (this.#unsent.length) this.#timer ??= setTimeout(() => this.send(), this.#wait);
  }

  // True if the server answered.
  async send(options) {
    clearTimeout(this.#timer);
    this.#timer = this.#open = null;
    const batches = nextRequest(this.#unsent);
    if (!batches.length) return true;
    const status = await post(settings.url, JSON.stringify(batches), options).then((reply) => reply.status, () => 0);
    const answered = FINAL_STATUSES.includes(status);
    this.#wait = answered ? SEND_AFTER : Math.min(this.#wait * 2, LONGEST_RETRY);
    if (status === 409) this.#end();
    else if (answered) this.#settle(batches, status === 200);
    if (!this.#submitting) this.#showConnection(answered);
    this.#sendLater();
    return answered;
  }

  #showConnection(answered) {
    if (this.#ended) showNotice("left");
    else showNotice(answered ? "" : "offline");
  }

  // A batch that the server refused, or will not give back, stays in the browser for the draft's sake.
  #settle(batches, stored) {
    for (const batch of batches) {
      this.#unsent = this.#unsent.filter(({ sitting, start }) => sitting !== batch.sitting || start !== batch.start);
      if (this.#ended) return;
      if (stored && settings.readable) this.#shelf.remove(batch);
      else this.#shelf.put({ ...batch, settled: true });
    }
  }

  #end() {
    this.#ended = true;
    this.#unsent = [];
    this.#shelf.clear();
  }

  // The page stays until the server has the answers, so a dropped connection loses nothing.
  async #submit(event) {
    event.preventDefault();
    if (this.#submitting) return;
    this.#submitting = form.inert = true;
    this.#adopt();
    let connected = true;
    while (connected && nextRequest(this.#unsent).length < this.#unsent.length) connected = await this.send();
    field.value = JSON.stringify(nextRequest(this.#unsent));
    const answers = new URLSearchParams(new FormData(form, event.submitter));
    const reply = connected && (await post(location.href, answers, { redirect: "manual" }).catch(() => null));
    if (reply?.type === "opaqueredirect") {
      this.#end();
      location.replace(location.pathname);
    } else if (reply?.status === 200) {
      form.submit(); // Shows what needs correcting.
    } else {
      this.#submitting = form.inert = false;
      showNotice("unsent");
      event.submitter?.focus();
    }
  }
}

export const log = new Log();

// The task's `live` answers. Throws if the server is busy, refuses or cannot be reached.
export async function ask(question, options) {
  const reply = await post(`${settings.url}&ask`, JSON.stringify(question), options);
  if (!reply.ok) throw new Error(reply.status === 429 ? "busy" : `refused with ${reply.status}`);
  return reply.json();
}
