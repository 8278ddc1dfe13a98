// Cleaning: its field in the set-up form, and the card with what is kept, the curve and the files.

import { api, download } from "../api/http.js";
import { complain } from "../ui/dialogs.js";
import { fill, h, svg } from "../ui/dom.js";
import { inPercent, percent } from "../ui/format.js";
import { button, field, folded, select } from "../ui/forms.js";
import { badge, card } from "../ui/page.js";

const TABLES = ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"];
const XML = ["graphml", "gexf"];
/** By layout: the formats that keep a graph in its own form, the usual one first. */
const OWN_FORMATS = { rdf: ["trig", "ttl", "nt", "nq", "rdf", "jsonld"], graphml: XML, lightrag: XML, graphrag: ["parquet"] };
/** Where the axis of accuracy may start, so that its five steps are round. */
const FLOORS = [0.9, 0.75, 0.5];
const BOX = { left: 50, right: 620, top: 12, bottom: 232 };

export const cleaningFields = (input) =>
  folded(
    "Clean the graph",
    field(
      "Accuracy to keep, %",
      input,
      "Finds the largest part that is shown to be this accurate, and lets you download it. A judge then reads every triple.",
    ),
  );

/** For a cleaning that has ended, in a list. */
export const keptCell = ({ share, target }) => [
  badge("Cleaned", "good"),
  h("p", { class: "hint" }, "Keeps ", h("strong", {}, percent(share)), ` of the triples, for a target of ${inPercent(target)}%`),
];

export async function cleaningCard(audit, admin) {
  const [words, plot] = [h("p", { role: "status" }), h("div", { class: "plot measure" })];
  const files = h("div", { hidden: true }, h("div", { class: "stack" }, admin && (await downloads(audit))));
  let asked;
  const show = async (question) => {
    const { cleaning } = await api("GET", `estimates/${audit.id}/report`, { query: { format: "json" } });
    if (question !== asked) return;
    fill(words, cleaning.summary);
    fill(plot, cleaning.curve.length > 0 ? picture(cleaning) : h("p", { class: "hint" }, "The curve comes after the first random answers."));
  };
  const update = ({ status, triples }) => {
    files.hidden = status !== "finished";
    const question = JSON.stringify([status, triples?.kept]);
    if (question !== asked) show((asked = question)).catch(complain);
  };
  return { element: card("What can be kept", words, plot, files), update };
}

async function downloads(audit) {
  const { report } = await api("GET", `graphs/${audit.graph_id}`);
  const formats = [...new Set([...(OWN_FORMATS[report.layout] ?? []), ...TABLES])];
  const usual = formats.find((format) => audit.graph_name.toLowerCase().endsWith(`.${format}`)) ?? formats[0];
  const format = select("format", formats.map((name) => [name, `.${name}`]), usual);
  format.setAttribute("aria-label", "Format of the kept triples");
  return [
    h(
      "div",
      { class: "row" },
      button("Download kept triples", () => download(`audits/${audit.id}/kept`, { format: format.value }, `kept.${format.value}`)),
      h("div", {}, format),
      button("Dropped, with reasons", () => download(`audits/${audit.id}/dropped`, {}, "dropped.csv")),
    ),
    h("p", { class: "hint" }, "Kept triples come in your own columns. Nested JSON and Neo4j exports become a plain table."),
  ];
}

function picture({ summary, kept, curve }) {
  const lowest = Math.min(kept.target, ...curve.map((point) => point.low));
  const floor = FLOORS.find((level) => level < lowest - 0.01) ?? 0;
  const x = (share) => BOX.left + (BOX.right - BOX.left) * share;
  const y = (accuracy) => BOX.top + ((BOX.bottom - BOX.top) * (1 - accuracy)) / (1 - floor);
  const trace = (points, end) => points.map((point) => `${x(point.share)},${y(point[end])}`).join(" ");
  const level = (kind, accuracy) => svg("line", { class: kind, x1: BOX.left, x2: BOX.right, y1: y(accuracy), y2: y(accuracy) });
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  return svg(
    "svg",
    { viewBox: "0 0 700 275", width: "100%", height: "100%", role: "img", "aria-label": `Accuracy against the share kept. ${summary}` },
    [0, 0.2, 0.4, 0.6, 0.8, 1].map((step) => {
      const accuracy = floor + (1 - floor) * step;
      return [
        level("grid", accuracy),
        text(BOX.left - 8, y(accuracy) + 4, "end", percent(accuracy, 0)),
        text(x(step), BOX.bottom + 18, "middle", percent(step, 0)),
      ];
    }),
    text(x(0.5), BOX.bottom + 38, "middle", "Estimated accuracy against the share kept"),
    svg("polygon", { class: "band", points: `${trace(curve, "high")} ${trace([...curve].reverse(), "low")}` }),
    svg("polyline", { class: "line", points: trace(curve, "accuracy") }),
    level("threshold", kept.target),
    text(BOX.right + 6, y(kept.target) + 4, "start", `Target ${inPercent(kept.target)}%`),
    kept.triples > 0 && [
      svg("line", { class: "target", x1: x(kept.share), x2: x(kept.share), y1: y(kept.accuracy), y2: BOX.bottom }),
      svg("circle", { class: "dot", cx: x(kept.share), cy: y(kept.accuracy), r: 5 }),
      text(x(kept.share) + (kept.share > 0.5 ? -6 : 6), BOX.bottom - 8, kept.share > 0.5 ? "end" : "start", `Kept: ${percent(kept.share)}`),
    ],
  );
}
