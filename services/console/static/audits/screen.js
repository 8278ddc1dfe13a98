// One audit: its name, controls and tabs, all following the live estimate.

import { api } from "../api/http.js";
import { watchEstimate } from "../api/stream.js";
import { addressOf } from "../ui/address.js";
import { fill, h } from "../ui/dom.js";
import { count, counted, inPercent } from "../ui/format.js";
import { button } from "../ui/forms.js";
import { badge, heading, notice, page, statusBadge } from "../ui/page.js";
import { breakdownsTab } from "./breakdowns.js";
import { downloadReport } from "./downloads.js";
import { overviewTab } from "./overview.js";
import { peopleTab } from "./people.js";
import { reviewTab } from "./review.js";
import { settingsTab, tightenButton } from "./settings.js";

/** A tab is given the context and returns `{element, update(estimate), reconnected()}`; the last two are optional. */
const TABS = {
  overview: { label: "Overview", build: overviewTab },
  errors: { label: "Errors", build: breakdownsTab },
  people: { label: "People", build: peopleTab },
  review: { label: "Review", build: reviewTab },
  settings: { label: "Settings", build: settingsTab },
};

export async function auditScreen({ auditId, place, admin, signal }) {
  const id = encodeURIComponent(auditId);
  const [audit, first] = await Promise.all([api("GET", `audits/${id}`), api("GET", `estimates/${id}`)]);
  const shown = {
    errors: audit.measures.includes("triples") && !audit.population.pair,
    people: !audit.spec.unattended,
    review: !audit.spec.unattended,
    settings: admin,
  };
  const views = Object.keys(TABS).filter((name) => shown[name] ?? true);
  const view = views.includes(place.view) ? place.view : "overview";
  const tab = await TABS[view].build({ audit, estimate: first, place, admin, signal });

  const [status, link, conflicts] = [h("span", { role: "status" }), h("span", { role: "status" }), h("span")];
  const controls = h("div", { class: "row" });
  const body = h("div", {}, tab.element);
  let latest = {};
  const onEstimate = (estimate) => {
    if (estimate.status !== latest.status) {
      const focused = controls.contains(document.activeElement);
      fill(status, statusBadge(estimate.status));
      fill(
        controls,
        controlsFor(audit, estimate.status, admin, () => latest),
      );
      if (focused) controls.firstElementChild?.focus();
    }
    latest = estimate;
    fill(conflicts, estimate.conflicts > 0 && badge(count(estimate.conflicts), "warn"));
    tab.update?.(estimate);
  };
  const onConnection = (connected) => {
    if (connected && link.hasChildNodes()) tab.reconnected?.();
    fill(link, !connected && badge("Reconnecting…", "warn"));
  };
  onEstimate(first);
  watchEstimate(audit.id, { onEstimate, onConnection, signal }).catch((error) => {
    for (const part of [link, controls]) fill(part);
    fill(body, notice("bad", h("p", { role: "alert" }, error.message)));
  });

  const tabLink = (name) =>
    h(
      "a",
      { href: addressOf({ audit: audit.id, view: name }), "aria-current": name === view && "page" },
      TABS[name].label,
      name === "review" && conflicts,
    );
  const tabs = h("nav", { class: "tabs", "aria-label": "This audit" }, views.map(tabLink));
  return page(audit.name, heading(audit.name, [status, link, scope(audit)], controls), tabs, body);
}

function scope({ population, spec, measures }) {
  const sizes = [
    population.triples > 0 && counted(population.triples, "triple"),
    measures.includes("linking") && counted(population.mentions, "mention"),
  ];
  return [...sizes.filter(Boolean), `${inPercent(spec.confidence)}%\u00a0confidence`].join(" · ");
}

function controlsFor(audit, status, admin, latest) {
  const order = (label, verb, tone) => button(label, () => api("POST", `audits/${audit.id}/${verb}`), { class: tone });
  const report = button("Download report", () => downloadReport(audit), { class: "primary" });
  const annotate = h(
    "a",
    { class: "button primary", href: addressOf({ audit: audit.id, view: "annotate" }) },
    "Annotate",
  );
  if (!admin) return report;
  const tighten = !audit.spec.keep_accuracy && tightenButton(audit, latest);
  return {
    running: [order("Pause", "pause"), tighten, !audit.spec.unattended && annotate],
    paused: [order("Resume", "resume", "primary"), tighten],
    finished: [tighten, report],
    cancelled: report,
  }[status];
}
