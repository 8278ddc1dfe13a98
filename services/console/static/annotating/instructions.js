// The audit's instructions, in a dialog, so that no task can be answered from behind them.

import { signOut } from "../api/token.js";
import { keySwitch } from "../tasks/keys.js";
import { dialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { button } from "../ui/forms.js";

/** For an audit from a release that stored no default instructions. */
const USUAL = [
  "A claim is correct if its source says so, or, with no source, if it is true. Choose Unsure only when you cannot tell.",
  "Two names are the same thing if they refer to one person, place or thing, however they are spelt.",
].join("\n");

/** Returns the open dialog. The owner may have rewritten the instructions, so `fetchBriefing` is called again. */
export function showInstructions(briefing, fetchBriefing, name) {
  const words = h("p", { class: "instructions", dir: "auto", tabindex: 0 });
  const write = () => fill(words, briefing.instructions || USUAL);
  const close = button("Go to the task", () => shown.close(), { class: "primary", autofocus: true });
  const shown = dialog(
    "Instructions",
    write(),
    h("p", { class: "hint" }, "Each answer is saved at once. Skip leaves a task to someone else. Stop when you like."),
    keySwitch(),
    h("div", { class: "row apart" }, close, button(`Sign out ${name}`, signOut, { class: "quiet" })),
  );
  shown.classList.add("briefing");
  fetchBriefing().then(
    (latest) => Object.assign(briefing, latest) && write(),
    () => {}, // offline, the last ones will do
  );
  return shown;
}
