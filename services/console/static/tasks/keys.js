// A key presses the button that shows it, so the two cannot drift apart.

import { h } from "../ui/dom.js";
import { checkbox } from "../ui/forms.js";

const SWITCHED_OFF = "kgaudit.keys-off";

/** How long new content ignores input. Reacting to anything takes about 250 ms, so an earlier press was not for it. */
export const SETTLE_MS = 300;

/** The second click of a double click would land on the next task, unread, so it is ignored. */
export function keyButton(key, label, action, attributes) {
  const onclick = (event) => event.detail < 2 && action();
  return h("button", { type: "button", "aria-keyshortcuts": key, onclick, ...attributes }, label);
}

/** On a layout without Latin letters, or with digits behind Shift, the key's place stands in for its letter. */
function keyOf(event) {
  if (/^[a-z0-9]$/i.test(event.key)) return event.key.toUpperCase();
  return /^(?:Key|Digit)(\w)$/.exec(event.code)?.[1];
}

export function listenForKeys(root, signal) {
  const press = (event) => {
    const key = keyOf(event);
    const chord = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "Z");
    const typing = event.target.matches("input:not([type=checkbox]), textarea");
    if (document.querySelector("dialog[open]")) return;
    if (!key || chord || typing || event.repeat || localStorage.getItem(SWITCHED_OFF)) return;
    const target = root.querySelector(`[aria-keyshortcuts="${key}"]`);
    if (!target) return;
    event.preventDefault();
    target.click();
  };
  document.addEventListener("keydown", press, { signal });
}

/** Dictation and some screen readers type letters by accident. */
export const keySwitch = () =>
  checkbox("Answer with single keys", {
    checked: !localStorage.getItem(SWITCHED_OFF),
    onchange: ({ target }) =>
      target.checked ? localStorage.removeItem(SWITCHED_OFF) : localStorage.setItem(SWITCHED_OFF, "yes"),
  });
