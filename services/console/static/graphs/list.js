// Graphs, each with the result of its latest audit.

import { api } from "../api/http.js";
import { resultCell } from "../audits/list.js";
import { addressOf } from "../ui/address.js";
import { confirmed, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { counted, moment } from "../ui/format.js";
import { button, field, form, submit } from "../ui/forms.js";
import { pagedList } from "../ui/lists.js";
import { badge } from "../ui/page.js";

const UNAUDITED = { importing: ["Importing", "info"], ready: ["None yet"], failed: ["Import failed", "bad"] };

export function renameButton(graph, tone, onRenamed) {
  const ask = () => {
    const rename = async ({ name }) => {
      const renamed = await api("PATCH", `graphs/${graph.id}`, { body: { name: name.trim() } });
      shown.close();
      await onRenamed(renamed.name);
    };
    const input = h("input", { name: "name", value: graph.name, required: true, maxlength: 200 });
    const buttons = h("div", { class: "row end" }, button("Go back", () => shown.close()), submit("Rename"));
    const shown = dialog("Rename the graph", form(rename, field("Graph name", input), buttons));
    input.select();
  };
  return button("Rename", ask, { class: tone });
}

function deleteButton(graph, onDeleted) {
  const remove = async () => {
    if (!(await confirmed(`Delete “${graph.name}”?`, "Your own files are not touched.", "Delete graph"))) return;
    await api("DELETE", `graphs/${graph.id}`);
    await onDeleted();
  };
  return button("Delete", remove, { class: "quiet", "aria-label": `Delete ${graph.name}` });
}

export function graphList(onChange) {
  let audits = [];
  const auditsOf = (graph) => audits.filter((audit) => audit.graph_id === graph.id);
  const latest = (graph) => {
    const [audit] = auditsOf(graph);
    if (!audit) return badge(...UNAUDITED[graph.status]);
    return h("a", { href: addressOf({ audit: audit.id }) }, resultCell(audit));
  };
  const name = (graph) => [
    h("a", { href: addressOf({ graph: graph.id }) }, graph.name),
    h("span", { class: "hint minor" }, moment(graph.created_at)),
  ];
  const columns = [
    { title: "Name", cell: name },
    { title: "Latest audit", cell: latest },
    { title: "In all", minor: true, cell: (graph) => counted(auditsOf(graph).length, "audit") },
    { actions: true, cell: (graph) => [renameButton(graph, "quiet minor", onChange), deleteButton(graph, onChange)] },
  ];
  const list = pagedList("Graphs", columns, (graph) => [graph.name, graph.status, graph.id].join(" "));
  const show = (graphs, allAudits) => {
    audits = allAudits;
    list.show(graphs);
  };
  return { element: list.element, show };
}
