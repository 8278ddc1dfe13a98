// Is this claim correct?

import { claim, description } from "../ui/claims.js";
import { h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { evidence, passages } from "../ui/passages.js";
import { keyButton } from "./keys.js";
import { question, unsure } from "./parts.js";

const ASKED = { supported: "Does the source support this claim?", true: "Is this claim true?" };

export const VERDICTS = ["correct", "incorrect", "unsure"].map((verdict) => [capitalised(verdict), { verdict }]);

export const about = (task) => task.triple.id;

export function view({ id, triple, question: asked }, { answer, settle }) {
  const shown = evidence(triple, id);
  /** A claim is not rejected for want of support until all of its source has been shown. */
  const reject = (fault) => {
    if (asked !== "supported" || !shown.unread()) return answer({ verdict: "incorrect", fault });
    shown.unfold();
    return settle();
  };
  const faultButton = (part) =>
    keyButton(part[0].toUpperCase(), capitalised(part), () => reject(part), {
      class: "quiet",
      "aria-label": `Incorrect: the ${part} is wrong`,
    });
  return {
    reading: h(
      "article",
      { class: `task ${triple.description ? "described" : ""}`, "data-triple": triple.id },
      question("h1", ASKED[asked], claim(triple)),
      description(triple),
      shown.element,
    ),
    verdicts: [
      keyButton("C", "Correct", () => answer({ verdict: "correct" }), { class: "verdict good" }),
      keyButton("X", "Incorrect", () => reject(), { class: "verdict bad" }),
      unsure(answer),
    ],
    tags: [h("span", { class: "hint" }, "Wrong:"), ["subject", "predicate", "object"].map(faultButton)],
  };
}

export const tripleInBrief = (triple) => [
  h("span", { class: "claim" }, claim(triple), " ", h("span", { class: "hint" }, triple.id)),
  triple.description && h("span", { class: "gloss", dir: "auto" }, triple.description),
];

export const review = ({ id, triple }) => ({
  title: tripleInBrief(triple),
  evidence: passages(triple, id),
  choices: VERDICTS,
});
