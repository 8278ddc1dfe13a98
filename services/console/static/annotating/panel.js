// A worker whom a panel such as Prolific sends to `/?panel=CODE&PROLIFIC_PID=…`.

import { api, retry } from "../api/http.js";
import { keepToken } from "../api/token.js";
import { h } from "../ui/dom.js";
import { lonePage } from "../ui/page.js";
import { annotatingScreen } from "./screen.js";

/** The same worker always gets the same token, so every load starts here. */
export async function panelScreen(signal) {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const join = () => api("POST", `panels/${encodeURIComponent(query.panel)}/workers`, { body: { query } });
  try {
    const { token, audit_id, annotator, tasks } = await retry(join, signal);
    keepToken(token);
    const identity = { role: "annotator", name: annotator };
    return await annotatingScreen({ auditId: audit_id, identity, quota: tasks, signal });
  } catch (error) {
    return lonePage("You cannot join this study", h("p", { role: "alert" }, error.message));
  }
}
