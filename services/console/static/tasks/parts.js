// What the kinds of task share.

import { h } from "../ui/dom.js";
import { keyButton } from "./keys.js";

export const question = (tag, asked, ...about) =>
  h(tag, { tabindex: -1 }, h("span", { class: "asked" }, asked), " ", h("span", { class: "claim" }, about));

export const unsure = (answer) => keyButton("U", "Unsure", () => answer({ verdict: "unsure" }), { class: "verdict" });
