// The field for a note. A note belongs to the claim on the screen, and comes back whenever that claim does.

import { h } from "../ui/dom.js";

/** Well past the depth of undo. */
const NOTES_KEPT = 200;

export class NoteField {
  #about = null;
  #left = () => {};

  /** `onEnter` hears of Enter or Escape. `onLeave` hears that the typing is over, by those or by a tap elsewhere. */
  constructor(storageKey, { onEnter, onLeave }) {
    this.storageKey = `kgaudit.notes.1 ${storageKey}`;
    this.element = h("input", {
      "aria-label": "Note",
      placeholder: "A note on this task. Enter ends it.",
      enterkeyhint: "done",
      maxlength: 2000,
      hidden: true,
      oninput: () => this.#save(),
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
    const value = new Map(this.#stored).get(about) ?? "";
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

  get #stored() {
    return JSON.parse(sessionStorage.getItem(this.storageKey)) ?? [];
  }

  #save() {
    const others = this.#stored.filter(([about]) => about !== this.#about).slice(-NOTES_KEPT);
    sessionStorage.setItem(this.storageKey, JSON.stringify([...others, [this.#about, this.element.value]]));
  }
}
