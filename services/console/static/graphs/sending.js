// Uploads a graph's files, and remembers them so that the columns can be mapped again without choosing them again.

import { api, upload } from "../api/http.js";
import { go } from "../ui/address.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { button } from "../ui/forms.js";

/** By graph id: `{files, name, options, replaces}`. They last as long as the page. */
export const drafts = new Map();

/** Opens the new graph's screen. False if the user cancelled. */
export async function sendGraph(draft) {
  const body = new FormData();
  for (const file of draft.files) body.append("files", file, file.name);
  if (draft.name) body.append("name", draft.name);
  body.append("options", JSON.stringify(draft.options ?? {}));

  const cancel = new AbortController();
  const bar = h("progress", { value: 0, "aria-label": "Upload" });
  const stop = h(
    "div",
    { class: "row end" },
    button("Cancel", () => shown.close()),
  );
  const shown = dialog(`Uploading ${counted(draft.files.length, "file")}`, bar, stop);
  shown.addEventListener("close", () => cancel.abort());
  try {
    const graph = await upload("graphs", body, (share) => (bar.value = share), cancel.signal);
    drafts.set(graph.id, draft);
    go({ graph: graph.id });
    return true;
  } catch (error) {
    if (cancel.signal.aborted) return false;
    throw await explainFailure(error, draft.files);
  } finally {
    shown.close();
  }
}

/** A browser will not read a file that has changed since it was chosen, and reports that as a network error. */
async function explainFailure(error, files) {
  if (error.status !== 0) return error;
  const unreadable = (file) => file.slice(0, 1).arrayBuffer().then(() => [], () => file.name);
  const changed = (await Promise.all(files.map(unreadable))).flat();
  if (changed.length) return new Error(`Changed or moved since you chose it: ${changed.join(", ")}. Choose it again.`);
  await api("GET", "tokens/me"); // throws if the server is out of reach
  return new Error("The upload was cut off, though the server answers. The files may be more than it accepts.");
}

/** What the earlier import had and the new one lacks, in words. Null if the new one can take its place. */
function lostSince(earlier, { report }) {
  if (!earlier.report) return null;
  const files = earlier.report.files.filter((name) => !report.files.includes(name));
  if (files.length) return files.join(", ");
  if (earlier.report.sources && !report.sources) return "the passages";
  return !earlier.options && earlier.report.filtered && !report.filtered ? "the filter on predicates" : null;
}

/**
 * Deletes the imports that a ready graph replaces. Returns those that are kept because it lacks something of theirs,
 * as `{earlier, lost}`. The server also keeps any that has audits.
 */
export async function dropReplaced(graph) {
  const draft = drafts.get(graph.id) ?? {};
  const compared = (draft.replaces ?? []).map((earlier) => ({ earlier, lost: lostSince(earlier, graph) }));
  const kept = compared.filter(({ lost }) => lost);
  draft.replaces = kept.map(({ earlier }) => earlier);
  await Promise.allSettled(compared.map(({ earlier, lost }) => lost || api("DELETE", `graphs/${earlier.id}`)));
  return kept;
}
