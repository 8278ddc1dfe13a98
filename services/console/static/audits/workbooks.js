// Workbooks for experts who answer in a spreadsheet.

import { api, download, pause, upload } from "../api/http.js";
import { fill, h } from "../ui/dom.js";
import { count, counted } from "../ui/format.js";
import { button, field, form, submit } from "../ui/forms.js";
import { card } from "../ui/page.js";

const ABOUT =
  "An Excel workbook with a claim, its evidence and a verdict to choose on each row. Most audits take two: the first shows how many more rows are needed.";

const LOOK_AGAIN_MS = 1000;

export async function workbooksCard(audit, signal) {
  const query = { audit_id: audit.id };
  const out = h("div", { class: "stack news" });
  const outcome = h("div", { class: "stack news", role: "status" });
  const refresh = async () => {
    const workbooks = await api("GET", "workbooks", { query });
    fill(out, workbooks.map(workbookEntry));
  };
  const workbookEntry = ({ annotator, rows }) => {
    const cancel = async () => {
      await api("DELETE", "workbooks", { query: { ...query, annotator } });
      await refresh();
    };
    const holding = h("p", { class: "hint" }, h("bdi", {}, annotator), ` has ${counted(rows, "row")} to answer.`);
    return h("div", { class: "row apart" }, holding, button("Give them to others", cancel, { class: "quiet" }));
  };
  const handOut = async ({ annotator }) => {
    const body = { ...query, annotator: annotator.trim() || undefined };
    await letJudgeGetAhead(audit, outcome, signal);
    if (signal.aborted) return;
    await download("workbooks", {}, `kgaudit-tasks-${audit.id}.xlsx`, body);
    await refresh();
  };
  const takeBack = async ({ file }) => {
    fill(outcome);
    const receipt = await upload(`workbooks/answers?${new URLSearchParams(query)}`, file, () => {}, signal);
    fill(outcome, receiptView(receipt));
    await refresh();
  };
  const name = h("input", { name: "annotator", maxlength: 200, autocomplete: "off" });
  const file = h("input", { name: "file", type: "file", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt", required: true });
  await refresh();
  return card(
    "Answer in a spreadsheet",
    h("p", { class: "muted" }, ABOUT),
    form(handOut, field("Expert (optional)", name), submit("Download workbook")),
    out,
    form(takeBack, field("Filled workbook", file, "Excel, OpenDocument or CSV."), submit("Store its answers")),
    outcome,
  );
}

/** A workbook's tasks are all drawn at once, so only the verdicts given by then can steer them. */
async function letJudgeGetAhead(audit, notice, signal) {
  let patient = Boolean(audit.spec.judge);
  const working = ({ status, judge }) => status === "running" && judge?.state === "working";
  const waiting = h(
    "div",
    { class: "row apart" },
    h("p", { class: "hint" }, "Letting the judge get ahead, so that the workbook needs fewer rows."),
    button("Download now", () => (patient = false), { class: "quiet" }),
  );
  try {
    while (patient && working(await api("GET", `estimates/${audit.id}`))) {
      if (!waiting.isConnected) fill(notice, waiting);
      if (!(await pause(LOOK_AGAIN_MS, signal))) return;
    }
  } finally {
    waiting.remove();
  }
}

function receiptView({ stored, changed, unchanged, blank, rejected, status }) {
  const counts = `${counted(stored, "new answer")}, ${count(changed)} changed, ${count(unchanged)} already stored, ${counted(blank, "row")} blank.`;
  const next = status === "finished" ? "The audit has finished." : "The audit needs more: download the next workbook.";
  const unused = rejected.map(({ row, error }) => h("li", {}, `Row ${row} was not used. ${error}`));
  return [h("p", {}, `${counts} ${next}`), unused.length > 0 && h("ul", { class: "problem" }, unused)];
}
