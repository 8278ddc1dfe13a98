// One task at a time. It shows no estimate, not even to the owner: knowing the figure sways the next answer.

import { api, pause } from "../api/http.js";
import { rememberInvite, signOut, storedToken } from "../api/token.js";
import { SETTLE_MS, keyButton, listenForKeys } from "../tasks/keys.js";
import { kindOf } from "../tasks/kinds.js";
import { addressOf } from "../ui/address.js";
import { toast } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button } from "../ui/forms.js";
import { entitle, logo } from "../ui/page.js";
import { Drafts } from "./drafts.js";
import { showInstructions } from "./instructions.js";
import { NoteField } from "./note.js";
import { Outbox } from "./outbox.js";
import { Stopwatch } from "./stopwatch.js";

const ASK_AGAIN_MS = 1000;
const REDIRECT_MS = 2500;

const fetchBriefing = (auditId) => api("GET", `work/${encodeURIComponent(auditId)}/briefing`);

const onward = (href, label) => h("a", { class: "button primary", href }, label);

/** `quota` is the number of answers that a panel's worker owes. */
export async function annotatingScreen({ auditId, identity, signal, quota }) {
  const briefing = await fetchBriefing(auditId);
  const dashboard = identity.role === "admin" && addressOf({ audit: auditId });
  entitle(briefing.name);
  if (!dashboard && !quota) rememberInvite({ token: storedToken(), name: identity.name, audit: briefing.name });
  return new TaskScreen({ auditId, identity, signal, quota, briefing, dashboard }).element;
}

class TaskScreen {
  #stage = h("div", { class: "stage" });
  #verdicts = h("div", { class: "verdicts" });
  #tags = h("div", { class: "row tags" });
  #answered = h("span", { class: "answered" });
  #offline = h("p", { class: "offline", role: "alert" });
  #undo = keyButton("Z", "Undo", () => this.#takeBack(), { class: "quiet" });
  #taskTools = h("span", { class: "row" });
  #busy = false;
  /** Counts the requests, so that a timer can tell that another has begun. */
  #requests = 0;
  /** The answer or skip that was given to the task still on the screen. */
  #step = null;
  #message = null;

  constructor({ auditId, identity, signal, quota, briefing, dashboard }) {
    Object.assign(this, { auditId, identity, signal, quota, briefing, dashboard });
    const storageKey = JSON.stringify([auditId, identity.name]);
    this.introducedKey = `kgaudit.introduced ${storageKey}`;
    this.outbox = new Outbox(auditId, storageKey, signal, () => this.#warn());
    this.note = new NoteField(storageKey, { onEnter: () => this.#focusTask(), onLeave: () => this.#addLateNote() });
    this.drafts = new Drafts(`kgaudit.drafts.1 ${storageKey}`);
    this.stopwatch = new Stopwatch(signal);
    const tools = h("div", { class: "tools" }, this.#tags, h("div", { class: "row" }, this.#taskTools, this.#undo));
    const dock = h("div", { class: "dock" }, this.#offline, this.note.element, this.#verdicts, tools);
    this.element = h("div", { class: "annotating" }, this.#header(), h("main", {}, this.#stage, dock));
    listenForKeys(this.element, signal);
    this.#say("Getting your first task…");
    this.#request(() => this.outbox.next());
  }

  #header() {
    return h(
      "header",
      { class: "bar" },
      h("p", { class: "brand" }, logo(), h("bdi", {}, this.briefing.name)),
      h(
        "div",
        { class: "row" },
        this.#answered,
        keyButton("I", "Instructions", () => this.#instruct(), { class: "quiet" }),
        this.dashboard && h("a", { class: "button quiet", href: this.dashboard }, "Dashboard"),
      ),
    );
  }

  /** Answers are ignored until the reply has been on the screen for a moment, so none can land on an unseen task. */
  async #request(call) {
    if (this.#busy) return;
    this.#setBusy(true);
    this.#requests++;
    try {
      this.#show(await this.#afterNote(call));
    } catch (error) {
      this.#fail(error);
    }
    await this.#settle();
  }

  /** The claim stays on the screen while a note on it is being typed, and the note goes before the next task comes. */
  async #afterNote(call) {
    const reply = await call().catch((error) => this.#recover(error));
    fill(this.#offline);
    await this.note.finished();
    return this.outbox.unsent.length ? this.#afterNote(() => this.outbox.next()) : reply;
  }

  /** A conflict means that the task was dealt with elsewhere, as in another tab. */
  #recover(error) {
    if (error.status !== 409) throw error;
    toast(error.message, "bad");
    this.#step = null;
    return this.outbox.next();
  }

  async #settle() {
    const timer = (this.settling = pause(SETTLE_MS, this.signal));
    this.#setBusy(true);
    await timer;
    if (timer === this.settling) this.#setBusy(false);
  }

  #setBusy(busy) {
    this.#busy = busy;
    this.#stage.setAttribute("aria-busy", String(busy));
  }

  #submit(step) {
    this.#request(async () => {
      this.#step = { ...step, judgement: { ...step.judgement, note: this.note.text } };
      this.outbox.add(this.#step);
      return this.outbox.next();
    });
  }

  #addLateNote() {
    if (!this.#step || !this.note.text || this.note.text === this.#step.judgement.note) return;
    this.#step.judgement.note = this.note.text;
    this.outbox.add(this.#step);
  }

  #takeBack() {
    if (this.outbox.sent.length) this.#request(() => this.outbox.undo());
  }

  #show(reply) {
    if (this.signal.aborted) return;
    this.#step = null;
    fill(this.#offline);
    const quota = this.quota ? ` of ${count(this.quota)}` : "";
    fill(this.#answered, `${count(reply.answered)}${quota} answered`);
    this.#undo.disabled = !this.outbox.sent.length;
    if (reply.status === "task") this.#ask(reply);
    else if (reply.status === "wait") this.#wait(reply);
    else if (reply.completion_url) this.#complete(reply.completion_url);
    else if (reply.retracted) this.#say("There are no more tasks for you", "The owner has retracted your answers.");
    else this.#finish();
  }

  #ask({ task, answered }) {
    const kind = kindOf(task);
    const about = `${task.kind} ${kind.about(task)}`;
    const { reading, verdicts, tags } = kind.view(task, {
      draft: this.drafts.get(about),
      keep: (draft) => this.drafts.set(about, draft),
      answer: (judgement) =>
        this.#submit({ taskId: task.id, judgement: { ...judgement, seconds: this.stopwatch.seconds } }),
      settle: () => this.#busy || this.#settle(),
    });
    this.#message = null;
    fill(this.#stage, reading);
    fill(this.#verdicts, verdicts);
    fill(this.#tags, tags);
    fill(
      this.#taskTools,
      keyButton("T", "Note", () => this.note.open(), { class: "quiet" }),
      keyButton("K", "Skip", () => this.#submit({ taskId: task.id, skipped: true }), { class: "quiet" }),
    );
    this.note.showFor(about);
    this.stopwatch.restart();
    this.#focusTask();
    scrollTo(0, 0);
    if (answered === 0 && this.briefing.instructions && !sessionStorage.getItem(this.introducedKey)) this.#instruct();
  }

  #instruct() {
    const shown = showInstructions(this.briefing, () => fetchBriefing(this.auditId), this.identity.name);
    this.signal.addEventListener("abort", () => shown.close());
    shown.addEventListener("close", () => {
      if (!sessionStorage.getItem(this.introducedKey)) this.stopwatch.restart();
      sessionStorage.setItem(this.introducedKey, "yes");
      this.#focusTask();
    });
  }

  /** A hidden tab does not ask, since a task leased to someone who is away holds up everyone else. */
  async #wait({ paused, waiting }) {
    if (paused) this.#say("The audit is paused", "Your next task will appear here when it resumes.");
    else this.#say("Nothing to do just now", waiting?.message ?? "Your next task will appear here.");
    const request = this.#requests;
    const current = () => request === this.#requests && !this.signal.aborted;
    do await pause(ASK_AGAIN_MS, this.signal);
    while (document.hidden && current());
    if (!current()) return;
    try {
      const reply = await this.outbox.next();
      if (!current()) return;
      this.#show(reply);
      if (reply.task) this.#settle();
    } catch (error) {
      if (current()) this.#fail(error);
    }
  }

  #finish() {
    if (this.quota) return this.#say("This study has no tasks left", "Please return your submission.");
    const next = this.dashboard ? onward(this.dashboard, "See the result") : this.#retry("Check for more");
    this.#say("All done. Thank you.", "Your answers are saved, and the audit needs no more.", next);
  }

  /** A panel's worker is paid on reaching the URL. The delay leaves time to undo the last answer. */
  async #complete(url) {
    this.#say("All done. Thank you.", "Taking you back to the study…", onward(url, "Complete the study"));
    const request = this.#requests;
    if ((await pause(REDIRECT_MS, this.signal)) && request === this.#requests) location.assign(url);
  }

  #fail(error) {
    this.#step = null;
    fill(this.#offline);
    if (error.status !== 401) this.#say("Something went wrong", error.message, this.#retry("Try again"));
    else this.#say("This link no longer works", "Ask the audit’s owner for a new one.", button("Sign out", signOut));
  }

  #retry(label) {
    return keyButton(null, label, () => this.#request(() => this.outbox.next()));
  }

  #say(title, detail, action) {
    if (this.#message === title + detail) return;
    this.#message = title + detail;
    const message = [h("h1", { tabindex: -1 }, title), h("p", { class: "muted" }, detail), action];
    fill(this.#stage, h("div", { class: "message stack" }, message));
    for (const part of [this.#verdicts, this.#tags, this.#taskTools]) fill(part);
    this.note.showFor(null);
    this.#focusTask();
  }

  #warn() {
    const kept = this.outbox.unsent.length ? "Your answer is saved on this device and will be sent." : "Nothing is lost.";
    const warning = `No connection. ${kept} Trying again…`;
    if (this.#offline.textContent !== warning) fill(this.#offline, warning);
  }

  /** A screen reader then reads the new claim. */
  #focusTask() {
    this.#stage.querySelector("h1").focus({ preventScroll: true });
  }
}
