// What an import found, and what it left out.

import { download } from "../api/http.js";
import { h } from "../ui/dom.js";
import { count, counted } from "../ui/format.js";
import { button, folded } from "../ui/forms.js";
import { figures, notice, table } from "../ui/page.js";
import { withFieldNames } from "./mapping.js";
import { LAYOUTS } from "./options.js";

const TRIPLES_SHOWN = 6;
const SKIPPED_SHOWN = 20;

export function importSummary(report) {
  const some = (label, number, remark) => number > 0 && [label, count(number), remark];
  const unnamed = report.predicates === 1 && report.preview.every((row) => !row.shown_as[1]);
  return [
    figures([
      ["Triples", count(report.triples), report.repeats > 0 && `${count(report.repeats)} stated again`],
      some("Entities", report.entities),
      !unnamed && some("Predicates", report.predicates),
      some("Mentions", report.mentions),
      some("Sources", report.sources),
      some("Rules", report.rules, counted(report.rule_instances, "instance")),
      some("Filtered out", report.filtered),
      some("Skipped rows", report.skipped),
    ]),
    h("p", { class: "hint" }, `${LAYOUTS[report.layout] ?? report.layout}: ${report.files.join(", ")}`),
    report.notes.length > 0 &&
      notice(
        "warn",
        report.notes.map((note) => h("p", {}, withFieldNames(note))),
      ),
  ];
}

export function preview(report) {
  const rows = report.preview.slice(0, TRIPLES_SHOWN);
  const clamped = (text) => h("span", { class: "clamped", dir: "auto" }, text);
  const column = (title, value, kind) => rows.some(value) && { title, cell: (row) => clamped(value(row)), ...kind };
  return (
    rows.length > 0 &&
    table("The first triples", rows, [
      column("Subject", (row) => row.shown_as[0]),
      column("Predicate", (row) => row.shown_as[1]),
      column("Object", (row) => row.shown_as[2]),
      column("Description", (row) => row.description),
      column("Confidence", (row) => row.scores.confidence?.toFixed(2), { numeric: true, minor: true }),
      column("Passage", (row) => row.text, { minor: true }),
    ])
  );
}

export function skippedRows({ id, report }) {
  if (!report.skipped) return null;
  return folded(
    `${counted(report.skipped, "row")} left out of the audit`,
    table("Skipped rows", report.skipped_rows.slice(0, SKIPPED_SHOWN), [
      { title: "File", cell: (row) => row.file },
      { title: "Line", numeric: true, cell: (row) => count(row.line) },
      { title: "Why", cell: (row) => row.reason },
    ]),
    button("Download them all", () => download(`graphs/${id}/skipped`, {}, "skipped.csv")),
  );
}
