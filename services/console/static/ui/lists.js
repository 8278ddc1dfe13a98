// A table in a card, with search and pages.

import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { button } from "./forms.js";
import { table } from "./page.js";

const PAGE = 10;

/** `wordsOf(row)` is the text to search. `show(rows)` keeps the search and the page. With no rows it is hidden. */
export function pagedList(title, columns, wordsOf) {
  let rows = [];
  let offset = 0;
  const turn = (to) => {
    offset = to;
    draw();
  };
  const label = `Search ${title.toLowerCase()}`;
  const search = h("input", { type: "search", placeholder: label, "aria-label": label, oninput: () => turn(0) });
  const body = h("div");
  const place = h("p", { class: "hint", role: "status" });
  const [newer, older] = [button("Newer", () => turn(offset - PAGE)), button("Older", () => turn(offset + PAGE))];
  const pager = h("div", { class: "row" }, newer, older);
  const element = h(
    "section",
    { class: "card stack", "aria-label": title, hidden: true },
    h("div", { class: "row apart" }, h("h2", {}, title), search),
    body,
    h("div", { class: "row apart" }, place, pager),
  );

  function draw() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => wanted.every((word) => wordsOf(row).toLowerCase().includes(word)));
    if (offset >= found.length) offset = Math.max(0, Math.ceil(found.length / PAGE) - 1) * PAGE;
    const shown = found.slice(offset, offset + PAGE);
    const range = `${count(offset + 1)} to ${count(offset + shown.length)} of ${count(found.length)}`;
    fill(body, shown.length > 0 && table(`List of ${title.toLowerCase()}`, shown, columns));
    fill(place, shown.length ? range : "Nothing matches.");
    newer.disabled = offset === 0;
    older.disabled = offset + PAGE >= found.length;
    pager.hidden = found.length <= PAGE;
    place.parentElement.hidden = search.hidden = rows.length <= PAGE / 2 && !search.value;
    element.hidden = !rows.length;
  }

  const show = (latest) => {
    rows = latest;
    draw();
  };
  return { element, show };
}
