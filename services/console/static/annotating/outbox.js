// Sends one annotator's answers. An answer is on this device before it is sent, and stays there until the server
// has it; sending it twice does no harm.

import { api, retry } from "../api/http.js";

const PATIENCE_MS = 20_000;
const UNDO_DEPTH = 50;

/** A step is `{taskId, judgement}`, with `skipped` if it is a skip, whose judgement holds only a note. */
const pathOf = ({ taskId, skipped }) => `tasks/${taskId}/${skipped ? "skip" : "answer"}`;

export class Outbox {
  /** `storageKey` names the audit and the annotator. `onTrouble` hears of each failed attempt. */
  constructor(auditId, storageKey, signal, onTrouble) {
    Object.assign(this, { auditId, signal, onTrouble });
    this.unsentPrefix = `kgaudit.unsent.1 ${storageKey} `;
    this.sentKey = `kgaudit.sent.1 ${storageKey}`;
  }

  get unsent() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.unsentPrefix));
  }

  /** The steps that this tab can undo, oldest first. */
  get sent() {
    return JSON.parse(sessionStorage.getItem(this.sentKey)) ?? [];
  }

  /** It goes with the next call of `next`, or with one under way. It replaces an unsent step on the same task. */
  add(step) {
    localStorage.setItem(this.unsentPrefix + step.taskId, JSON.stringify(step));
  }

  /** Sends what is unsent, also from an earlier visit, before it asks for a task. */
  async next() {
    while (this.unsent.length) await this.#retry(() => this.#send(this.unsent[0]));
    const reply = await this.#retry(() => this.#call("POST", "tasks/next", { audit_id: this.auditId }));
    this.#forget(reply.task?.id); // it was undone, though the reply to that was lost
    return reply;
  }

  /** The last step's task again. The step stays the last until the server has replied, also through a reload. */
  async undo() {
    const step = this.sent.at(-1);
    try {
      const reply = await this.#retry(() => this.#call("DELETE", pathOf(step)));
      this.#forget(step.taskId);
      return reply;
    } catch (error) {
      if (error.status === 409) this.#forget(step.taskId);
      throw error;
    }
  }

  async #send(key) {
    const stored = localStorage.getItem(key);
    if (!stored) return; // another tab has sent it
    const step = JSON.parse(stored);
    try {
      await this.#call("POST", pathOf(step), step.judgement);
    } catch (error) {
      // An answer outlives a revoked token: it is sent when its annotator comes back with a new one.
      if (!error.passing && error.status !== 401) localStorage.removeItem(key);
      throw error;
    }
    this.#forget(step.taskId);
    this.#remember([...this.sent, step]);
    if (localStorage.getItem(key) === stored) localStorage.removeItem(key); // or else it has gained a note meanwhile
  }

  #forget(taskId) {
    this.#remember(this.sent.filter((step) => step.taskId !== taskId));
  }

  #remember(steps) {
    sessionStorage.setItem(this.sentKey, JSON.stringify(steps.slice(-UNDO_DEPTH)));
  }

  #call(method, path, body) {
    return api(method, path, { body, signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  #retry(attempt) {
    return retry(attempt, this.signal, this.onTrouble);
  }
}
