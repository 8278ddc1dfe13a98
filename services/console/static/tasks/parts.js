// What the kinds of task share.

import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { keyButton } from "./keys.js";

export const question = (tag, asked, ...about) =>
  h(tag, { tabindex: -1 }, h("span", { class: "asked" }, asked), " ", h("span", { class: "claim" }, about));

export const unsure = (answer) => keyButton("U", "Unsure", () => answer({ verdict: "unsure" }), { class: "verdict" });

/** Counts the candidates that are under the dock or off the screen, and scrolls to the first of them. */
export function moreBelow(candidates) {
  const hidden = () => {
    const limit = Math.min(innerHeight, link.closest(".dock").getBoundingClientRect().top);
    return candidates.filter((candidate) => candidate.getBoundingClientRect().bottom > limit);
  };
  const onclick = () => hidden()[0]?.scrollIntoView({ block: "center" });
  const link = h("button", { type: "button", class: "link more", onclick });
  const gone = new AbortController();
  const update = () => {
    if (!link.isConnected) {
      resized.disconnect();
      return gone.abort();
    }
    const { length } = hidden();
    link.style.visibility = length ? "visible" : "hidden"; // it keeps its room, so that the answers do not move
    return fill(link, `${counted(length, "candidate")} below ↓`);
  };
  const resized = new ResizeObserver(update);
  resized.observe(document.body);
  for (const type of ["scroll", "resize"]) addEventListener(type, update, { signal: gone.signal });
  return link;
}
