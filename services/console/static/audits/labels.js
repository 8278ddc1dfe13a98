// Why a triple has its label: the rules and the answers behind it.

import { api, jsonLines } from "../api/http.js";
import { VERDICTS, tripleInBrief } from "../tasks/triple.js";
import { complain } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { field, form, submit } from "../ui/forms.js";
import { badge, card } from "../ui/page.js";
import { passages } from "../ui/passages.js";
import { hasRuling, ruleList, rulingButtons, taskList, verdictBadge } from "./asked.js";

const HINT = "An id from the report or the labels. The list offers those that rules inferred.";

export function labelsPart(audit, onRuling) {
  const body = h("div", { class: "stack news explanation" });
  const call = (method, tripleId, ruling) =>
    api(method, `work/${audit.id}/label`, { query: { triple_id: tripleId }, body: ruling });
  let shownId;
  const explain = async (tripleId) => {
    const { triple, verdict, inferred, rules, answers } = await call("GET", tripleId);
    const origin = inferred ? "Inferred by these rules, from the answers below." : "From the answers below.";
    const ruled = answers.some(({ task, votes }) => task.triple?.id === triple.id && hasRuling(votes));
    shownId = tripleId;
    fill(
      body,
      h("p", {}, tripleInBrief(triple)),
      passages(triple),
      h("p", {}, verdict ? [verdictBadge(verdict), " ", origin] : badge("No label yet")),
      ruleList(rules),
      taskList(answers, onRuling),
      onRuling && rulingButtons(VERDICTS, (method, ruling) => call(method, tripleId, ruling).then(onRuling), ruled),
    );
  };
  const offered = h("datalist", { id: "inferred" });
  const input = h("input", { name: "id", list: offered.id, required: true, autocomplete: "off" });
  input.addEventListener("focus", () => inferredTriples(audit).then((found) => fill(offered, found), complain), {
    once: true,
  });
  const lookUp = form(
    ({ id }) => explain(id.trim()),
    h("div", { class: "inline-field" }, field("Triple id", input, HINT), submit("Explain", "")),
    offered,
  );
  return {
    element: card("Why does a triple have its label?", lookUp, body),
    refresh: () => shownId && explain(shownId),
  };
}

async function inferredTriples(audit) {
  const labels = await jsonLines(`estimates/${audit.id}/labels`, { format: "jsonl" });
  return labels
    .filter(({ kind, origin }) => kind === "triple" && origin === "inferred")
    .map(({ id, subject, predicate, object }) => h("option", { value: id }, `${subject} ${predicate} ${object}`));
}
