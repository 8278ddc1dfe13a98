// What the console knows of each measure. A new measure is one more entry, under its name in the API.

/**
 * `marginField` is its margin's name in the API. `offered` tells from an import's report if a graph has it. A measure
 * with an `extra` is taken only when the box with that label is ticked. A gate on one that is `lowerIsBetter` passes
 * below its mark, and the figure of one that is `atLeast` is a lower bound.
 */
export const MEASURES = {
  triples: { label: "Triple accuracy", marginField: "margin", offered: (report) => report.triples > 0 },
  linking: { label: "Linking accuracy", marginField: "linking_margin", offered: (report) => report.mentions > 0 },
  duplicates: {
    label: "Duplicate rate",
    marginField: "duplicates_margin",
    offered: () => true,
    extra: { label: "Also measure duplicates", hint: "One thing under two names." },
    lowerIsBetter: true,
    atLeast: true,
  },
  completeness: {
    label: "Completeness",
    marginField: "completeness_margin",
    offered: (report) => report.preview.some((triple) => triple.text),
    extra: { label: "Also measure completeness", hint: "Facts that the graph missed." },
  },
};
