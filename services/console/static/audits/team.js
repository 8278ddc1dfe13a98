// Who has answered, how fast and how reliably.

import { api, pause } from "../api/http.js";
import { addressOf } from "../ui/address.js";
import { confirmed, toast } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count, counted, duration, moment, percent } from "../ui/format.js";
import { button } from "../ui/forms.js";
import { badge, card, table } from "../ui/page.js";

const REFRESH_MS = 1500;

/** However fast answers come, the table is fetched at most once in `REFRESH_MS`. */
export async function teamCard(audit, { retractable, signal }) {
  const body = h("div", { class: "stack" });
  let shown;
  const refresh = async () => {
    const team = await api("GET", `work/${audit.id}/annotators`);
    if (JSON.stringify(team) === shown) return;
    shown = JSON.stringify(team);
    fill(body, teamTable(audit, team, retractable && refresh), retractedList(audit, team, retractable && refresh));
  };
  let due = false;
  const update = async () => {
    if (due) return;
    due = true;
    if (!(await pause(REFRESH_MS, signal))) return;
    due = false;
    await refresh().catch(() => {}); // the heading says when the server is out of reach
  };
  await refresh();
  return { element: card("Annotators", body), update };
}

function teamTable(audit, { annotators, agreement, retracted }, onRetraction) {
  if (!annotators.length) return h("p", { class: "muted" }, retracted.length ? "No answers stand." : "No one has answered yet.");
  const name = (person) => [
    h("a", { href: addressOf({ audit: audit.id, view: "review", annotator: person.name }) }, person.name),
    person.trusted && [" ", badge("Trusted")],
  ];
  const speed = ({ median_seconds: seconds }) => (seconds < 10 ? `${seconds.toFixed(1)} s` : duration(seconds));
  const gold = (person) => (person.gold_asked ? `${person.gold_right} of ${person.gold_asked}` : "–");
  return [
    table("Annotators", annotators, [
      { title: "Name", cell: name },
      { title: "Answers", numeric: true, cell: (person) => count(person.answers) },
      { title: "Median time", numeric: true, cell: speed },
      annotators.some((person) => person.reliability !== null) && {
        title: "Reliability",
        numeric: true,
        cell: ({ reliability }) => (reliability === null ? "–" : percent(reliability, 0)),
      },
      annotators.some((person) => person.gold_asked) && { title: "Tests right", numeric: true, cell: gold },
      { title: "Last answer", numeric: true, minor: true, cell: (person) => moment(person.last_answer_at) },
      onRetraction && { actions: true, cell: (person) => retractButton(audit, person, onRetraction) },
    ]),
    agreement !== null &&
      h("p", { class: "hint" }, `Two votes on the same question agree ${percent(agreement, 0)} of the time.`),
  ];
}

function retractButton(audit, { name, answers }, onRetraction) {
  const retract = async () => {
    const consequence = `What was inferred from them goes too. ${await outlook(audit)} This cannot be undone.`;
    if (!(await confirmed(`Retract ${counted(answers, "answer")} by ${name}?`, consequence, "Retract answers"))) return;
    const { withdrawn } = await api("DELETE", `work/${audit.id}/answers`, { query: { annotator: name } });
    toast(`Retracted ${counted(withdrawn, "answer")}.`);
    await onRetraction();
  };
  return button("Retract", retract, { class: "quiet", "aria-label": `Retract the answers of ${name}` });
}

/** What becomes of the questions whose answers are retracted. */
async function outlook(audit) {
  const { status, stopped_by } = await api("GET", `estimates/${audit.id}`);
  if (status === "cancelled") return "The audit is cancelled, so their questions are not asked again.";
  if (stopped_by === "budget")
    return "The budget is spent, so their questions are not asked again until you raise it under Settings.";
  return "Their questions go to other people, as far as the budget allows.";
}

function retractedList(audit, { retracted }, onChange) {
  const readmit = async (name) => {
    await api("POST", `work/${audit.id}/readmissions`, { query: { annotator: name } });
    await onChange();
  };
  return retracted.map((name) =>
    h(
      "div",
      { class: "row apart" },
      h("p", { class: "hint" }, h("bdi", {}, name), " was retracted, and gets no more tasks."),
      onChange && button("Let back in", () => readmit(name), { class: "quiet", "aria-label": `Let ${name} back in` }),
    ),
  );
}
