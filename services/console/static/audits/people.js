// The People tab: the annotators, and the links that let people in.

import { api } from "../api/http.js";
import { confirmed } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { button, field, fields, form, select, submit } from "../ui/forms.js";
import { card, table } from "../ui/page.js";
import { shareableLink } from "./links.js";
import { panelsCard } from "./panels.js";
import { teamCard } from "./team.js";
import { workbooksCard } from "./workbooks.js";

const ACCESS = {
  trusted: { label: "Trusted annotator", role: "annotator", trusted: true },
  crowd: { label: "Crowd annotator", role: "annotator", trusted: false },
  viewer: { label: "Viewer", role: "viewer", trusted: false },
};
const ACCESS_HINTS = {
  trusted: "Each answer counts as it is. They see their own tasks and nothing else.",
  crowd: "Each answer is confirmed blind by someone else, so invite at least three.",
  viewer: "Sees the dashboard, the answers and the report, and can change nothing.",
};

export async function peopleTab({ audit, admin, signal }) {
  const [team, ...invitations] = await Promise.all([
    teamCard(audit, { retractable: admin, signal }),
    admin && invitesCard(audit),
    admin && workbooksCard(audit, signal),
    admin && panelsCard(audit),
  ]);
  return { element: h("div", { class: "stack" }, team.element, invitations), update: team.update };
}

async function invitesCard(audit) {
  const issued = h("div", { class: "stack news" });
  const inForce = h("div", { class: "news" });
  const refresh = async () => {
    const tokens = await api("GET", "tokens", { query: { audit_id: audit.id } });
    fill(inForce, tokens.length > 0 && tokenTable(tokens, revoke, renew));
  };
  const revoke = async (token) => {
    const consequence = "The link stops working at once, and an open task goes to someone else. Answers already given stay.";
    if (!(await confirmed(`Revoke the link of ${token.name}?`, consequence, "Revoke link"))) return;
    await api("DELETE", `tokens/${token.id}`);
    issued.querySelector(`[data-token="${token.id}"]`)?.remove();
    await refresh();
  };
  const invite = async ({ name, access }) => {
    const { role, trusted } = ACCESS[access];
    await issue({ name: name.trim(), role, trusted });
    nameInput.value = "";
  };
  const renew = async ({ id, name, role, trusted }) => {
    const consequence = "The old link stops working. They carry on as the same person, with their answers.";
    if (!(await confirmed(`Replace the link of ${name}?`, consequence, "Replace link"))) return;
    await api("DELETE", `tokens/${id}`);
    issued.querySelector(`[data-token="${id}"]`)?.remove();
    await issue({ name, role, trusted, returning: true });
  };
  const issue = async (request) => {
    const token = await api("POST", "tokens", { body: { audit_id: audit.id, ...request } });
    const renamed = token.name === request.name ? "" : `That name is taken, so this person is ${token.name}. `;
    const link = shareableLink(`Link for ${token.name}`, token.link, `${renamed}Copy it now: it is shown only this once.`);
    issued.prepend(h("div", { "data-token": token.id }, link));
    link.querySelector("button").focus();
    await refresh();
  };
  const nameInput = h("input", { name: "name", required: true, maxlength: 200, autocomplete: "off" });
  const inviteForm = form(invite, fields(field("Name", nameInput), accessField()), submit("Create link"));
  await refresh();
  return card("Invite someone", inviteForm, issued, inForce);
}

function accessField() {
  const choice = select(
    "access",
    Object.entries(ACCESS).map(([name, { label }]) => [name, label]),
  );
  const hint = h("span", {}, ACCESS_HINTS[choice.value]);
  choice.addEventListener("change", () => fill(hint, ACCESS_HINTS[choice.value]));
  return field("Access", choice, hint);
}

function tokenTable(tokens, revoke, renew) {
  const access = ({ role, trusted }) => ACCESS[role === "viewer" ? role : trusted ? "trusted" : "crowd"].label;
  const revokeButton = (token) =>
    button("Revoke", () => revoke(token), { class: "quiet", "aria-label": `Revoke the link of ${token.name}` });
  const renewButton = (token) =>
    button("New link", () => renew(token), { class: "quiet", "aria-label": `Replace the link of ${token.name}` });
  return table("Links in force", tokens, [
    { title: "Invited", cell: (token) => token.name },
    { title: "Access", cell: access },
    { title: "Since", minor: true, cell: (token) => moment(token.created_at) },
    { actions: true, cell: (token) => [renewButton(token), revokeButton(token)] },
  ]);
}
