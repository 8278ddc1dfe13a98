import { download } from "../api/http.js";
import { h } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { card } from "../ui/page.js";

const FILES = [
  { label: "Report, HTML", path: "report", format: "html", ending: "report.html" },
  { label: "Report, JSON", path: "report", format: "json", ending: "report.json" },
  { label: "Labels, Excel", path: "labels", format: "xlsx", ending: "labels.xlsx" },
  { label: "Labels, CSV", path: "labels", format: "csv", ending: "labels.csv" },
  { label: "Labels, JSON Lines", path: "labels", format: "jsonl", ending: "labels.jsonl" },
  { label: "Draws and answers", path: "export", ending: "export.json" },
  { label: "Merge list", owner: "audits", path: "merges", format: "csv", ending: "merges.csv", measure: "duplicates" },
];

function save(audit, { owner = "estimates", path, format, ending }) {
  const stem =
    audit.name
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60) || "audit";
  return download(`${owner}/${audit.id}/${path}`, { format }, `${stem}-${ending}`);
}

export const downloadReport = (audit) => save(audit, FILES[0]);

export const downloadsCard = (audit) =>
  card(
    "Downloads",
    h(
      "div",
      { class: "row" },
      FILES.map((file) => (!file.measure || audit.measures.includes(file.measure)) && button(file.label, () => save(audit, file))),
    ),
    h("p", { class: "hint" }, h("code", {}, "kgaudit verify"), " recomputes the estimate from the draws and answers."),
  );
