// The glass box. One question is out at a time, and an answer stands for as long as the typing follows it.
import { ask, log } from "../../log.js";

const RETRY_AFTER = 200;

export class Completion {
  #typed = "";
  #whole = null;
  #asking = false;

  constructor(patience, onAnswer) {
    this.patience = patience * 1000;
    this.onAnswer = onAnswer;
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
    const isInTime = () => performance.now() - started < this.patience;
    const late = setTimeout(() => log.record("unanswered", { cause: "slow" }), this.patience);
    let typed, answer;
    this.#asking = true;
    // A busy server is asked again. After a failure, the next keystroke asks.
    while (!answer && isInTime()) {
      typed = this.#typed;
      answer = await ask({ typed }).catch(() => new Promise((resume) => setTimeout(resume, RETRY_AFTER)));
    }
    this.#asking = false;
    // Without any answer the time has run out, which the timer records.
    if (!answer) return;
    clearTimeout(late);
    if (answer.text === undefined) {
      if (isInTime()) log.record("unanswered", { cause: answer.cause });
      return;
    }
    this.#whole = typed + answer.text;
    this.onAnswer();
  }
}
