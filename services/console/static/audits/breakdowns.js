// Where the errors are: each breakdown as a chart, audits of single groups, and the likeliest unchecked errors.

import { api } from "../api/http.js";
import { addressOf, go } from "../ui/address.js";
import { claim, description } from "../ui/claims.js";
import { complain, dialog } from "../ui/dialogs.js";
import { fill, h, svg } from "../ui/dom.js";
import { capitalised, count, counted, fromPercent, percent, shortId } from "../ui/format.js";
import { button, field, form, submit } from "../ui/forms.js";
import { badge, card, notice, statusBadge, table } from "../ui/page.js";
import { marginInput } from "./setup.js";

const REFRESH_ANSWERS = 10;
const GROUP_MARGIN = 10;

const noun = (by) => (by === "subject_type" || by === "object_type" ? by.replace("_", " ") : by);
const title = (by, { name, groups }) => (groups > 1 ? `the ${name} by ${noun(by)}` : `${noun(by)} “${shortId(name)}”`);
const hasWorse = ({ groups }) => groups.some((group) => group.worse);

const AFTER_EDITS =
  "These figures also rest on earlier labels of triples since deleted or moved, which the counts leave out. The more a group has changed, the wider its interval.";

export async function breakdownsTab({ audit, estimate, admin }) {
  const element = h("div", { class: "stack" });
  const load = async () => {
    const [breakdowns, suspects, audits] = await Promise.all([
      api("GET", `estimates/${audit.id}/breakdowns`),
      api("GET", `audits/${audit.id}/suspects`).catch(() => []), // it needs the graph's files, and the rest does not
      api("GET", "audits"),
    ]);
    const divided = breakdowns.filter(({ groups }) => groups.length > 1).sort((a, b) => hasWorse(b) - hasWorse(a));
    const closer = audits.filter((each) => each.baseline === audit.id && each.spec.focus);
    fill(
      element,
      headline(divided),
      closer.length > 0 && (await closerLooks(closer)),
      divided.map((breakdown) => chart(breakdown, admin && !audit.spec.focus && audit)),
      suspects.length > 0 && suspectsCard(suspects),
    );
  };
  await load();
  let shown = estimate;
  const update = (latest) => {
    if (latest.status === shown.status && latest.answers < shown.answers + REFRESH_ANSWERS) return;
    shown = latest;
    load().catch(complain);
  };
  return { element, update };
}

function headline(breakdowns) {
  if (!breakdowns.length)
    return notice("info", h("p", {}, "There is no breakdown yet. It needs labelled triples, and groups to divide them into."));
  const worse = breakdowns.flatMap(({ by, groups }) => groups.filter((each) => each.worse).map((each) => title(by, each)));
  return notice(
    worse.length ? "warn" : "info",
    h("h2", {}, worse.length ? `Worse than the rest: ${worse.join("; ")}` : "No group is shown to be worse than the rest"),
    h("p", {}, "This allows for having looked at every group. Each interval below holds for its own row alone."),
  );
}

const along = (share) => `${100 * share}%`;
const mark = (kind, from, to, height) =>
  svg("rect", { class: kind, x: along(from), width: along(to - from), y: 7 - height / 2, height, rx: 2 });
const plotted = (worse, marks, ...text) => [
  svg("svg", { class: worse ? "group-bar worse" : "group-bar", "aria-hidden": "true" }, marks),
  h("span", { class: "hint" }, text),
];
const span = (low, high, written) => (low === high ? "" : ` (${written(low)} to ${written(high)})`);

function accuracy({ estimate, low, high, worse = false }) {
  if (estimate === null) return h("span", { class: "hint" }, "not known yet");
  const marks = [mark("track", 0, 1, 2), mark("band", low, high, 10), svg("circle", { cx: along(estimate), cy: 7, r: 4 })];
  return plotted(worse, marks, low === high && "exactly ", percent(estimate), span(low, high, percent));
}

function errorsHeld({ wrong, wrong_low: low, wrong_high: high, worse, faults }, most) {
  const marks = [mark("band", 0, wrong / most, 10), mark("whisker", low / most, high / most, 1.5)];
  const tags = Object.entries(faults).map(([tag, times]) => [" ", badge(`${tag} ${count(times)}`)]);
  return plotted(worse, marks, wrong !== null && count(wrong), span(low, high, count), tags);
}

const groupName = ({ name, worse }) => [
  h("bdi", { class: "group-name", title: name }, shortId(name)),
  worse && [" ", badge("Worse", "bad")],
];

/** With `audit`, each group can be given an audit of its own. */
function chart({ by, groups, turnover }, audit) {
  const most = Math.max(1, ...groups.map((group) => group.wrong_high));
  const closer = (group) =>
    group.groups === 1 &&
    group.low < group.high &&
    button("Look closer", () => askForMargin(audit, by, group), { "aria-label": `Look closer at ${title(by, group)}` });
  return card(
    `By ${noun(by)}`,
    table(`By ${noun(by)}`, groups, [
      { title: capitalised(noun(by)), cell: groupName },
      { title: "Triples", numeric: true, minor: true, cell: (group) => count(group.triples) },
      { title: "Wrong of checked", numeric: true, minor: true, cell: (group) => `${count(group.errors)} of ${count(group.labels)}` },
      { title: "Accuracy", cell: accuracy },
      { title: "Errors in the graph", cell: (group) => errorsHeld(group, most) },
      audit && { actions: true, cell: closer },
    ]),
    turnover > 0 && h("p", { class: "hint" }, AFTER_EDITS),
  );
}

function askForMargin(audit, by, group) {
  const start = async ({ margin }) => {
    const { confidence, cost_model, costs, judge } = audit.spec;
    const { graph_id, instructions, review, lease_seconds } = audit;
    const alike = { graph_id, instructions, review, lease_seconds, confidence, cost_model, costs, judge };
    const body = { ...alike, baseline: audit.id, focus: { by, group: group.name }, margin: fromPercent(margin) };
    const started = await api("POST", "audits", { body });
    shown.close();
    go({ audit: started.id });
  };
  const shown = dialog(
    `Look closer at ${title(by, group)}`,
    h(
      "p",
      { class: "muted" },
      `This starts an audit of its ${counted(group.triples, "triple")} alone. No triple is asked again, and the figure for the whole graph stays as it is. ±10% takes at most about 100 answers.`,
    ),
    form(
      start,
      field("Margin for the group, ± %", marginInput("margin", GROUP_MARGIN)),
      h(
        "div",
        { class: "row end" },
        button("Go back", () => shown.close()),
        submit("Start"),
      ),
    ),
  );
}

async function closerLooks(audits) {
  const rows = await Promise.all(audits.map(async (audit) => ({ audit, ...(await api("GET", `estimates/${audit.id}`)) })));
  const link = ({ id, spec: { focus } }) => h("a", { href: addressOf({ audit: id }) }, title(focus.by, { name: focus.group }));
  return card(
    "Closer looks",
    table("Closer looks", rows, [
      { title: "Group", cell: (row) => link(row.audit) },
      { title: "Status", cell: (row) => statusBadge(row.status) },
      { title: "Accuracy", cell: (row) => accuracy(row.triples ?? { estimate: null }) },
    ]),
  );
}

const suspectsCard = (suspects) =>
  card(
    "Unchecked triples most likely to be wrong",
    h("p", { class: "hint" }, "Predicted from the labels so far. The chances carry no guarantee."),
    table("Unchecked triples most likely to be wrong", suspects, [
      { title: "Triple", cell: ({ triple }) => [claim(triple), description(triple)] },
      { title: "Chance", numeric: true, cell: ({ chance_wrong }) => percent(Math.min(0.99, chance_wrong), 0) },
    ]),
  );
