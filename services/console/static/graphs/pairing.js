// Making one graph of two, so that an audit of it compares them.

import { api } from "../api/http.js";
import { go } from "../ui/address.js";
import { h } from "../ui/dom.js";
import { count, moment } from "../ui/format.js";
import { field, form, select, submit } from "../ui/forms.js";
import { card, figures, notice } from "../ui/page.js";

export function compareCard(graph, graphs, audits) {
  const pairs = new Set(audits.filter((audit) => audit.population.pair).map((audit) => audit.graph_id));
  const others = graphs.filter((other) => other.id !== graph.id && other.status === "ready" && !pairs.has(other.id));
  if (!others.length || !graph.report.triples) return null;
  const choices = others.map((other) => [other.id, `${other.name}, ${moment(other.created_at)}`]);
  const hint = "One audit of both tells if this graph is better. Annotators do not see which graph a claim is from.";
  const pair = async ({ against }) => {
    const made = await api("POST", "graphs/pairs", { body: { graph_id: graph.id, against } });
    go({ graph: made.id });
  };
  return card(
    "Compare with another graph",
    form(pair, field("The old graph", select("against", choices), hint), submit("Compare", "")),
  );
}

export const overlapCard = ({ pair, notes }) =>
  card(
    "How the graphs overlap",
    figures([
      ["In both", count(pair.shared)],
      [`Only in ${pair.new}`, count(pair.only_new)],
      [`Only in ${pair.old}`, count(pair.only_old)],
    ]),
    notes.length > 0 &&
      notice(
        "warn",
        notes.map((note) => h("p", {}, note)),
      ),
  );
