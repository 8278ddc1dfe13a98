// The Review tab: conflicts to settle, the reasons for a label, and every answer.

import { api } from "../api/http.js";
import { kindOf } from "../tasks/kinds.js";
import { addressOf } from "../ui/address.js";
import { complain, confirmed, toast } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { button, folded } from "../ui/forms.js";
import { card } from "../ui/page.js";
import { ruleList, taskList } from "./asked.js";
import { labelsPart } from "./labels.js";

const PAGE = 20;

/** Each part is `{element, refresh}`. New answers do not move the lists under the reader; a ruling refreshes all. */
export async function reviewTab({ audit, estimate, place, admin }) {
  const refreshAll = () => Promise.all(parts.map((part) => part.refresh()));
  const onRuling = admin && refreshAll;
  const conflicts = conflictsPart(audit, onRuling);
  const labels = audit.measures.includes("triples") ? [labelsPart(audit, onRuling)] : [];
  const parts = [conflicts, skipsPart(audit), ...labels, answersPart(audit, place.annotator, onRuling)];
  await refreshAll();
  let known = estimate.conflicts;
  const update = (latest) => {
    if (latest.conflicts !== known) conflicts.refresh().catch(complain);
    known = latest.conflicts;
  };
  return {
    element: h(
      "div",
      { class: "stack" },
      parts.map((part) => part.element),
    ),
    update,
  };
}

function conflictsPart(audit, onRuling) {
  const body = h("div", { class: "stack" });
  const conflict = (title, why, ...content) =>
    h("div", { class: "conflict stack" }, h("div", {}, h("h3", {}, title), h("p", { class: "hint" }, why)), content);
  const contradiction = ({ rules, answers }) =>
    conflict(
      "These answers contradict a certain rule",
      "An answer is wrong, or the rule is. The rule labels nothing until they agree.",
      rules.map((rule) => h("div", { class: "row apart" }, ruleList([rule]), onRuling && withdrawButton(rule))),
      taskList(answers, onRuling, true),
    );
  const withdrawButton = ({ text }) =>
    button("Withdraw rule", async () => {
      const consequence = `${text} will label nothing in this audit, and people are asked instead. This cannot be undone.`;
      if (!(await confirmed("Withdraw this rule?", consequence, "Withdraw rule"))) return;
      await api("DELETE", `work/${audit.id}/rules`, { query: { text } });
      toast("The rule is withdrawn.");
      await onRuling();
    });
  const refresh = async () => {
    const { contradicted, disputed, withdrawn_rules: withdrawn } = await api("GET", `work/${audit.id}/conflicts`);
    fill(
      body,
      contradicted.map(contradiction),
      disputed.length > 0 &&
        conflict(
          "People disagree",
          "The owner’s ruling settles a question at once.",
          taskList(disputed, onRuling, true),
        ),
      !contradicted.length && !disputed.length && h("p", { class: "muted" }, "Nothing to settle."),
      withdrawn.length > 0 && [h("h3", {}, "Withdrawn rules"), ruleList(withdrawn)],
    );
  };
  return { element: card("Conflicts", body), refresh };
}

function skipsPart(audit) {
  const list = h("ul");
  const element = card("Skipped with a note", list);
  const item = ({ task, annotator, note }) => {
    const { title, evidence } = kindOf(task).review(task);
    const said = h("span", { class: "votes" }, h("bdi", {}, annotator), h("q", { dir: "auto" }, note));
    return h("li", { class: "asked-task" }, folded([h("span", {}, title), said], evidence));
  };
  const refresh = async () => {
    const skips = await api("GET", `work/${audit.id}/skips`);
    fill(list, skips.map(item));
    element.hidden = !skips.length;
  };
  return { element, refresh };
}

function answersPart(audit, annotator, onRuling) {
  const body = h("div", { class: "stack" });
  let offset = 0;
  const turn = async (by) => {
    offset += by;
    await refresh();
    element.querySelector("summary")?.focus();
  };
  const refresh = async () => {
    const tasks = await api("GET", `work/${audit.id}/answers`, { query: { annotator, offset, limit: PAGE + 1 } });
    const pager = [
      offset > 0 && button("Newer", () => turn(-PAGE)),
      tasks.length > PAGE && button("Older", () => turn(PAGE)),
    ];
    fill(
      body,
      taskList(tasks.slice(0, PAGE), onRuling) || h("p", { class: "muted" }, "No answers yet."),
      pager.some(Boolean) && h("div", { class: "row" }, pager),
    );
  };
  const everyone = annotator && h("a", { href: addressOf({ audit: audit.id, view: "review" }) }, "Show everyone’s");
  const element = card(
    annotator ? `Answers by ${annotator}` : "Answers",
    h(
      "p",
      { class: "hint" },
      onRuling ? "Newest first. Open one to see its source or to correct it. " : "Newest first. ",
      everyone,
    ),
    body,
  );
  return { element, refresh };
}
