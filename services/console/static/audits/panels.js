// Open links for panels such as Prolific.

import { api } from "../api/http.js";
import { confirmed } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count, counted } from "../ui/format.js";
import { button, field, fields, folded, form, numberInput, submit } from "../ui/forms.js";
import { card } from "../ui/page.js";
import { shareableLink } from "./links.js";

const ABOUT =
  "One link for a study on Prolific or the like. Each worker answers a set number of tasks, as a crowd annotator, and is then sent to your completion URL.";

export async function panelsCard(audit) {
  const listed = h("div", { class: "stack news" });
  const refresh = async () => {
    const panels = await api("GET", "panels", { query: { audit_id: audit.id } });
    fill(
      listed,
      panels.map((panel) => panelEntry(panel, refresh)),
    );
  };
  const open = async (values) => {
    const limits = { tasks: Number(values.tasks), max_workers: Number(values.max_workers) };
    const screenOut = values.screen_out_url || undefined;
    await api("POST", "panels", { body: { audit_id: audit.id, ...values, ...limits, screen_out_url: screenOut } });
    await refresh();
    creation.open = false;
    listed.lastElementChild.querySelector("button").focus();
  };
  const whole = { min: 1, max: 10_000, step: 1, required: true };
  const creation = folded(
    "New panel link",
    form(
      open,
      field("Completion URL", h("input", { name: "completion_url", type: "url", required: true })),
      field(
        "Screen-out URL (optional)",
        h("input", { name: "screen_out_url", type: "url" }),
        "For workers who get no task. Without it, they are asked to return their submission.",
      ),
      fields(
        field("Tasks for each worker", numberInput("tasks", 20, whole)),
        field("Most workers", numberInput("max_workers", 500, whole)),
        field(
          "Parameter with the worker’s id",
          h("input", { name: "parameter", value: "PROLIFIC_PID", required: true }),
        ),
      ),
      submit("Create panel link"),
    ),
  );
  await refresh();
  return card("Recruit from a panel", h("p", { class: "muted" }, ABOUT), listed, creation);
}

function panelEntry(panel, onClosed) {
  const close = async () => {
    if (!(await confirmed("Close this panel link?", "Workers who have started can finish.", "Close link"))) return;
    await api("DELETE", `panels/${panel.code}`);
    await onClosed();
  };
  const progress = `${counted(panel.workers, "worker")} joined, ${count(panel.completed.length)} completed`;
  const terms = `${counted(panel.tasks, "task")} each. The panel must add the worker’s id as ${panel.parameter}; on Prolific, append &${panel.parameter}={{%PROLIFIC_PID%}}.`;
  return h(
    "div",
    {},
    panel.open && shareableLink("Panel link", panel.link, terms),
    h(
      "div",
      { class: "row apart" },
      h("p", { class: "hint" }, panel.open ? progress : `Closed: ${progress}`),
      panel.open && button("Close link", close, { class: "quiet" }),
    ),
    panel.completed.length > 0 && folded("Who completed", h("code", {}, panel.completed.join(", "))),
  );
}
