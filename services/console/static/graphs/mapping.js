// Says which column is what, and imports the files again.

import { h, uniqueId } from "../ui/dom.js";
import { checkbox, field, fields, folded, form, select, submit } from "../ui/forms.js";
import { LAYOUTS, OPTIONS, optionFields, optionsFrom } from "./options.js";
import { drafts, sendGraph } from "./sending.js";

const MAPPABLE = ["table", "headerless", "openie", "kgtk", "kgx"];
const ROLES = {
  subject: "Subject",
  predicate: "Predicate",
  object: "Object",
  confidence: "Confidence",
  text: "Passage text",
  source: "Source id",
  description: "Description",
  id: "Triple id",
  subject_mention: "Subject’s mention",
  object_mention: "Object’s mention",
};
/** The roles that a table may have to be read without. */
const ABSENT = { id: "Ignore the file’s triple ids", predicate: "There is no predicate" };
/** By the layout that each implies. */
const FIRST_ROWS = { "": "Automatic", table: "Holds the headings", headerless: "Is a triple" };

/** The importer's advice names the command line's flags. This names the form's fields in their place. */
export function withFieldNames(advice) {
  const column = (found, role, value) => {
    if (!value) return role in ABSENT ? `“${ABSENT[role]}”` : found;
    return `“${ROLES[role] ?? role}”: ${value}`;
  };
  const option = (found, flag) => {
    const named = OPTIONS[flag.replaceAll("-", "_")] ?? Object.values(OPTIONS).find((each) => each.flag === flag);
    return named ? `“${named.label}”` : found;
  };
  return advice.replace(/--column (\w+)=(\w*)/g, column).replace(/--([a-z][a-z-]*)/g, option);
}

export function mappingForm(graph, ...otherButtons) {
  const draft = drafts.get(graph.id);
  const options = graph.options ?? {};
  const chooser = h("input", { type: "file", multiple: true, required: !draft });
  const importAgain = async (values) => {
    const chosen = [...chooser.files];
    const kept = (draft?.files ?? []).filter((file) => !chosen.some(({ name }) => name === file.name));
    await sendGraph({
      files: [...kept, ...chosen],
      name: graph.name,
      options: importOptions(values, graph.report, options),
      replaces: [...(draft?.replaces ?? []), graph],
    });
  };
  const needed = graph.report ? `: ${graph.report.files.join(", ")}` : "";
  return form(
    importAgain,
    graph.report ? columnChoices(graph.report) : columnNames(graph.error, options),
    folded("Format and filters", optionFields(options)),
    draft
      ? field("Changed or added files", chooser, "Each replaces the one of its name. The others are sent again.")
      : field("Choose the files again", chooser, `The server keeps the graph, not the files it came from${needed}.`),
    h(
      "div",
      { class: "row" },
      submit("Import again"),
      otherButtons,
      h("span", { class: "hint" }, "The new import replaces this one, unless this one has audits."),
    ),
  );
}

/** Mapping a column of a tool's output would make it a plain table, without the passages in its other files. */
function columnChoices({ layout, columns, mapping }) {
  if (!MAPPABLE.includes(layout)) return h("p", { class: "muted" }, `${LAYOUTS[layout]} has no columns to map.`);
  const choices = [["", "None"], ...columns.map((name) => [name, name])];
  const choice = ([role, label]) => field(label, select(role, choices, mapping[role]));
  return columns.length > 0 && fields(Object.entries(ROLES).map(choice));
}

/** A failed import has no report, but an error about columns quotes them, which is enough to offer suggestions. */
function columnNames(error, { columns: chosen = {} }) {
  const list = uniqueId();
  const quoted = [...(error.split("Its columns are")[1]?.split(/\. [A-Z]/)[0] ?? "").matchAll(/'([^']+)'/g)];
  const input = ([role, label]) =>
    field(label, h("input", { name: role, list, value: chosen[role], autocomplete: "off" }));
  return [
    h(
      "p",
      { class: "muted" },
      "Give a column’s heading, or its number from 1. A blank is found by its heading, if the files have it.",
    ),
    h(
      "datalist",
      { id: list },
      quoted.map(([, value]) => h("option", { value })),
    ),
    fields(
      Object.entries(ROLES).map(input),
      field("The first row", select("first_row", Object.entries(FIRST_ROWS)), "For columns given by number"),
    ),
    Object.entries(ABSENT).map(([role, label]) => checkbox(label, { name: `no_${role}`, checked: chosen[role] === "" })),
  ];
}

/** Options that the form has no field for, as from the command line, stay as they were. */
function importOptions(values, report, earlier) {
  const columns = Object.fromEntries(rolesToSend(values, report, earlier).map((role) => [role, values[role]]));
  const options = { ...earlier, ...optionsFrom(values), columns };
  for (const role of Object.keys(ABSENT)) if (values[`no_${role}`]) columns[role] = "";
  if (values.first_row) options.layout = values.first_row;
  if (options.layout || !Object.values(columns).some((column) => /^\d+$/.test(column))) return options;
  if (!report) throw new Error("With columns given by number, say under “The first row” whether it holds headings.");
  return { ...options, layout: ["headerless", "openie"].includes(report.layout) ? report.layout : "table" };
}

/** The same table is read just as the form shows. Another is told only what the user has chosen, now or before. */
function rolesToSend(values, report, earlier) {
  const roles = Object.keys(ROLES).filter((role) => role in values);
  if (!report) return roles.filter((role) => values[role]);
  const sameTable = Object.keys(OPTIONS).every(
    (name) => !OPTIONS[name].changesTable || values[name] === (earlier[name] ?? ""),
  );
  const chosen = (role) => values[role] !== (report.mapping[role] ?? "") || role in (earlier.columns ?? {});
  return roles.filter((role) => sameTable || chosen(role));
}
