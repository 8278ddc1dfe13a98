// What a person has entered so far, kept by what it is about, so that it comes back after a reload, a skip or an undo.

/** Well past the depth of undo. */
const KEPT = 200;

export class Drafts {
  constructor(storageKey) {
    this.storageKey = storageKey;
  }

  get(about) {
    return new Map(this.#stored).get(about);
  }

  set(about, draft) {
    const others = this.#stored.filter(([other]) => other !== about).slice(-KEPT);
    sessionStorage.setItem(this.storageKey, JSON.stringify([...others, [about, draft]]));
  }

  get #stored() {
    return JSON.parse(sessionStorage.getItem(this.storageKey)) ?? [];
  }
}
