// The lists of audits and graphs, and the place to drop a new graph.

import { api, pause } from "./api/http.js";
import { auditList } from "./audits/list.js";
import { graphList } from "./graphs/list.js";
import { uploader } from "./graphs/uploader.js";
import { h } from "./ui/dom.js";
import { heading, page } from "./ui/page.js";

const REFRESH_MS = 3000;

export async function homeScreen(admin, signal) {
  let shown;
  const refresh = async () => {
    const [audits, graphs] = await Promise.all([api("GET", "audits"), admin ? api("GET", "graphs") : []]);
    const found = JSON.stringify([audits, graphs]);
    if (found === shown) return;
    shown = found;
    lists.audits.show(audits, graphs);
    lists.graphs.show(graphs, audits);
    none.hidden = admin || audits.length > 0;
  };
  const lists = { audits: auditList(admin && refresh), graphs: graphList(refresh) };
  const none = h("p", { class: "muted" }, "No audit has been started yet.");
  const keepFresh = async () => {
    while (await pause(REFRESH_MS, signal)) if (!document.hidden) await refresh().catch(() => {});
  };
  await refresh();
  keepFresh();
  const lead = "Check a small sample by hand, and get the accuracy of the whole graph with an interval that holds.";
  const title = heading("How much of your graph is right?", lead);
  return page("Audits", title, admin && uploader(), none, lists.audits.element, lists.graphs.element);
}
