// The result of an audit of two graphs: on the dashboard, and in a list of audits.

import { fill, h } from "../ui/dom.js";
import { inPercent, percent, points } from "../ui/format.js";
import { badge, figures } from "../ui/page.js";

const WINNERS = {
  new: ["good", "Better", (pair) => `${pair.new} is better than ${pair.old}`],
  old: ["bad", "Worse", (pair) => `${pair.new} is worse than ${pair.old}`],
  "trade-off": ["warn", "Trade-off", () => "Neither wins: the more accurate graph has fewer right facts"],
  unclear: ["warn", "No clear winner", () => "Neither graph is shown to be more accurate"],
};

const range = ({ low, high }, format) => (low === high ? "Exact" : `${format(low)} to ${format(high)}`);

/** The tone, title and detail of the notice on a finished comparison. */
export function comparisonEnding({ pair }, { triples, stopped_by }) {
  const winner = triples?.comparison?.winner ?? "unclear";
  const [tone, , title] = WINNERS[winner];
  const remedy = { budget: " Raise the budget to carry on.", margin: " Tighten the margin to carry on." }[stopped_by];
  const early = stopped_by === "decided" ? "It stopped once the winner was clear, so the interval is wider than the margin. " : "";
  return [tone, title(pair), `${early}The report lists what got worse.${(winner === "unclear" && remedy) || ""}`];
}

export function comparisonCell({ triples }) {
  const found = triples?.comparison;
  const [tone, label] = WINNERS[found?.winner ?? "unclear"];
  const change = found && [h("strong", {}, `${points(found.difference.estimate)} points`), ` (${range(found.difference, points)})`];
  return [badge(label, tone), change && h("p", { class: "hint" }, "Accuracy ", change)];
}

export function comparisonCard({ pair }) {
  const reading = h("div", { class: "reading" });
  const details = h("div", { class: "stack" });
  const digits = pair.sources ? 2 : 0;
  const amount = (facts) => facts.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const signed = (facts) => `${facts < 0 ? "−" : "+"}${amount(Math.abs(facts))}`;
  const update = ({ triples, margins }) => {
    const found = triples?.comparison;
    const interval = found ? range(found.difference, points) : "No estimate yet";
    fill(
      reading,
      h("p", { class: `estimate ${found ? "" : "muted"}` }, found ? points(found.difference.estimate) : "–"),
      h("div", {}, h("p", { class: "range" }, interval), h("p", { class: "hint" }, `Points of accuracy, target ±${inPercent(margins.triples)}`)),
    );
    const accuracy = (name, figure) => [`Accuracy of ${name}`, percent(figure.estimate), range(figure, percent)];
    fill(
      details,
      found &&
        figures([
          [pair.sources ? "Right facts per source" : "Right facts", signed(found.right_facts.estimate), range(found.right_facts, signed)],
          accuracy(pair.old, found.old_accuracy),
          accuracy(pair.new, found.new_accuracy),
        ]),
      triples?.note && h("p", { class: "hint" }, triples.note),
      found && !found.winner && h("p", { class: "hint" }, "Provisional: the interval holds when the audit stops by itself."),
    );
  };
  const title = h("h2", { dir: "auto" }, `From ${pair.old} to ${pair.new}`);
  return { element: h("section", { class: "card measure comparison stack" }, title, reading, details), update };
}
