// The place to drop or choose a graph's files.

import { complain } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { sendGraph } from "./sending.js";

const FORMATS =
  "CSV, TSV, Excel, JSON, Parquet, RDF, Neo4j, GraphRAG or LightRAG output, with any mentions, sources and rules.";

export function uploader() {
  const files = picker({ multiple: true, "aria-label": "Graph files" });
  const folder = picker({ webkitdirectory: true, "aria-label": "Graph folder" });
  const zone = h(
    "section",
    {
      class: "dropzone stack",
      ondragover(event) {
        event.preventDefault();
        zone.classList.add("over");
      },
      ondragleave: () => zone.classList.remove("over"),
      ondrop(event) {
        event.preventDefault();
        zone.classList.remove("over");
        dropped(event.dataTransfer).then(send).catch(complain);
      },
    },
    h("h2", {}, "Drop a graph here"),
    h("p", { class: "muted" }, FORMATS),
    h(
      "div",
      { class: "row" },
      button("Choose files", () => files.click(), { class: "primary" }),
      button("Choose a folder", () => folder.click()),
    ),
    files,
    folder,
  );
  return zone;
}

function picker(attributes) {
  const onchange = ({ target }) => {
    const name = target.files[0]?.webkitRelativePath.split("/")[0];
    const within = (folder) =>
      [...target.files].filter((file) => file.webkitRelativePath === `${folder}/${file.name}`);
    const files = name ? graphFiles(within(name), within(`${name}/output`)) : [...target.files];
    target.value = "";
    send({ files, name }).catch(complain);
  };
  return h("input", { type: "file", hidden: true, onchange, ...attributes });
}

/** A folder's own files, or those of its `output` folder if GraphRAG wrote there, as in `domain/folders.py`. */
const graphFiles = (own, output) => (output.some(({ name }) => name.endsWith("relationships.parquet")) ? output : own);

async function send({ files, name }) {
  const visible = files.filter((file) => !file.name.startsWith("."));
  if (!visible.length) throw new Error("Found no files there. Choose the folder that holds the graph’s files itself.");
  await sendGraph({ files: visible, name });
}

async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const folders = entries.filter((entry) => entry.isDirectory);
  if (!folders.length) return { files: [...transfer.files] };
  const inside = await Promise.all(folders.map(graphEntries));
  const files = [...entries, ...inside.flat()].filter((entry) => entry.isFile);
  const read = (entry) => new Promise((resolve, reject) => entry.file(resolve, reject));
  return { files: await Promise.all(files.map(read)), name: folders[0].name };
}

async function graphEntries(folder) {
  const own = await entriesIn(folder);
  const output = own.find((entry) => entry.isDirectory && entry.name === "output");
  return graphFiles(own, output ? await entriesIn(output) : []);
}

/** A browser lists a folder in batches, and ends with an empty one. */
async function entriesIn(folder) {
  const reader = folder.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    found.push(...batch);
  }
}
