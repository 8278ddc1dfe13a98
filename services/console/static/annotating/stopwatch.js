// The time that a person spends on a task, leaving out their breaks.

/** A longer time without a key, a scroll or a move of the pointer counts as this long: 250 words of reading. */
const LONGEST_IDLE_MS = 60_000;
const ACTIVITY = ["keydown", "pointerdown", "pointermove", "scroll", "visibilitychange"];

export class Stopwatch {
  #total = 0;
  #since = null;

  constructor(signal) {
    for (const type of ACTIVITY) addEventListener(type, () => this.#count(), { capture: true, signal });
  }

  restart() {
    this.#count();
    this.#total = 0;
  }

  get seconds() {
    this.#count();
    return Math.round(this.#total / 10) / 100;
  }

  #count() {
    const now = performance.now();
    if (this.#since !== null) this.#total += Math.min(now - this.#since, LONGEST_IDLE_MS);
    this.#since = document.hidden ? null : now;
  }
}
