// A question with its votes, and the buttons with which the owner overrules them.

import { api } from "../api/http.js";
import { SETTLE_MS } from "../tasks/keys.js";
import { kindOf } from "../tasks/kinds.js";
import { toast } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { button, folded } from "../ui/forms.js";
import { badge } from "../ui/page.js";

const TONES = { correct: "good", incorrect: "bad" };

export const verdictBadge = (verdict) => badge(capitalised(verdict), TONES[verdict]);

/** The lists move after a ruling, so a button ignores the second click of a double click, and any while it is new. */
function rulingButton(label, action) {
  const element = button(label, action, { class: "small", "aria-disabled": "true" });
  const guard = (event) => (event.detail > 1 || element.ariaDisabled) && event.stopImmediatePropagation();
  element.addEventListener("click", guard, { capture: true });
  setTimeout(() => element.removeAttribute("aria-disabled"), SETTLE_MS);
  return element;
}

/**
 * `choices` is a list of [label, judgement]. `send(method, judgement)` puts or deletes the ruling, and `ruled` says
 * that one stands.
 */
export function rulingButtons(choices, send, ruled) {
  const undo = async () => {
    await send("DELETE");
    toast("Your ruling is undone.");
  };
  const choose = async (judgement) => {
    await send("PUT", judgement);
    toast(["Your ruling is saved. ", button("Undo", undo, { class: "small" })]);
  };
  return h(
    "div",
    { class: "row" },
    h("span", { class: "hint ruling" }, "Your ruling"),
    choices.map(([label, judgement]) => rulingButton(label, () => choose(judgement))),
    ruled && rulingButton("Undo ruling", undo),
  );
}

export const ruleList = (rules) => rules.map((rule) => h("code", { class: "rule" }, rule.text));

export const taskList = (tasks, onRuling, urgent) =>
  tasks.length > 0 &&
  h(
    "ul",
    {},
    tasks.map((asked) => askedTask(asked, onRuling, urgent)),
  );

export const hasRuling = (votes) => votes.some((vote) => vote.authority === "owner");

/** Without `onRuling` it is read-only. An `urgent` question starts unfolded. */
function askedTask({ task, votes }, onRuling, urgent = false) {
  const send = (method, body) => api(method, `tasks/${task.id}/ruling`, { body }).then(onRuling);
  const { title, evidence, choices } = kindOf(task).review(task, votes);
  const cast = h(
    "span",
    { class: "votes" },
    votes.map((vote) => voteInWords(vote, task)),
  );
  const unfolding = folded(
    [h("span", {}, title), cast],
    evidence || h("p", { class: "hint" }, "It has no source."),
    onRuling && rulingButtons(choices, send, hasRuling(votes)),
  );
  unfolding.open = urgent;
  return h("li", { class: "asked-task" }, unfolding);
}

function voteInWords(vote, task) {
  return h(
    "span",
    {},
    vote.verdict ? verdictBadge(vote.verdict) : kindOf(task).voteBadge(vote, task),
    " ",
    h("bdi", {}, vote.authority === "owner" ? "Owner’s ruling" : vote.annotator),
    vote.fault && `, wrong ${vote.fault}`,
    vote.note && [" ", h("q", { dir: "auto" }, vote.note)],
  );
}
