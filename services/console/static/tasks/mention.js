// Is this mention the same thing as one of the candidates?

import { mentionName } from "../ui/claims.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/page.js";
import { evidence, passages } from "../ui/passages.js";
import { keyButton } from "./keys.js";
import { moreBelow, question, unsure } from "./parts.js";

export const about = (task) => task.mention.id;

export function view({ id, mention, candidates }, { answer }) {
  const sameAs = (other, index, label) =>
    keyButton(index < 9 && String(index + 1), label, () => answer({ same_as: other.id }), {
      class: "verdict good",
      "data-candidate": other.id,
    });
  const neither = (label) => keyButton("N", label, () => answer({ same_as: null }), { class: "verdict bad" });
  const beside = (...others) =>
    h(
      "article",
      { class: "task linking", "data-mention": mention.id },
      h(
        "div",
        { class: "side" },
        question("h1", "Does this name…", mentionName(mention)),
        evidence(mention, id).element,
      ),
      h("div", { class: "side" }, others),
    );
  if (candidates.length === 1) {
    const [other] = candidates;
    const name = question("h2", "…refer to the same thing as this one?", mentionName(other));
    return {
      reading: beside(name, passages(other, id)),
      verdicts: [sameAs(other, 0, "Same"), neither("Different"), unsure(answer)],
      tags: moreBelow([name]),
    };
  }
  const total = candidates.length;
  const buttons = candidates.map((other, index) =>
    sameAs(other, index, [
      h("span", {}, "Same as ", mentionName(other)),
      h("span", { class: "place" }, `${index + 1} of ${total}`),
    ]),
  );
  const items = candidates.map((other, index) => h("li", { class: "candidate" }, buttons[index], passages(other, id)));
  return {
    reading: beside(
      h("h2", { class: "asked" }, `…refer to the same thing as one of these ${total}?`),
      h("ol", {}, items),
    ),
    verdicts: [neither(`None of the ${total}`), unsure(answer)],
    tags: moreBelow(buttons),
  };
}

export function review({ id: taskId, mention, candidates }) {
  const candidate = (other, index) => [
    h("p", {}, `Candidate ${index + 1}: `, mentionName(other)),
    passages(other, taskId),
  ];
  const id = h("span", { class: "hint" }, `mention ${mention.id}`);
  return {
    title: h("span", { class: "claim" }, mentionName(mention), " ", id),
    evidence: [passages(mention, taskId), candidates.map(candidate)],
    choices: [
      ...candidates.map((other, index) => [`Same as ${index + 1}`, { same_as: other.id }]),
      ["Different", { same_as: null }],
      ["Unsure", { verdict: "unsure" }],
    ],
  };
}

export function voteBadge({ same_as }, { candidates }) {
  const place = candidates.findIndex((other) => other.id === same_as);
  return badge(same_as === null ? "Different" : `Same as ${place < 0 ? same_as : place + 1}`, "info");
}
