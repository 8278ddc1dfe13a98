// A model as judge: its settings, what it will cost, its progress, and its opinion when no one is asked.

import { api } from "../api/http.js";
import { dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count, counted, percent } from "../ui/format.js";
import { button, checkbox, field, fields, folded, form, numberInput, optional, submit } from "../ui/forms.js";
import { badge, figures } from "../ui/page.js";

const STATES = {
  working: ["Reading", "info"],
  ahead: ["Up to date", "good"],
  capped: ["At its cap", "warn"],
  unreachable: ["Not working", "bad"],
};
const ABOUT =
  "The model reads claims first, so that people check fewer. The interval rests on people’s answers, however wrong the model is, and annotators never see its verdicts.";

function capFields(judge = {}) {
  const cap = (name) => numberInput(name, judge[name], { min: 1, step: 1, placeholder: "No limit" });
  return [field("Most calls", cap("max_calls")), field("Most tokens", cap("max_tokens"))];
}

const capsFrom = (values) => ({ max_calls: optional(values.max_calls), max_tokens: optional(values.max_tokens) });

export const judgeFields = () =>
  folded(
    "A model as judge",
    h("p", { class: "muted" }, ABOUT),
    fields(
      field(
        "Model",
        h("input", { name: "model", maxlength: 200, placeholder: "None", autocomplete: "off" }),
        "Claims and passages go to the endpoint that the server was started with.",
      ),
      capFields(),
    ),
    checkbox("Ask no one", { name: "unattended" }, "End with the model’s opinion. People can take the audit up later."),
  );

/** The part of a new audit's request that those fields give. */
export const judgeFrom = (values) => ({
  judge: optional(values.model.trim(), (model) => ({ model, ...capsFrom(values) })),
  unattended: Boolean(values.unattended),
});

export const judgeForecast = ({ claims, calls, tokens, host }) =>
  h(
    "p",
    { class: "hint" },
    `The judge reads ${claims ? `up to ${counted(claims, "claim")}` : "passages"}, sent to ${host}: `,
    `about ${counted(calls, "call")} and ${counted(tokens, "token")}.`,
  );

export const takeUpButton = (audit) =>
  button("Have people check it", () => change(audit, { unattended: false }), { class: "primary" });

/** For an unattended audit that has ended, in a list. */
export function opinionCell({ judge }) {
  if (!judge.enough) return badge("No opinion", "warn");
  const { share, low, high } = judge.accepts;
  const range = low < high && ` (${percent(low)} to ${percent(high)})`;
  return [
    badge(judge.decision ? `Model’s opinion: ${judge.decision}` : "Model’s opinion", "info"),
    h("p", { class: "hint" }, "The model accepts ", h("strong", {}, percent(share)), range),
  ];
}

export function judgeCard(audit, admin) {
  const state = h("span", { role: "status" });
  const [progress, actions] = [h("div", { class: "stack" }), h("div", { class: "row" })];
  const readsClaims = audit.measures.includes("triples");
  const caps = admin && button("Change caps", () => askForCaps(audit));
  const retry = admin && button("Try again", async () => change(audit, { judge: await currentJudge(audit) }));
  const update = ({ judge, status, unattended }) => {
    const resting = status !== "running" && (judge.state === "working" || judge.state === "ahead");
    fill(state, !resting && badge(...STATES[judge.state]));
    const remarks = [
      audit.measures.includes("completeness") && !unattended && "It suggests facts that the graph missed, for people to tick.",
      judge.problem && `Latest failure: ${judge.problem}`,
      readsClaims && !unattended && !resting && judge.state !== "ahead" && adviceFor(judge.state),
    ];
    const hints = remarks.map((text) => text && h("p", { class: "hint" }, text));
    fill(progress, progressFigures(judge, readsClaims, !resting), hints);
    if (!admin) return;
    caps.hidden = status === "cancelled";
    retry.hidden = caps.hidden || judge.state !== "unreachable";
  };
  const title = h("div", { class: "row" }, h("h2", {}, "Judge: ", h("bdi", {}, audit.spec.judge.model)), state);
  const head = h("div", { class: "row apart" }, title, fill(actions, retry, caps));
  return { element: h("section", { class: "card stack", "aria-label": "Judge" }, head, progress), update };
}

const adviceFor = (state) =>
  state === "working"
    ? "People need not wait. A workbook or a large batch needs fewer rows once the judge is up to date."
    : "People can carry on. With fewer verdicts they have more to check, and the interval holds all the same.";

const progressFigures = ({ judged, pending, without_verdict, usage }, readsClaims, going) =>
  figures([
    readsClaims && ["Claims judged", count(judged), usage.cached > 0 && `${count(usage.cached)} from the cache`],
    going && pending > 0 && ["To go", count(pending)],
    without_verdict > 0 && ["No verdict", count(without_verdict)],
    ["Calls", count(usage.calls), usage.failed_calls > 0 && counted(usage.failed_calls, "failure")],
    ["Tokens", count(usage.tokens)],
  ]);

const currentJudge = async (audit) => (await api("GET", `audits/${audit.id}`)).spec.judge;

const change = (audit, body) => api("PATCH", `audits/${audit.id}`, { body });

async function askForCaps(audit) {
  const judge = await currentJudge(audit);
  const save = async (values) => {
    await change(audit, { judge: { model: judge.model, ...capsFrom(values) } });
    shown.close();
  };
  const back = button("Go back", () => shown.close());
  const shown = dialog(
    "The judge’s caps",
    h("p", { class: "muted" }, "They count what it has spent already."),
    form(save, fields(capFields(judge)), h("div", { class: "row end" }, back, submit("Save caps"))),
  );
}
