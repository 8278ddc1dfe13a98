// What a task rests on: first its likeliest sentences, and every passage in full one key away.

import { fill, h } from "./dom.js";
import { shortId } from "./format.js";
import { pager } from "./source-pages.js";

/** Characters. A passage up to this long is quicker to read whole than in pieces. */
const SHORT = 500;

const isEvidence = (span) => span.role === "evidence";

/** Spans count Unicode code points, where JavaScript counts UTF-16 units. They may overlap. */
function marked(text, spans) {
  const letters = Array.from(text);
  const cuts = [...new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = letters.slice(start, end).join("");
    const roles = spans.filter((span) => span.start <= start && end <= span.end).map((span) => span.role);
    return roles.length ? h("mark", { class: roles.join(" ") }, piece) : piece;
  });
}

/** Joins the lines of prose that was wrapped to a fixed width, but not paragraphs or lists. No span moves. */
const unwrapped = (text) => text.replace(/\n(?<=[^\n]{50}\n)(?=[\p{L}"'“‘(])/gu, " ");

function sourceName(source, document) {
  if (/^https?:\/\/\S+$/i.test(source)) return h("a", { href: source, target: "_blank", rel: "noreferrer" }, source);
  return h("span", { title: source }, document && document !== source ? `${document} (${shortId(source)})` : shortId(source));
}

function centre(scroller, mark) {
  if (mark) scroller.scrollTop = mark.offsetTop + mark.offsetHeight / 2 - scroller.clientHeight / 2;
}

/** Which part of a very long source this is. */
function partOf(part) {
  const [start, end, length] = part.map((count) => count.toLocaleString("en"));
  return `, characters ${start} to ${end} of ${length}`;
}

export const sourceLine = ({ source, document, part }) =>
  h("span", { class: "source" }, source && ["Source ", sourceName(source, document), part && partOf(part)]);

function whole(passage) {
  const { text, spans } = passage;
  const jumps = h("span", { class: "jumps" });
  const caption = h("figcaption", {}, sourceLine(passage), jumps);
  if (!text) return h("figure", { class: "passage" }, caption);
  const quote = h("blockquote", { dir: "auto" }, marked(unwrapped(text), spans));
  const jumpTo = (role) =>
    h("button", { class: "link", onclick: () => centre(quote, quote.querySelector(`.${role}`)) }, `Find ${role}`);
  // It has no size until it is on the page and unfolded, and its lines move when a phone is turned.
  let width = 0;
  const sized = new ResizeObserver(() => {
    if (width && !quote.isConnected) sized.disconnect();
    if (quote.clientWidth === width) return;
    width = quote.clientWidth;
    const scrolls = quote.scrollHeight > quote.clientHeight;
    if (scrolls) quote.tabIndex = 0;
    else quote.removeAttribute("tabindex");
    const roles = [...new Set(spans.filter((span) => !isEvidence(span)).map((span) => span.role))];
    fill(jumps, scrolls && (roles.length ? roles.map(jumpTo) : !passage.part && "Not named word for word"));
    if (!spans.some(isEvidence)) centre(quote, quote.querySelector("mark"));
  });
  sized.observe(quote);
  return h("figure", { class: "passage" }, quote, caption);
}

/** A part of a very long source comes with the way to the rest, if it is known which task shows it. */
function inFull(passage, taskId) {
  if (!passage.part || !taskId) return whole(passage);
  const page = h("div");
  return h(
    "div",
    {},
    page,
    pager(taskId, passage, (turned) => fill(page, whole(turned))),
  );
}

const countWords = (text) =>
  [...new Intl.Segmenter([], { granularity: "word" }).segment(text)].filter((each) => each.isWordLike).length;

const withoutEvidence = (passage) => ({ ...passage, spans: passage.spans.filter((span) => !isEvidence(span)) });

/** A passage's evidence, best first, each sentence with the names in it. */
function sentences(passage) {
  const letters = Array.from(unwrapped(passage.text));
  const sentence = ({ start, end }) => {
    const names = withoutEvidence(passage).spans.filter((span) => span.start < end && start < span.end);
    const moved = names.map((span) => ({
      ...span,
      start: Math.max(span.start, start) - start,
      end: Math.min(span.end, end) - start,
    }));
    return h("li", { dir: "auto" }, marked(letters.slice(start, end).join(""), moved));
  };
  const list = h("ul", { class: "sentences" }, passage.spans.filter(isEvidence).map(sentence));
  return h("figure", { class: "passage" }, list, h("figcaption", {}, sourceLine(passage)));
}

const opening = (passage) => (passage.text.length <= SHORT ? whole(withoutEvidence(passage)) : sentences(passage));

/**
 * The evidence of a triple or a mention. `unread()` says whether there is more that has never been shown, and
 * `unfold()` shows it. `key` is the letter that does the same.
 */
export function evidence(card, taskId, key = "W") {
  const full = (passage) => inFull(passage, taskId);
  const element = h("div", { class: "passages" });
  const best = card.passages.filter((passage) => passage.spans.some(isEvidence));
  const short = (passage) => passage.text.length <= SHORT;
  if (!best.length || (best.length === card.passages.length && best.every(short))) {
    const triples = (card.triples ?? []).map((triple) => h("li", { dir: "auto" }, triple));
    const listed = triples.length > 0 && h("ul", { class: "passage sentences" }, triples);
    fill(element, listed, card.passages.map(withoutEvidence).map(full));
    return { element: element.hasChildNodes() && element, unread: () => false, unfold() {} };
  }
  const count = card.passages.length;
  const words = card.passages.reduce((sum, passage) => sum + countWords(passage.text), 0).toLocaleString("en");
  const everything = `${count > 1 ? `All ${count} passages` : "Whole passage"} (${words} words)`;
  const shown = h("div", { class: "passages" });
  const notice = h("span", { class: "hint", role: "status" });
  let [open, seen] = [false, false];
  const show = (opened) => {
    [open, seen] = [opened, seen || opened];
    fill(shown, open ? card.passages.map(full) : best.map(opening));
    fill(toggle, open ? "Likeliest sentences only" : everything).setAttribute("aria-expanded", String(open));
    fill(notice);
  };
  const toggle = h("button", { type: "button", class: "quiet", "aria-keyshortcuts": key, onclick: () => show(!open) });
  show(false);
  const unfold = () => {
    show(true);
    fill(notice, "Here is the rest. If it gives no support either, answer again.");
  };
  return { element: fill(element, h("p", { class: "unfold" }, toggle, notice), shown), unread: () => !seen, unfold };
}

export const passages = (card, taskId) => evidence(card, taskId, null).element;
