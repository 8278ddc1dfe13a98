// Is this entity also in the graph under another name?

import { api } from "../api/http.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { field } from "../ui/forms.js";
import { badge } from "../ui/page.js";
import { passages } from "../ui/passages.js";
import { keyButton } from "./keys.js";
import { moreBelow, question, unsure } from "./parts.js";

const TYPING_PAUSE_MS = 200;
/** Characters before a name, so that it shows on a candidate's one line. */
const LEAD_IN = 30;

export const about = (task) => task.entity.id;

const name = (card) => h("bdi", { class: "mention" }, card.name);

const remarks = ({ type, aliases }) => [type, aliases.length > 0 && `also ${aliases.join(", ")}`].filter(Boolean).join(" · ");

const details = (card) => [
  card.description && h("p", { dir: "auto" }, card.description),
  passages({ passages: card.passages, triples: card.facts }),
];

/** The one line that says most about it. */
function gist({ description, passages: [passage], facts }) {
  if (description || !passage) return description ?? facts[0];
  const [letters, { start, end }] = [Array.from(passage.text), passage.spans[0]];
  const piece = (...range) => letters.slice(...range).join("");
  return [start > LEAD_IN && "…", piece(Math.max(0, start - LEAD_IN), start), h("mark", { class: "mention" }, piece(start, end)), piece(end)];
}

function judgement(chosen, candidates) {
  const shown = (card) => candidates.some(({ id }) => id === card.id);
  return {
    ticked: chosen.filter(shown).map(({ id }) => id),
    searched: chosen.filter((card) => !shown(card)).map(({ id, name }) => ({ id, name })),
  };
}

export function view(task, { answer, draft = [], keep }) {
  const { entity, candidates } = task;
  const chosen = new Map(draft.map((card) => [card.id, card]));
  const send = () => answer(judgement([...chosen.values()], candidates));
  const save = keyButton("Y", "", send, { class: "verdict good" });
  const none = keyButton("N", "No duplicate", send, { class: "verdict bad" });
  const update = () => {
    fill(save, chosen.size ? `Save ${counted(chosen.size, "duplicate")}` : "Save");
    [save.disabled, none.disabled] = [!chosen.size, chosen.size > 0];
  };
  const row = (card, key) => {
    const toggle = () => {
      if (!chosen.delete(card.id)) chosen.set(card.id, card);
      tick.setAttribute("aria-pressed", String(chosen.has(card.id)));
      keep([...chosen.values()].map((each) => ({ ...each, passages: [], facts: each.facts.slice(0, 1) })));
      update();
    };
    const label = h("span", {}, name(card), " ", h("span", { class: "hint" }, remarks(card)));
    const tick = keyButton(key, label, toggle, { "aria-pressed": String(chosen.has(card.id)), "data-candidate": card.id });
    const more = card.facts.length + card.passages.length + Boolean(card.description) > 1;
    const line = h(more ? "summary" : "p", { class: "hint", dir: "auto" }, gist(card));
    return h("li", {}, tick, more ? h("details", {}, line, details({ ...card, description: null })) : line);
  };
  update();
  const rows = candidates.map((card, index) => row(card, String(index + 1)));
  const asked = candidates.length ? "Tick each that is the very same thing." : "No name in the graph is like it.";
  return {
    reading: h(
      "article",
      { class: "task linking duplicate", "data-entity": entity.id },
      h(
        "div",
        { class: "side" },
        question("h1", "Is this entity also in the graph under another name?", name(entity)),
        remarks(entity) && h("p", { class: "hint" }, remarks(entity)),
        details(entity),
      ),
      h(
        "div",
        { class: "side" },
        search(task, chosen, (card) => row(card, null)),
        h("h2", { class: "asked" }, asked),
        h("ol", {}, rows),
      ),
    ),
    verdicts: [save, none, unsure(answer)],
    tags: moreBelow(rows.map((each) => each.firstChild)),
  };
}

/** What was ticked stays in the list through later searches. */
function search({ id, entity, candidates }, chosen, row) {
  const status = h("p", { class: "hint", role: "status" });
  const isNew = (card) => ![entity, ...candidates].some((shown) => shown.id === card.id);
  const results = h("ol", {}, [...chosen.values()].filter(isNew).map(row));
  const look = async (typed) => {
    const path = `audits/${id.split("-")[0]}/entities`;
    const found = typed ? await api("GET", path, { query: { name: typed } }) : [];
    if (typed !== input.value.trim()) return;
    const fresh = found.filter((card) => isNew(card) && !chosen.has(card.id));
    fill(results, [...[...chosen.values()].filter(isNew), ...fresh].map(row));
    fill(status, typed && !fresh.length && "No further name is like that.");
  };
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => look(input.value.trim()).catch((error) => fill(status, error.message)), TYPING_PAUSE_MS);
  };
  const input = h("input", { type: "search", maxlength: 200, autocomplete: "off", oninput });
  const focus = keyButton("S", "Search", () => input.focus(), { class: "quiet" });
  return h("div", { class: "search" }, h("div", { class: "row" }, field("Search all names", input), focus), status, results);
}

/** The owner can uphold any vote, or name one candidate. */
export function review({ entity, candidates }, votes = []) {
  const candidate = (card, index) =>
    h("div", {}, h("p", {}, `Candidate ${index + 1}: `, name(card)), h("p", { class: "hint" }, gist(card)));
  const given = votes.filter((vote) => vote.ticked && named(vote, candidates).length > 0);
  const choices = new Map([
    ...given.map((vote) => [inWords(vote, candidates), { ticked: vote.ticked, searched: vote.searched }]),
    ...candidates.map((card, index) => [`Same as ${index + 1}`, { ticked: [card.id] }]),
  ]);
  return {
    title: h("span", { class: "claim" }, name(entity), " ", h("span", { class: "hint" }, "duplicates")),
    evidence: [details(entity), candidates.map(candidate)],
    choices: [...choices, ["No duplicate", { ticked: [] }], ["Unsure", { verdict: "unsure" }]],
  };
}

const named = ({ ticked, searched }, candidates) =>
  [...candidates.filter(({ id }) => ticked.includes(id)), ...(searched ?? [])].map((card) => card.name);

const inWords = (vote, candidates) => `Same as ${named(vote, candidates).join(", ")}`;

export const voteBadge = (vote, { candidates }) =>
  badge(named(vote, candidates).length ? inWords(vote, candidates) : "No duplicate", "info");
