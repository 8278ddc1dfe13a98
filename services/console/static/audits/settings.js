// Changing an audit that has started: its margin, words and budget; cancelling and deleting it.

import { api } from "../api/http.js";
import { addressOf, go } from "../ui/address.js";
import { confirmed, dialog, toast } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { fromPercent, inPercent, moment } from "../ui/format.js";
import { button, field, fields, form, submit, valuesOf } from "../ui/forms.js";
import { MEASURES } from "../ui/measures.js";
import { card, figures } from "../ui/page.js";
import { budgetFields, budgetFrom } from "./budget.js";
import { instructionsField, marginInput } from "./setup.js";

const change = (audit, body) => api("PATCH", `audits/${audit.id}`, { body });

/** `latest()` gives the current estimate, which has the margins in force. */
export const tightenButton = (audit, latest) => button("Tighten margin", () => askForMargins(audit, latest().margins));

function askForMargins(audit, margins) {
  const tighten = async (values) => {
    await change(audit, Object.fromEntries(Object.entries(values).map(([name, typed]) => [name, fromPercent(typed)])));
    shown.close();
  };
  const input = ([measure, margin]) => {
    const { label, marginField } = MEASURES[measure];
    return field(`${label}, ± %`, marginInput(marginField, inPercent(margin), inPercent(margin)));
  };
  const shown = dialog(
    "Tighten the margin",
    h("p", { class: "muted" }, "The answers so far are kept. Half the margin takes about four times as many in all."),
    form(
      tighten,
      fields(Object.entries(margins).map(input)),
      h(
        "div",
        { class: "row end" },
        button("Go back", () => shown.close()),
        submit("Tighten"),
      ),
    ),
  );
}

export function deleteAuditButton(audit, label, tone, onDeleted) {
  const erase = async () => {
    const consequence = "Its answers, labels and invite links are erased for good. The graph stays.";
    if (!(await confirmed(`Delete “${audit.name}”?`, consequence, "Delete audit"))) return;
    await api("DELETE", `audits/${audit.id}`);
    await onDeleted();
  };
  return button(label, erase, { class: tone, "aria-label": `${label} ${audit.name}` });
}

const settingsForm = (audit, save) =>
  form(
    save,
    field("Audit name", h("input", { name: "name", value: audit.name, required: true, maxlength: 200 })),
    instructionsField(audit.instructions),
    budgetFields(audit.spec.budget),
    submit("Save"),
  );

/** Saves only the fields that were edited here, so that what someone changed elsewhere meanwhile stands. */
function editor(audit) {
  const save = async (typed) => {
    const stored = valuesOf(settingsForm(await api("GET", `audits/${audit.id}`)));
    const edited = Object.keys(typed).filter((name) => typed[name] !== known[name]);
    const clash = edited.find((name) => stored[name] !== known[name] && stored[name] !== typed[name]);
    if (clash) {
      known[clash] = stored[clash];
      const label = element.elements[clash].labels[0].textContent;
      throw new Error(`“${label}” was changed elsewhere, to “${stored[clash]}”. Save again to replace that.`);
    }
    const merged = { ...stored, ...Object.fromEntries(edited.map((name) => [name, typed[name]])) };
    await change(audit, { name: merged.name.trim(), instructions: merged.instructions, budget: budgetFrom(merged) });
    toast("Saved.");
    go({ audit: audit.id });
  };
  const element = settingsForm(audit, save);
  const known = valuesOf(element);
  return element;
}

export async function settingsTab({ audit }) {
  const editable = card("Name, instructions and budget", editor(audit));
  const cancel = button("Cancel audit", () => cancelAudit(audit));
  const ending = card(
    "End the audit",
    h(
      "p",
      { class: "muted" },
      "An audit that has finished or been cancelled keeps its answers. Deleting it erases them.",
    ),
    h(
      "div",
      { class: "row" },
      cancel,
      deleteAuditButton(audit, "Delete audit", "danger", () => go({})),
    ),
  );
  const update = ({ status }) => {
    editable.hidden = status === "cancelled";
    cancel.hidden = status === "cancelled" || status === "finished";
  };
  return { element: h("div", { class: "stack" }, editable, card("Method", await method(audit)), ending), update };
}

async function cancelAudit(audit) {
  const consequence = "It cannot be resumed. Its answers and its report stay.";
  if (await confirmed(`Cancel “${audit.name}”?`, consequence, "Cancel audit"))
    await api("POST", `audits/${audit.id}/cancel`);
}

function baselineLink(baseline) {
  const link = ({ name }) => h("a", { href: addressOf({ audit: baseline }) }, name);
  return api("GET", `audits/${baseline}`).then(link, (error) => {
    if (error.status !== 404) throw error;
    return "an earlier audit, since deleted";
  });
}

const method = async ({ spec, seed, review, graph_id, graph_name, created_at, id, baseline }) => [
  figures([
    ["Design", spec.design],
    ["Seed", String(seed)],
    ["Crowd votes", `${review.min_votes} to ${review.max_votes}`],
    spec.threshold !== null && ["Pass mark", `${inPercent(spec.threshold)}%`],
    ["Interval holds", spec.anytime ? "Any time" : "At the end"],
  ]),
  h(
    "p",
    { class: "hint" },
    ["Audit ", h("code", {}, id), " of "],
    h("a", { href: addressOf({ graph: graph_id }) }, graph_name),
    `, started ${moment(created_at)}.`,
    baseline && [" It builds on ", await baselineLink(baseline), "."],
  ),
];
