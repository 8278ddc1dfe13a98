// Which facts does the highlighted text state, and which of them does the graph have?

import { api } from "../api/http.js";
import { claim } from "../ui/claims.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { badge } from "../ui/page.js";
import { sourceLine } from "../ui/passages.js";
import { keyButton } from "./keys.js";
import { unsure } from "./parts.js";

/** Nine have a key. Up to twice as many are shown at once rather than fold away a few. */
const SHOWN_FIRST = 9;
const MATCHES_SHOWN = 3;
/** The API's limit, in code points. */
const LONGEST_FACT = 1000;
/** Anything shorter is a key that was meant for a button. */
const SHORTEST_FACT = 2;

export const about = (task) => task.stretch.id;

const clipped = (text) => Array.from(text).slice(0, LONGEST_FACT).join("");

const inWords = ({ subject, predicate, object, description }) =>
  clipped([[subject, predicate, object].filter(Boolean).join(" → "), description].filter(Boolean).join(": "));

const claimLine = (card) =>
  h("span", {}, claim(card), card.description && h("span", { class: "gloss", dir: "auto" }, card.description));

const otherStatements = ({ statements }) =>
  statements.length > 1 &&
  h(
    "details",
    {},
    h("summary", { class: "hint" }, `It says more (${statements.length - 1})`),
    h("p", { class: "gloss", dir: "auto" }, statements.slice(1).join(" ")),
  );

/** The stretch after the sentence before it, or in all the text around it. */
function text({ passage, context }, whole) {
  const letters = Array.from(passage.text);
  const part = (from, to) => letters.slice(from, to).join("");
  const [{ start, end }] = passage.spans;
  const stretch = h("mark", { class: "evidence" }, part(start, end));
  return h("blockquote", { dir: "auto", class: whole && "whole" }, part(whole ? 0 : context, start), stretch, whole && part(end));
}

function source(stretch, key) {
  const quote = h("div");
  const show = (whole) => {
    fill(quote, text(stretch, whole));
    fill(toggle, whole ? "Only the sentence before" : "Text around it").ariaExpanded = whole;
    if (whole) quote.querySelector("mark").scrollIntoView({ block: "nearest" });
  };
  const toggle = keyButton(key, "", () => show(toggle.ariaExpanded !== "true"), { class: "quiet" });
  show(false);
  const caption = h("figcaption", {}, sourceLine({ ...stretch.passage, part: null }), toggle);
  return h("figure", { class: "passage stretch" }, quote, caption);
}

function tickable(label, attributes, ...below) {
  const box = h("input", { type: "checkbox", ...attributes });
  const key = attributes["aria-keyshortcuts"];
  return { box, item: h("li", {}, h("label", {}, box, label, key && h("kbd", {}, key)), below) };
}

/** What the person has ticked and added on one task. */
class Sheet {
  /** By id: the task's claims, and any others that a search turned up and the person picked. */
  #claims = new Map();
  #missing = new Map();
  #claimList = h("ul", { class: "ticks" });
  #missingList = h("ul", { class: "ticks" });
  /** Searches that have not come back. */
  #searching = 0;

  /** `onSearching` is told whether any search is out, each time that one starts or ends. */
  constructor(task, onSearching) {
    this.onSearching = onSearching;
    const { claims, proposed } = (this.stretch = task.stretch);
    [this.auditId] = task.id.split("-");
    claims.forEach((card, index) => this.#addClaim(card, index < SHOWN_FIRST && String(index + 1)));
    const folded = claims.length > 2 * SHOWN_FIRST ? [...this.#claimList.children].slice(SHOWN_FIRST) : [];
    for (const item of folded) item.hidden = true;
    const unfold = () => {
      for (const item of folded) item.hidden = false;
      more.remove();
    };
    const more = keyButton("M", counted(folded.length, "less likely claim"), unfold, { class: "quiet" });
    for (const fact of proposed) this.#addMissing(fact, h("span", { class: "hint" }, " (a model’s suggestion)"));
    this.field = h("input", { type: "text", dir: "auto", maxlength: LONGEST_FACT, "aria-label": "A missing fact" });
    this.field.placeholder = "Who or what, the relation, and to whom or what";
    this.field.addEventListener("keydown", ({ key }) => key === "Escape" && this.field.blur());
    const onsubmit = (event) => {
      event.preventDefault();
      if (!this.addTyped()) this.field.blur();
    };
    const add = keyButton("A", "Add", () => {
      this.addTyped();
      this.field.focus();
    });
    this.had = h(
      "div",
      { class: "stack had" },
      h("h2", { class: "asked" }, "Tick the claims that it states"),
      this.#claimList,
      !claims.length && h("p", { class: "muted" }, "The graph has no claim from this source."),
      folded.length > 0 && more,
    );
    this.lacking = h(
      "div",
      { class: "stack" },
      h("h2", { class: "asked" }, "Add its facts that the graph lacks"),
      this.#missingList,
      h("form", { class: "row", onsubmit }, this.field, add),
      h("p", { class: "hint" }, "Enter adds a fact. Enter again leaves the field."),
    );
  }

  get draft() {
    const picked = [...this.#claims.values()].filter(({ box }) => box.checked).map(({ card }) => ({ ...card, passages: [] }));
    return { picked, missing: this.judgement.missing, typed: this.field.value };
  }

  set draft({ picked, missing, typed }) {
    for (const card of picked) {
      const line = this.#claims.get(card.id) ?? this.#addClaim(card);
      [line.box.checked, line.item.hidden] = [true, false];
    }
    for (const fact of missing) (this.#missing.get(fact) ?? this.#addMissing(fact)).box.checked = true;
    this.field.value = typed;
  }

  get judgement() {
    const picked = [...this.#claims.values()].filter(({ box }) => box.checked).map(({ card }) => card);
    const shown = (card) => this.stretch.claims.includes(card);
    return {
      ticked: picked.filter(shown).map((card) => card.id),
      found: picked.filter((card) => !shown(card)).map(inWords),
      missing: [...this.#missing].filter(([, { box }]) => box.checked).map(([fact]) => fact),
    };
  }

  /** False if nothing was typed. */
  addTyped() {
    const fact = this.field.value.trim();
    this.field.value = "";
    if (fact.length < SHORTEST_FACT) return false;
    const { box } = this.#missing.get(fact) ?? this.#addMissing(fact);
    if (!box.checked) box.click();
    return true;
  }

  #addClaim(card, key) {
    const line = tickable(claimLine(card), { "aria-keyshortcuts": key, "data-claim": card.id }, otherStatements(card));
    this.#claims.set(card.id, { ...line, card });
    this.#claimList.append(line.item);
    return line;
  }

  #addMissing(fact, remark) {
    const matches = h("div", { class: "matches", role: "status" });
    const onchange = () => (line.box.checked ? this.#search(fact, line.box, matches) : fill(matches));
    const line = tickable(h("span", {}, h("bdi", {}, fact), remark), { onchange }, matches);
    this.#missing.set(fact, line);
    this.#missingList.append(line.item);
    return line;
  }

  /** Shows the whole graph's nearest claims under a missing fact, so that none is missed for not being listed. */
  async #search(fact, box, matches) {
    const choose = (card) => {
      const line = this.#claims.get(card.id) ?? this.#addClaim(card);
      [line.box.checked, line.item.hidden, box.checked] = [true, false, false];
      fill(matches, h("p", { class: "hint" }, "The graph has it. Its claim is ticked above."));
    };
    const offer = (card) =>
      h("p", { class: "row" }, keyButton(null, "This says it", () => choose(card), { class: "small" }), claimLine(card));
    this.onSearching(++this.#searching > 0);
    try {
      const query = { q: fact, stretch: this.stretch.id };
      const cards = (await api("GET", `audits/${this.auditId}/claims`, { query })).slice(0, MATCHES_SHOWN);
      const asking = h("p", { class: "hint" }, "Does the graph have it already?");
      fill(matches, box.checked && cards.length > 0 && [asking, cards.map(offer)]);
      if (box.checked) this.field.form.scrollIntoView({ block: "nearest" });
    } catch {
      fill(matches, h("p", { class: "hint" }, "The graph could not be searched. Untick and tick to try again."));
    } finally {
      this.onSearching(--this.#searching > 0);
    }
  }
}

export function view(task, { answer, draft, keep }) {
  const sheet = new Sheet(task, (searching) => (done.disabled = searching));
  const done = keyButton("D", "Done", () => sheet.addTyped() || answer(sheet.judgement), { class: "verdict good" });
  const heading = h("h1", { tabindex: -1 }, h("span", { class: "asked" }, "Which facts does the highlighted text state?"));
  if (draft) sheet.draft = draft;
  const remember = () => keep(sheet.draft);
  const edits = { oninput: remember, onclick: remember };
  return {
    reading: h("article", { class: "task facts", "data-stretch": about(task), ...edits }, heading, source(task.stretch, "W"), sheet.had, sheet.lacking),
    verdicts: [done, unsure(answer)],
  };
}

export function review({ stretch }, votes = []) {
  const lists = votes.filter((vote) => vote.ticked);
  const had = (vote) => [...stretch.claims.filter((card) => vote.ticked.includes(card.id)).map(inWords), ...vote.found];
  const listed = (vote) => [
    h("h3", {}, h("bdi", {}, vote.annotator)),
    h(
      "ul",
      {},
      had(vote).map((fact) => h("li", {}, badge("Has", "good"), " ", h("bdi", {}, fact))),
      vote.missing.map((fact) => h("li", {}, badge("Lacks", "bad"), " ", h("bdi", {}, fact))),
    ),
  ];
  const asGiven = ({ annotator, ticked, found, missing }) => [`As ${annotator} listed`, { ticked, found, missing }];
  return {
    title: h("bdi", {}, text(stretch, false).querySelector("mark").textContent),
    evidence: [source(stretch), lists.map(listed)],
    choices: [
      ...lists.filter((vote) => vote.authority !== "owner").map(asGiven),
      ["No facts", { ticked: [] }],
      ["Unsure", { verdict: "unsure" }],
    ],
  };
}

export const voteBadge = ({ ticked, found, missing }) =>
  badge(`Has ${ticked.length + found.length}, lacks ${missing.length}`, "info");
