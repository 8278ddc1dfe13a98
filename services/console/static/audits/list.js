// Audits with their results.

import { api } from "../api/http.js";
import { addressOf } from "../ui/address.js";
import { fill, h } from "../ui/dom.js";
import { capitalised, inPercent, moment, percent } from "../ui/format.js";
import { pagedList } from "../ui/lists.js";
import { MEASURES } from "../ui/measures.js";
import { badge, statusBadge } from "../ui/page.js";
import { keptCell } from "./cleaning.js";
import { comparisonCell } from "./comparison.js";
import { opinionCell } from "./judge.js";
import { deleteAuditButton } from "./settings.js";

const DECISION_TONES = { pass: "good", fail: "bad", undecided: "warn" };

/** Fetched only for the rows on the screen, once for each time that the list is. */
const results = new WeakMap();

/** An unfinished audit shows no figure: it is provisional, and would sway an owner who annotates. */
export function resultCell(audit) {
  const cell = h("div", {}, statusBadge(audit.status));
  if (audit.status !== "finished") return cell;
  if (!results.has(audit)) results.set(audit, api("GET", `estimates/${audit.id}`));
  results.get(audit).then(
    (result) => fill(cell, inBrief(audit, result)),
    () => results.delete(audit),
  );
  return cell;
}

function inBrief(audit, result) {
  if (result.unattended) return opinionCell(result);
  if (result.compares) return comparisonCell(result);
  if (result.triples?.kept) return keptCell(result.triples.kept);
  return [outcome(result), audit.measures.map((name) => figure(name, result[name]))];
}

function outcome({ status, decision, thresholds, stopped_by }) {
  const marks = Object.values(thresholds ?? {}).map((threshold) => `${inPercent(threshold)}%`);
  if (decision) return badge(`${capitalised(decision)} at ${marks.join(" and ")}`, DECISION_TONES[decision]);
  return stopped_by === "budget" ? badge("Out of budget", "warn") : statusBadge(status);
}

function figure(measure, found) {
  if (!Number.isFinite(found?.estimate)) return null;
  const { label, atLeast } = MEASURES[measure];
  const range = found.low === null ? "" : ` (${percent(found.low)} to ${percent(found.high)})`;
  return h("p", { class: "hint" }, `${label}${atLeast ? " at least" : ""} `, h("strong", {}, percent(found.estimate)), range);
}

/** With `onDeleted`, each audit links to its graph and can be deleted. `show` takes the graphs for their new names. */
export function auditList(onDeleted) {
  let names = new Map();
  const graphName = (audit) => names.get(audit.graph_id) ?? audit.graph_name;
  const graphLink = (audit) => h("a", { href: addressOf({ graph: audit.graph_id }) }, graphName(audit));
  const columns = [
    { title: "Name", cell: (audit) => h("a", { href: addressOf({ audit: audit.id }) }, audit.name) },
    { title: "Result", cell: resultCell },
    onDeleted && { title: "Graph", minor: true, cell: graphLink },
    { title: "Started", minor: true, cell: (audit) => moment(audit.created_at) },
    onDeleted && { actions: true, minor: true, cell: (audit) => deleteAuditButton(audit, "Delete", "quiet", onDeleted) },
  ];
  const wordsOf = (audit) => [audit.name, graphName(audit), audit.status, audit.id].join(" ");
  const list = pagedList("Audits", columns, wordsOf);
  const show = (audits, graphs = []) => {
    names = new Map(graphs.map((graph) => [graph.id, graph.name]));
    list.show(audits);
  };
  return { element: list.element, show };
}
