// The form that starts an audit, with the human time to expect of it.

import { api } from "../api/http.js";
import { go } from "../ui/address.js";
import { fill, h } from "../ui/dom.js";
import { duration, fromPercent, inPercent, moment } from "../ui/format.js";
import {
  checkbox,
  field,
  fields,
  folded,
  form,
  numberInput,
  optional,
  select,
  submit,
  valuesOf,
  withLabels,
} from "../ui/forms.js";
import { MEASURES } from "../ui/measures.js";
import { budgetFields, budgetFrom } from "./budget.js";
import { cleaningFields } from "./cleaning.js";
import { givenFields } from "./given.js";
import { judgeFields, judgeForecast, judgeFrom } from "./judge.js";

const CONFIDENCES = ["90", "95", "99"].map((level) => [level, `${level}%`]);
const COST_MODELS = {
  "": "Automatic",
  reading: "Reading the source",
  text: "A short sentence for each claim",
  entity: "Looking each subject up",
};
const QUESTIONS = { "": "Automatic", supported: "Does its source support it?", true: "Is it true?" };
const DESIGNS = ["auto", "srs", "twcs", "weighted", "stratified", "kgeval"].map((name) => [name, name]);

export const marginInput = (name, value, max = 49) => numberInput(name, value, { min: 0.1, max, required: true });

export const instructionsField = (text) =>
  field(
    "Instructions for annotators",
    h("textarea", { name: "instructions", rows: 4, maxlength: 20_000, placeholder: "The standard instructions" }, text),
    "Say what counts as correct in doubtful cases. Annotators see this before their first task.",
  );

export function setupForm(graph, earlierAudits) {
  const forecast = h("div", { class: "forecast", role: "status" });
  // If a reply is lost, pressing the button again finds the audit that the first press started.
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const start = async (values) => {
    const audit = await api("POST", "audits", { body: newAudit(graph, values), headers });
    go({ audit: audit.id });
  };
  const single = !graph.report.pair;
  const more = folded(
    "More options",
    questionFields(graph),
    instructionsField(""),
    h("div", {}, single && givenFields(graph), baselineField(earlierAudits), folded("Budget", budgetFields()), methodFields()),
  );
  const element = form(
    start,
    h("div", { class: "planner" }, mainFields(graph), forecast),
    h("div", {}, judgeFields(), single && [gateFields(), cleaningFields(accuracyInput("keep_accuracy"))], more),
    submit("Start audit"),
  );
  keepForecast(forecast, element, graph);
  return element;
}

const offeredMeasures = (report) =>
  report.pair ? [] : Object.entries(MEASURES).filter(([, measure]) => measure.offered(report));

const mainFields = ({ name, report }) =>
  fields(
    field("Margin, ± %", marginInput("margin", 5), "Half the margin takes about four times the work."),
    field("Audit name", h("input", { name: "name", value: name, maxlength: 200 })),
    offeredMeasures(report).map(([key, { extra }]) => extra && checkbox(extra.label, { name: `also_${key}` }, extra.hint)),
    report.pair && checkbox("Go on to the margin", { name: "to_margin" }, "Otherwise it stops once the winner is clear."),
  );

function questionFields({ report }) {
  const measures = offeredMeasures(report).map(([key, { label }]) => [key, label]);
  return fields(
    measures.length > 1 && field("Measure", select("measure", [["", "Automatic"], ...measures])),
    field("Confidence level", select("confidence", CONFIDENCES, "95")),
    report.triples > 0 && field("Question about a triple", select("question", Object.entries(QUESTIONS))),
  );
}

/** Someone who types 0.85 means 85%, and a mark of 0.85% would pass any graph. */
function accuracyInput(name) {
  const oninput = ({ target }) => {
    const share = target.valueAsNumber;
    const advice = `Give it in percent: for ${inPercent(share)}%, type ${inPercent(share)}.`;
    target.setCustomValidity(share > 0 && share <= 1 ? advice : "");
  };
  return numberInput(name, null, { min: 1, max: 99.9, placeholder: "Such as 85", oninput });
}

const gateFields = () =>
  folded(
    "Pass or fail",
    fields(
      field(
        "Pass mark, %",
        accuracyInput("threshold"),
        "The audit ends as soon as accuracy is shown to be above or below this, which is often much sooner.",
      ),
      checkbox("Let me stop at any time", { name: "anytime" }, "A wider interval, which holds whenever you stop."),
    ),
  );

function baselineField(audits) {
  const choices = audits.map((audit) => [audit.id, `${audit.name}, ${moment(audit.created_at)}`]);
  const hint = "Its answers are reused for what has not changed, and the result includes the change in accuracy.";
  const choice = field("Audit of the earlier version", select("baseline", [["", "None"], ...choices]), hint);
  return choices.length > 0 && folded("Re-audit a new version", choice);
}

const methodFields = () =>
  folded(
    "Method",
    fields(
      field("Design", select("design", DESIGNS), "auto picks the cheapest; the rest are published designs."),
      field("Cost model", select("cost_model", Object.entries(COST_MODELS)), "Where the time of a task goes."),
      field(
        "Words read a minute",
        numberInput("reading_speed", null, { min: 1, placeholder: "By the model" }),
        "Reading the source assumes 238, until answers have been timed.",
      ),
      field("Seed", numberInput("seed", null, { min: 0, step: 1, placeholder: "Random" })),
      field(
        "Linking counts",
        select("linking_unit", Object.entries({ pairs: "Every pair alike", mentions: "Every mention alike" })),
      ),
      field(
        "Fewest crowd votes",
        numberInput("min_votes", 2, { min: 1, max: 5, step: 1, required: true }),
        "For each question. A trusted annotator’s answer counts alone.",
      ),
      field(
        "Test questions, %",
        numberInput("gold_share", 0, { min: 0, max: 50, required: true }),
        "Crowd tasks that repeat what a trusted person has settled.",
      ),
    ),
  );

/** Beside an extra measure, "Automatic" is the first that the graph has. */
function measuresFrom({ report }, values) {
  const extras = Object.keys(MEASURES).filter((key) => values[`also_${key}`]);
  if (!extras.length) return optional(values.measure, String);
  return [...new Set([values.measure || offeredMeasures(report)[0][0], ...extras])];
}

const newAudit = (graph, values) => ({
  graph_id: graph.id,
  name: optional(values.name.trim(), String),
  margin: fromPercent(values.margin),
  confidence: fromPercent(values.confidence),
  measure: measuresFrom(graph, values),
  question: optional(values.question, String),
  instructions: values.instructions,
  threshold: optional(values.threshold, fromPercent),
  keep_accuracy: optional(values.keep_accuracy, fromPercent),
  anytime: Boolean(values.anytime),
  to_margin: Boolean(values.to_margin),
  baseline: optional(values.baseline, String),
  labels: optional(values.labels, String),
  budget: budgetFrom(values),
  ...judgeFrom(values),
  design: values.design,
  cost_model: optional(values.cost_model, String),
  costs: { word: optional(values.reading_speed, (words) => 60 / words) },
  seed: optional(values.seed),
  linking_unit: values.linking_unit,
  review: { min_votes: Number(values.min_votes), gold_share: fromPercent(values.gold_share) },
});

function keepForecast(shown, element, graph) {
  let asked;
  const update = async () => {
    const body = { ...newAudit(graph, valuesOf(element)), name: undefined, instructions: undefined };
    const question = JSON.stringify(body);
    if (question === asked) return;
    asked = question;
    const invalid = element.querySelector("input:invalid");
    const words = invalid
      ? remark(`${invalid.labels[0].textContent}: ${invalid.validationMessage}`)
      : await api("POST", "audits/forecast", { body }).then(
          (forecast) => inWords(forecast, body),
          (error) => remark(withLabels(error.message, element)),
        );
    if (question === asked) fill(shown, h("p", { class: "label" }, "Expected human time"), words);
  };
  element.addEventListener("input", update);
  update();
}

const remark = (text) => h("p", { class: "hint" }, text);

function inWords(forecast, { baseline, threshold, judge, unattended, keep_accuracy }) {
  if (unattended) return [h("p", { class: "figure" }, "None"), judgeForecast(forecast.judge)];
  if (keep_accuracy) {
    const usual = "Cleaning ends when twice the answers would add little. A budget sets the most.";
    return [h("p", { class: "figure" }, "200 to 700 answers"), remark(usual), forecast.judge && judgeForecast(forecast.judge)];
  }
  const saving = baseline ? "A re-audit" : threshold ? "A pass or fail" : judge && "With a judge it";
  const [least, most] = [forecast.seconds_if_mostly_right, forecast.seconds_if_half_right].map(duration);
  return [
    h("p", { class: "figure" }, least === most ? least : `${least} to ${most}`),
    remark(["A rough forecast, for a graph that is 90% right and one that is half right.", saving && ` ${saving} may take less.`]),
    forecast.judge && judgeForecast(forecast.judge),
  ];
}
