// Buttons and forms that run one request at a time and show its error.

import { complain } from "./dialogs.js";
import { fill, h, uniqueId } from "./dom.js";
import { capitalised } from "./format.js";

/** Not `disabled`, which would take the focus from someone on a keyboard. */
async function whileBusy(element, work, onError) {
  if (element.classList.contains("busy")) return;
  element.classList.add("busy");
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    element.classList.remove("busy");
  }
}

export function button(label, action, attributes) {
  const onclick = (event) => whileBusy(event.currentTarget, action, complain);
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export const valuesOf = (element) => Object.fromEntries(new FormData(element));

/**
 * The server's message with each of the API's names, such as `budget.seconds`, replaced by its field's label.
 * A field is found by `data-api`, or else by its name.
 */
export function withLabels(message, form) {
  const label = (found, name) => {
    const last = name.split(".").at(-1);
    const control = form.querySelector(`[data-api="${last}"]`) ?? form.elements.namedItem(last);
    return control?.labels?.length ? `“${control.labels[0].textContent}”` : found;
  };
  return message
    .replace(/(?<=^|; )([a-z_.]+)(?=: )/g, label)
    .replace(/(?:\ban? )?\b([a-z]+_[a-z_]+)\b/g, label)
    .replace(/: (?:Input|String) should/g, " should")
    .replace(/^[a-z]+(?=: )/, capitalised);
}

/** `action` gets the fields' values by name. */
export function form(action, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", { class: "stack" }, children, problem);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(
      element,
      () => action(valuesOf(element)),
      (error) => fill(problem, withLabels(error.message, element)),
    );
  });
  // The browser cannot point at an invalid field that is folded away.
  const unfold = ({ target }) => {
    for (const fold of element.querySelectorAll("details")) fold.open ||= fold.contains(target);
  };
  element.addEventListener("invalid", unfold, true);
  return element;
}

export const submit = (label, tone = "primary") => h("button", { type: "submit", class: tone }, label);

export function field(label, control, hint) {
  const id = (control.id = uniqueId());
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    control,
    hint && h("p", { class: "hint", id: `${id}-hint` }, hint),
  );
}

export const fields = (...children) => h("div", { class: "fields" }, children);

export const checkbox = (label, attributes, hint) =>
  h(
    "label",
    { class: "check" },
    h("input", { type: "checkbox", ...attributes }),
    h("span", {}, label, hint && h("span", { class: "hint" }, hint)),
  );

export const numberInput = (name, value, limits) => h("input", { type: "number", name, value, step: "any", ...limits });

/** `choices` is a list of [value, label]. */
export const select = (name, choices, chosen) =>
  h(
    "select",
    { name },
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const folded = (summary, ...content) =>
  h("details", {}, h("summary", {}, summary), h("div", { class: "stack" }, content));

/** A blank field is undefined, which JSON leaves out, so that the server's default holds. */
export const optional = (typed, convert = Number) => (typed ? convert(typed) : undefined);
