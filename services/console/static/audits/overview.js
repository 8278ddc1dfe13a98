// The dashboard: each measure with its chart, what has been spent, and what needs the owner.

import { api } from "../api/http.js";
import { addressOf } from "../ui/address.js";
import { complain } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count, counted, duration, inPercent, percent } from "../ui/format.js";
import { MEASURES } from "../ui/measures.js";
import { figures, notice } from "../ui/page.js";
import { cleaningCard } from "./cleaning.js";
import { comparisonCard, comparisonEnding } from "./comparison.js";
import { downloadsCard } from "./downloads.js";
import { judgeCard, takeUpButton } from "./judge.js";
import { measureCard } from "./measure.js";
import { teamCard } from "./team.js";

const MOST_MOMENTS = 1000;
const ENDINGS = {
  margin: ["good", "The audit has reached its margin", "The report lists what was found."],
  exhausted: ["good", "Everything that could be checked has been"],
  decided: ["good", "The audit has its decision"],
  cleaned: ["good", "The cleaning has finished", "More answers would add little to what can be kept."],
  budget: ["warn", "The budget ran out before the margin was reached", "Raise it under Settings to carry on."],
  unsure: ["warn", "People were unsure of nearly everything, or seemed to guess", "More answers would not help. Clearer sources might."],
};

export const overviewTab = (context) => (context.audit.spec.unattended ? opinionTab : estimateTab)(context);

/** No one is asked, so there is no accuracy and no effort to show. */
function opinionTab({ audit, admin }) {
  const news = h("div", { class: "stack news", role: "status" });
  const judge = judgeCard(audit, admin);
  const update = (estimate) => {
    if (!estimate.unattended) return location.reload(); // people have taken it up
    const tone = estimate.status === "running" || estimate.judge.enough ? "info" : "warn";
    const takeUp = admin && estimate.status !== "cancelled" && takeUpButton(audit);
    const shown = announce(tone, "A model’s opinion", estimate.opinion, takeUp);
    if (shown.textContent !== news.textContent) fill(news, shown);
    judge.update(estimate);
  };
  return { element: h("div", { class: "stack" }, news, judge.element, downloadsCard(audit)), update };
}

async function estimateTab({ audit, admin, signal }) {
  const fetchHistory = () => api("GET", `estimates/${audit.id}/history`);
  let history = await fetchHistory();
  const measures = audit.spec.keep_accuracy
    ? [await cleaningCard(audit, admin)]
    : audit.population.pair
      ? [comparisonCard(audit.population)]
      : audit.measures.map((name) => measureCard(name, audit, signal));
  const team = await teamCard(audit, { signal });
  const news = h("div", { class: "stack news", role: "status" });
  const effort = h("section", { class: "card", "aria-label": "Effort" });
  const judge = audit.spec.judge && judgeCard(audit, admin);
  let latest;

  const update = (estimate) => {
    latest = estimate;
    history.push(estimate);
    if (history.length > MOST_MOMENTS) history = history.filter((_, index) => index % 2 === 0);
    for (const measure of measures) measure.update(estimate, history);
    const notices = h("div", {}, headline(audit, estimate, admin), waitNotice(audit, estimate, admin), conflictNotice(audit, estimate));
    if (notices.textContent !== news.textContent) fill(news, [...notices.children]);
    fill(effort, effortFigures(estimate));
    judge?.update(estimate);
    team.update(estimate);
  };
  const reconnected = () =>
    fetchHistory().then((moments) => {
      history = moments;
      update(latest);
    }, complain);
  const charts = h(
    "div",
    { class: "measures" },
    measures.map((measure) => measure.element),
  );
  return {
    element: h("div", { class: "stack" }, news, charts, effort, judge?.element, team.element, downloadsCard(audit)),
    update,
    reconnected,
  };
}

const announce = (tone, title, detail, ...links) =>
  notice(
    tone,
    h(
      "div",
      { class: "row apart" },
      h("div", {}, h("h2", {}, title), detail && h("p", {}, detail)),
      h("div", { class: "row" }, links),
    ),
  );

const link = (audit, view, label, tone = "") =>
  h("a", { class: `button ${tone}`, href: addressOf({ audit: audit.id, view }) }, label);

const errorsLink = (audit) => audit.measures.includes("triples") && link(audit, "errors", "See where the errors are");

function headline(audit, estimate, admin) {
  const { status, stopped_by, decision, answers } = estimate;
  if (status === "cancelled")
    return announce("warn", "The audit was cancelled", "These are its figures as they stood.");
  if (status === "finished" && estimate.compares) return announce(...comparisonEnding(audit.population, estimate));
  if (status === "finished" && decision) return gateDecision(estimate);
  if (stopped_by === "budget" && audit.spec.keep_accuracy)
    return announce("info", "The budget is spent", "What is kept holds. Raise the budget under Settings to try for more.");
  if (status === "finished") return announce(...ENDINGS[stopped_by], stopped_by === "margin" && errorsLink(audit));
  if (answers > 0 || status !== "running" || !admin) return null;
  return announce(
    "info",
    "Ready for the first answer",
    "Answer the tasks yourself, or share the work. The audit stops by itself when it knows enough.",
    link(audit, "people", "Invite people"),
    link(audit, "annotate", "Start annotating", "primary"),
  );
}

function gateDecision(estimate) {
  const gates = Object.entries(estimate.thresholds).map(([measure, threshold]) => {
    const { label, lowerIsBetter } = MEASURES[measure];
    const [mark, decided] = [`${inPercent(threshold)}%`, estimate[measure]?.decision];
    if (decided !== "pass" && decided !== "fail") return `${label} was not shown to be above or below ${mark}.`;
    return `${label} is ${(decided === "pass") === !lowerIsBetter ? "above" : "below"} the pass mark of ${mark}.`;
  });
  if (estimate.decision === "pass") return announce("good", "Pass", gates.join(" "));
  if (estimate.decision === "fail") return announce("bad", "Fail", gates.join(" "));
  const remedy = estimate.stopped_by === "budget" ? "Raise the budget" : "Tighten the margin";
  return announce("warn", "Undecided", `${gates.join(" ")} ${remedy} to carry on.`);
}

function waitNotice(audit, { waiting }, admin) {
  if (!waiting) return null;
  const needsOwner = waiting.reason === "votes" || waiting.reason === "splits";
  const remedies = needsOwner && admin && [link(audit, "people", "Invite people"), link(audit, "annotate", "Answer them")];
  return announce(needsOwner ? "warn" : "info", "The audit is waiting", waiting.message, remedies);
}

const conflictNotice = (audit, { conflicts }) =>
  conflicts > 0 &&
  announce(
    "warn",
    `${counted(conflicts, "conflict")} to settle`,
    "People disagree with each other, or with a rule marked as certain.",
    link(audit, "review", "Review conflicts"),
  );

function effortFigures({ status, answers, timed, cost_s, remaining_s, answered, inferred, money }) {
  const going = status === "running" || status === "paused";
  const labels = answered + inferred;
  return figures([
    ["Answers", count(answers)],
    ["Time spent", duration(cost_s), timed ? (timed < answers ? "partly measured" : "as measured") : "by the cost model"],
    going && ["Time left", remaining_s === null ? "–" : duration(remaining_s), "a rough forecast"],
    inferred > 0 && ["Inferred by rules", percent(inferred / labels, 0), `${count(inferred)} of ${counted(labels, "label")}`],
    money > 0 && ["Money spent", money.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 })],
  ]);
}
