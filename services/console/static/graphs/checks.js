// The faults that show in a graph's own files.

import { api, download, retry } from "../api/http.js";
import { fill, h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button, folded } from "../ui/forms.js";
import { badge, card } from "../ui/page.js";

/** It fills itself in, since a large graph takes a while to check. */
export function checksCard(graph, signal) {
  const body = h("div", { class: "stack" }, h("p", { class: "muted" }, "Checking…"));
  retry(() => api("GET", `graphs/${graph.id}/check`), signal).then(
    (report) => fill(body, reportView(graph, report)),
    (error) => fill(body, h("p", { class: "problem" }, error.message)),
  );
  return card("Faults that need no labels", body);
}

function reportView(graph, { summary, findings, not_run: notRun }) {
  const reasons = [...new Set(Object.values(notRun))];
  const save = () => download(`graphs/${graph.id}/check/rows`, {}, "faults.csv");
  return [
    h("p", {}, summary),
    findings.length > 0 && h("div", {}, findings.map(findingView)),
    reasons.length > 0 && h("p", { class: "hint" }, `Some checks do not apply. ${reasons.join(" ")}`),
    findings.length > 0 && h("div", { class: "row" }, button("Download every faulty row", save)),
  ];
}

function findingView({ title, explanation, amount, count: total, examples, fails }) {
  const example = ({ name, remark }) => h("li", {}, h("bdi", {}, name), remark && [": ", h("bdi", {}, remark)]);
  const more = total - examples.length;
  return folded(
    h("span", {}, `${title}: ${amount} `, fails && badge("Over its limit", "warn")),
    h("p", { class: "muted" }, explanation),
    h("ul", {}, examples.map(example), more > 0 && h("li", { class: "muted" }, `and ${count(more)} more`)),
  );
}
