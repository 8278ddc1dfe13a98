// The field for a note. A note belongs to the claim on the screen, and comes back whenever that claim does.

import { h } from "../ui/dom.js";
import { Drafts } from "./drafts.js";

export class NoteField {
  #about = null;
  #left = () => {};

  /** `onEnter` hears of Enter or Escape. `onLeave` hears that the typing is over, by those or by a tap elsewhere. */
  constructor(storageKey, { onEnter, onLeave }) {
    this.notes = new Drafts(`kgaudit.notes.1 ${storageKey}`);
    this.element = h("input", {
      "aria-label": "Note",
      placeholder: "A note on this task. Enter ends it.",
      enterkeyhint: "done",
      maxlength: 2000,
      hidden: true,
      oninput: () => this.notes.set(this.#about, this.element.value),
      onkeydown: (event) => !event.isComposing && ["Enter", "Escape"].includes(event.key) && onEnter(),
      onblur: () => {
        if (this.#typing) return; // only the window has lost the focus
        onLeave();
        this.#left();
      },
    });
  }

  get text() {
    return this.element.value.trim() || undefined;
  }

  /** `about` names the claim, or is null when none is shown. */
  showFor(about) {
    this.#about = about;
    const value = this.notes.get(about) ?? "";
    Object.assign(this.element, { value, hidden: !value });
  }

  open() {
    this.element.hidden = false;
    this.element.focus({ preventScroll: true });
  }

  async finished() {
    if (this.#typing) await new Promise((resolve) => (this.#left = resolve));
  }

  get #typing() {
    return document.activeElement === this.element;
  }
}
