// The import form's fields for formats and filters. Each option of the API is one entry in `OPTIONS`.

import { h } from "../ui/dom.js";
import { field, fields, optional, select } from "../ui/forms.js";

export const LAYOUTS = {
  table: "Table with a header",
  headerless: "Table without a header",
  openie: "OpenIE",
  kgtk: "KGTK",
  kgx: "KGX",
  graphrag: "GraphRAG",
  lightrag: "LightRAG",
  graphml: "GraphML",
  neo4j: "Neo4j",
  rdf: "RDF",
};
const DELIMITERS = { "\t": "Tab", ",": "Comma", ";": "Semicolon", "|": "Bar", " ": "Space" };

/** A type of option is its control, and how to read what was typed there. */
const TEXT = {
  control: (name, value) => h("input", { name, value, placeholder: "Automatic" }),
  read: (typed) => optional(typed, String),
};
const LINES = {
  control: (name, value) => h("textarea", { name, rows: 2 }, value?.join("\n")),
  read: (typed) => typed.split("\n").flatMap((line) => line.trim() || []),
  hint: "One to a line",
};
const oneOf = (labels) => ({
  ...TEXT,
  control: (name, value) => select(name, [["", "Automatic"], ...Object.entries(labels)], value),
});

/** `changesTable` marks those after which the table may have other columns. `flag` is the command line's name. */
export const OPTIONS = {
  layout: { label: "Layout", ...oneOf(LAYOUTS), changesTable: true },
  delimiter: { label: "Delimiter", ...oneOf(DELIMITERS), changesTable: true },
  encoding: { label: "Encoding", ...TEXT },
  sheet: { label: "Sheet", ...TEXT, changesTable: true },
  triples_file: { label: "File of triples", ...TEXT, changesTable: true },
  rows: { label: "Path to the triples", ...TEXT, changesTable: true, hint: "In nested JSON: docs.triples" },
  nodes: { label: "Table of names", ...TEXT, hint: "A file, a sheet or a path" },
  rules_file: { label: "File of rules", ...TEXT, flag: "rules" },
  score_property: { label: "Confidence property", ...TEXT, hint: "RDF and Neo4j" },
  predicates: { label: "Only these predicates", ...LINES },
  exclude_predicates: { label: "Not these predicates", ...LINES },
  scores: { label: "More score columns", ...LINES, flag: "score" },
  qualifiers: { label: "Columns that qualify a claim", ...LINES, flag: "qualifier" },
  by: { label: "Break results down by", ...LINES, hint: "Further columns" },
};

export const optionFields = (options) =>
  fields(
    Object.entries(OPTIONS).map(([name, { label, control, hint }]) => field(label, control(name, options[name]), hint)),
  );

export const optionsFrom = (values) =>
  Object.fromEntries(Object.entries(OPTIONS).map(([name, { read }]) => [name, read(values[name])]));
