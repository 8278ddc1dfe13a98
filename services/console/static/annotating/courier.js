// Carries one annotator's answers to the server. An answer is on this device before it is sent, and stays there
// until the server has it; sending it twice does no harm.

import { api, retry } from "../api/http.js";

const PATIENCE_MS = 20_000;
const UNDO_DEPTH = 50;

export class Courier {
  /** `onTrouble` hears of each failed attempt. */
  constructor(auditId, annotator, signal, onTrouble) {
    Object.assign(this, { auditId, signal, onTrouble });
    this.unsentPrefix = `kgaudit.unsent.1 ${JSON.stringify([auditId, annotator])} `;
    this.sentKey = `kgaudit.sent.1 ${JSON.stringify([auditId, annotator])}`;
  }

  get unsent() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.unsentPrefix));
  }

  /** What this tab can undo, oldest first, as `{taskId, judgement}`. */
  get sent() {
    return JSON.parse(sessionStorage.getItem(this.sentKey)) ?? [];
  }

  set sent(answers) {
    sessionStorage.setItem(this.sentKey, JSON.stringify(answers.slice(-UNDO_DEPTH)));
  }

  /** Delivers what is unsent, also from an earlier visit, before it asks for a task. */
  async next() {
    for (const key of this.unsent) await this.#deliver(key);
    return this.#call("POST", "tasks/next", { audit_id: this.auditId });
  }

  async answer(taskId, judgement) {
    localStorage.setItem(this.unsentPrefix + taskId, JSON.stringify({ taskId, judgement }));
    return this.next();
  }

  async skip(taskId) {
    await this.#call("POST", `tasks/${taskId}/skip`);
    return this.next();
  }

  /** The last answer's task again, with the note that went with it. */
  async undo() {
    const { taskId, judgement } = this.sent.at(-1);
    this.sent = this.sent.slice(0, -1);
    return { ...(await this.#call("DELETE", `tasks/${taskId}/answer`)), note: judgement.note };
  }

  async #deliver(key) {
    const answer = JSON.parse(localStorage.getItem(key));
    if (!answer) return; // another tab has sent it
    try {
      await this.#call("POST", `tasks/${answer.taskId}/answer`, answer.judgement);
    } catch (error) {
      // An answer outlives a revoked token: it is sent when its annotator comes back with a new one.
      if (!error.passing && error.status !== 401) localStorage.removeItem(key);
      throw error;
    }
    this.sent = [...this.sent.filter(({ taskId }) => taskId !== answer.taskId), answer];
    localStorage.removeItem(key);
  }

  #call(method, path, body) {
    const attempt = () => api(method, path, { body, signal: AbortSignal.timeout(PATIENCE_MS) });
    return retry(attempt, this.signal, this.onTrouble);
  }
}
