// What the console knows of each measure. A new measure is one more entry, under its name in the API.

/** `marginField` is its margin's name in the API. `offered` tells from an import's report if a graph has it. */
export const MEASURES = {
  triples: { label: "Triple accuracy", marginField: "margin", offered: (report) => report.triples > 0 },
  linking: { label: "Linking accuracy", marginField: "linking_margin", offered: (report) => report.mentions > 0 },
};
