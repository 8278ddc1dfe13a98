import { h, uniqueId } from "./dom.js";

export function toast(message, tone = "plain") {
  const shown = h("p", { class: `toast ${tone}` }, message);
  document.getElementById("toasts").replaceChildren(shown);
  setTimeout(() => shown.remove(), tone === "bad" || shown.querySelector("button") ? 10_000 : 4000);
}

export const complain = (error) => toast(error.message, "bad");

/** A modal dialog that leaves the page when it closes. */
export function dialog(title, ...content) {
  const id = uniqueId();
  const shown = h("dialog", { "aria-labelledby": id }, h("div", { class: "stack" }, h("h2", { id }, title), content));
  shown.addEventListener("close", () => shown.remove());
  document.body.append(shown);
  shown.showModal();
  return shown;
}

/** Asks before something that cannot be undone. */
export function confirmed(question, consequence, action) {
  const shown = dialog(
    question,
    h("p", { class: "muted" }, consequence),
    h(
      "div",
      { class: "row end" },
      h("button", { onclick: () => shown.close() }, "Go back"),
      h("button", { class: "danger", onclick: () => shown.close("yes") }, action),
    ),
  );
  return new Promise((resolve) => shown.addEventListener("close", () => resolve(shown.returnValue === "yes")));
}
