// Labels that people already have, in the form that starts an audit.

import { api, upload } from "../api/http.js";
import { fill, h } from "../ui/dom.js";
import { count, counted } from "../ui/format.js";
import { button, field, fields, folded } from "../ui/forms.js";

const ABOUT =
  "No one is asked these again. They need not be a random sample: each counts for its own triple, and they help to predict the rest.";
const UNMATCHED_SHOWN = 200;

/** The field `labels` holds their id once they are matched. Until then the form cannot be sent. */
export function givenFields(graph) {
  const id = h("input", { type: "hidden", name: "labels" });
  const outcome = h("div", { class: "stack news", role: "status" });
  const file = h("input", { type: "file", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt,.json,.jsonl" });
  const column = h("input", { autocomplete: "off" });
  let latest;
  const match = async () => {
    const [chosen, name] = [file.files[0], column.value.trim()];
    const path = `graphs/${graph.id}/labels`;
    const query = name ? { column: name } : {};
    latest?.abort();
    const { signal } = (latest = new AbortController());
    id.value = "";
    file.setCustomValidity("The labels are still being read.");
    fill(outcome);
    try {
      const sending = chosen
        ? upload(`${path}?${new URLSearchParams(query)}`, chosen, () => {}, signal)
        : name && api("POST", path, { query, signal });
      const matched = await sending;
      if (signal.aborted) return;
      id.value = matched?.id ?? "";
      file.setCustomValidity("");
      if (matched) fill(outcome, matchedView(matched), remove());
    } catch (error) {
      if (signal.aborted) return;
      file.setCustomValidity(error.message);
      fill(outcome, h("p", { class: "problem" }, error.message), remove());
    }
    id.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const clear = () => {
    file.value = column.value = "";
    return match();
  };
  const remove = () => h("div", { class: "row" }, button("Use no labels", clear, { class: "quiet" }));
  for (const control of [file, column]) control.addEventListener("change", match);
  return folded(
    "Labels you already have",
    h("p", { class: "hint" }, ABOUT),
    fields(
      field("File of labels", file, "A workbook, CSV or JSON, with an id or the triple on each row."),
      field("Column of labels", column, "In that file, if it is not label or verdict; or one kept with the graph."),
    ),
    id,
    outcome,
  );
}

function matchedView({ correct, incorrect, ignored, unmatched }) {
  const entry = ({ row, text, reason }) =>
    h("li", {}, row ? `Row ${row} (` : "Triple (", h("bdi", {}, text), `) ${reason}.`);
  const blank = ignored ? ` Blank, unsure or not about a triple: ${count(ignored)}.` : "";
  return [
    h("p", {}, `${count(correct)} correct and ${count(incorrect)} incorrect.${blank}`),
    unmatched.length > 0 &&
      folded(
        `${counted(unmatched.length, "row")} not used`,
        h("ul", {}, unmatched.slice(0, UNMATCHED_SHOWN).map(entry)),
      ),
  ];
}
