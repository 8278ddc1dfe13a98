// One measure's estimate in words, above its chart.

import { fill, h } from "../ui/dom.js";
import { percent, plusMinus, points } from "../ui/format.js";
import { MEASURES } from "../ui/measures.js";
import { intervalChart } from "./chart.js";

export function measureCard(measure, audit, signal) {
  const reading = h("div", { class: "reading" });
  const remarks = h("div", { class: "remarks hint" });
  const chart = intervalChart(MEASURES[measure].label, signal);
  const update = (estimate, history) => {
    const found = estimate[measure];
    const margin = estimate.margins[measure];
    const provisional = found && !found.stopped_by && !audit.spec.anytime;
    fill(reading, inWords(found, margin));
    fill(remarks, found && caveats(found, provisional).map((text) => text && h("p", {}, text)));
    const moments = history.map((moment) => ({ answers: moment.answers, ...moment[measure] }));
    chart.draw({
      moments: moments.filter((moment) => Number.isFinite(moment.estimate)),
      margin,
      threshold: estimate.thresholds[measure] ?? null,
    });
  };
  const title = h("h2", {}, MEASURES[measure].label, MEASURES[measure].atLeast && ", at least");
  return {
    element: h("section", { class: `card measure ${measure}` }, title, reading, chart.element, remarks),
    update,
  };
}

function inWords(found, margin) {
  const known = Number.isFinite(found?.estimate);
  const bounded = known && found.low !== null;
  const range = bounded ? `${percent(found.low)} to ${percent(found.high)}` : known ? "No interval" : "No estimate yet";
  const width = bounded
    ? `±${percent((found.high - found.low) / 2)}${found.stopped_by ? "" : " now"}, target`
    : "Target";
  return [
    h("p", { class: `estimate ${known ? "" : "muted"}` }, known ? percent(found.estimate) : "–"),
    h("div", {}, h("p", { class: "range" }, range), h("p", { class: "hint" }, `${width} ${plusMinus(margin)}`)),
  ];
}

function caveats({ change, unsure, macro, note }, provisional) {
  return [
    change &&
      h(
        "strong",
        {},
        `Since the earlier audit: ${points(change.estimate)} points (${points(change.low)} to ${points(change.high)}).`,
      ),
    unsure?.share > 0 &&
      `People were unsure of ${percent(unsure.share)}. However that fell, the figure would be between ` +
        `${percent(unsure.if_wrong)} and ${percent(unsure.if_right)}.`,
    macro !== null && `The mean over predicates is ${percent(macro)}.`,
    note,
    provisional && "Provisional: the interval holds when the audit stops by itself.",
  ];
}
