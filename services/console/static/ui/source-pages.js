// Paging through a source that is too long to be in its task.

import { api } from "../api/http.js";
import { complain } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { button } from "./forms.js";

/** The controls under a part of a long source. `show` is given each passage that they turn to. */
export function pager(taskId, first, show) {
  let shown = first;
  const notice = h("span", { class: "hint", role: "status" });
  const turnTo = (passage) => {
    shown = passage;
    const [start, end, length] = passage.part;
    earlier.setAttribute("aria-disabled", String(start === 0));
    later.setAttribute("aria-disabled", String(end === length));
    back.style.visibility = passage === first ? "hidden" : "visible";
    fill(notice);
    show(passage);
  };
  const fetchPage = (query) => api("GET", `tasks/${taskId}/source`, { query: { id: first.source, ...query } });
  const turn = async (query) => turnTo(await fetchPage(query));
  const find = async (words) => {
    const marks = shown === first ? [] : shown.spans.map((span) => span.end);
    const page = await fetchPage({ find: words, start: shown.part[0] + Math.max(0, ...marks) });
    if (page.spans.length) turnTo(page);
    else fill(notice, "The source does not have those words.");
  };
  const quiet = { class: "quiet" };
  const earlier = button("Earlier", () => shown.part[0] > 0 && turn({ start: shown.part[0], backwards: true }), quiet);
  const later = button("Later", () => shown.part[1] < shown.part[2] && turn({ start: shown.part[1] }), quiet);
  const back = button("Likeliest part", () => turnTo(first), quiet);
  const onkeydown = ({ key, target }) => key === "Enter" && target.value.trim() && find(target.value.trim()).catch(complain);
  const label = "Find in the source";
  const search = h("input", { type: "search", maxlength: 200, placeholder: label, "aria-label": label, onkeydown });
  turnTo(first);
  return h("div", { class: "row pager" }, earlier, later, search, back, notice);
}
