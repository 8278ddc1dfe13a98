// One graph: its import's progress, then how it was read and the form that starts an audit.

import { api, pause, retry } from "../api/http.js";
import { auditList } from "../audits/list.js";
import { setupForm } from "../audits/setup.js";
import { addressOf, go } from "../ui/address.js";
import { fill, h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { button, folded } from "../ui/forms.js";
import { card, entitle, heading, notice, page } from "../ui/page.js";
import { checksCard } from "./checks.js";
import { renameButton } from "./list.js";
import { mappingForm, withFieldNames } from "./mapping.js";
import { compareCard, overlapCard } from "./pairing.js";
import { importSummary, preview, skippedRows } from "./preview.js";
import { dropReplaced } from "./sending.js";

const POLL_MS = 250;

export async function graphScreen(graphId, signal) {
  const graph = await api("GET", `graphs/${encodeURIComponent(graphId)}`);
  const body = h("div", { class: "stack" });
  const fail = (error) => fill(body, notice("bad", h("p", { role: "alert" }, error.message)));
  follow(graph, body, signal).catch(fail);
  const rename = renameButton(graph, "", (name) => {
    const auditName = body.querySelector("input[name=name]");
    if (auditName) auditName.defaultValue = name;
    graph.name = name;
    fill(title.querySelector("h1"), name);
    entitle(name);
  });
  const title = heading(graph.name, `Graph, uploaded ${moment(graph.created_at)}`, rename);
  return page(graph.name, title, body);
}

async function follow(graph, body, signal) {
  const bar = h("progress", { "aria-label": "Import" });
  const stage = h("p", { class: "muted", role: "status" });
  const cancel = button("Cancel import", () => discard(graph));
  if (graph.status === "importing")
    fill(body, card("Reading the files", bar, h("div", { class: "row apart" }, stage, cancel)));
  while (graph.status === "importing") {
    bar.value = graph.progress;
    if (stage.textContent !== graph.stage) fill(stage, graph.stage);
    if (!(await pause(POLL_MS, signal))) return;
    Object.assign(graph, await retry(() => api("GET", `graphs/${graph.id}`), signal));
  }
  fill(body, graph.status === "ready" ? await ready(graph, signal) : failed(graph));
}

async function discard(graph) {
  await api("DELETE", `graphs/${graph.id}`);
  go({});
}

async function ready(graph, signal) {
  const [audits, kept] = await Promise.all([api("GET", "audits"), dropReplaced(graph)]);
  const own = auditList();
  own.show(audits.filter((audit) => audit.graph_id === graph.id));
  if (graph.report.pair) return [own.element, overlapCard(graph.report), card("Start the comparison", setupForm(graph, []))];
  const remap = folded("Not right? Change how the files are read", mappingForm(graph));
  return [
    kept.map(keptNotice),
    own.element,
    card("How the files were read", importSummary(graph.report), preview(graph.report), skippedRows(graph), remap),
    checksCard(graph, signal),
    card("Start an audit", setupForm(graph, audits.filter((audit) => !audit.population.pair))),
    compareCard(graph, await api("GET", "graphs"), audits),
  ];
}

function keptNotice({ earlier, lost }) {
  const link = h("a", { href: addressOf({ graph: earlier.id }) }, "the earlier import");
  return notice("warn", h("p", { role: "alert" }, `This import lacks ${lost}, so `, link, " is kept."));
}

const failed = (graph) => [
  notice("bad", h("h2", {}, "The files could not be read"), h("p", { role: "alert" }, withFieldNames(graph.error))),
  card(
    "Say how to read them",
    mappingForm(
      graph,
      button("Discard", () => discard(graph)),
    ),
  ),
];
