// Triples and mentions in words, with the same marks as their passages have.

import { h } from "./dom.js";

export const claim = ({ subject, predicate, object }) => [
  h("bdi", { class: "subject" }, subject),
  " ",
  h("bdi", { class: "predicate" }, predicate || "→"),
  " ",
  h("bdi", { class: "object" }, object),
];

export const mentionName = (mention) => h("bdi", { class: "mention" }, mention.surface || mention.entity);

/** A description that was merged from several statements is shown as those. */
export function description({ description, statements = [] }) {
  if (!statements.length) return description && h("p", { class: "description", dir: "auto" }, description);
  const items = statements.map((statement) => h("li", { dir: "auto" }, statement));
  return h("ol", { class: "description statements", "aria-label": "Statements, all of which must hold" }, items);
}
