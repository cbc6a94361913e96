// The glass box. One question is out at a time, and an answer stands for as long as the typing follows it.
import { ask, log } from "../../log.js";

const RETRY_AFTER = 200;

export class Completion {
  #typed = "";
  #whole = null;
  #asking = false;

  constructor(patience, onAnswer) {
    Object.assign(this, { patience: patience * 1000, onAnswer });
  }

  // What follows the text, as far as is known now. Never waits.
  rest(typed) {
    this.#typed = typed;
    if (this.#stands()) return this.#whole.slice(typed.length);
    if (!this.#asking) this.#ask();
    return "";
  }

  #stands() {
    return this.#whole?.startsWith(this.#typed);
  }

  async #ask() {
    const started = performance.now();
    const late = setTimeout(() => log.record("unanswered", { cause: "slow" }), this.patience);
    let typed, answer;
    this.#asking = true;
    // A busy server is asked again. After a failure, the next keystroke asks.
    while (!answer && performance.now() - started < this.patience) {
      typed = this.#typed;
      answer = await ask({ typed }).catch(() => new Promise((resume) => setTimeout(resume, RETRY_AFTER)));
    }
    this.#asking = false;
    if (answer?.text === undefined && performance.now() - started < this.patience) log.record("unanswered", { cause: answer.cause });
    if (answer) clearTimeout(late);
    if (answer?.text === undefined) return;
    this.#whole = typed + answer.text;
    this.onAnswer();
  }
}
