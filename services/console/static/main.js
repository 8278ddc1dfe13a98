// Signs in, then shows the screen that the address names.

import { panelScreen } from "./annotating/panel.js";
import { annotatingScreen } from "./annotating/screen.js";
import { api } from "./api/http.js";
import { forgetInvite, keepToken, signOut, storedToken } from "./api/token.js";
import { auditScreen } from "./audits/screen.js";
import { graphScreen } from "./graphs/screen.js";
import { homeScreen } from "./home.js";
import { signInScreen } from "./signin.js";
import { addressOf, currentAddress } from "./ui/address.js";
import { h } from "./ui/dom.js";
import { button } from "./ui/forms.js";
import { lonePage } from "./ui/page.js";

let showing = null;

/** Each screen gets a signal that is aborted when it is left, to end its timers, listeners and sockets. */
async function show() {
  const first = showing === null;
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const screen = await chooseScreen(signal).catch(failureScreen);
  if (signal.aborted) return;
  document.getElementById("screen").replaceChildren(screen);
  scrollTo(0, 0);
  const start = screen.querySelector("[autofocus]") ?? (first ? null : screen.querySelector("h1"));
  start?.focus({ preventScroll: true });
}

async function chooseScreen(signal) {
  const { token, ...place } = currentAddress();
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname + addressOf(place));
  }
  if (new URLSearchParams(location.search).has("panel")) return panelScreen(signal);
  if (!storedToken()) return signInScreen(show);
  const identity = await api("GET", "tokens/me");
  const admin = identity.role === "admin";
  const auditId = identity.audit_id ?? place.audit;
  if (identity.role === "annotator" || (admin && auditId && place.view === "annotate")) {
    return annotatingScreen({ auditId, identity, signal });
  }
  if (auditId) return auditScreen({ auditId, place, admin, signal });
  if (admin && place.graph) return graphScreen(place.graph, signal);
  return homeScreen(admin, signal);
}

function failureScreen(error) {
  if (error.status === 401) {
    forgetInvite(storedToken());
    return signInScreen(show, error.message);
  }
  return lonePage(
    error.status === 404 ? "Not found" : "Something went wrong",
    h("p", { role: "alert" }, error.message),
    h(
      "div",
      { class: "row" },
      button("Try again", show, { class: "primary" }),
      h("a", { class: "button", href: "./" }, "Start page"),
      button("Sign out", signOut),
    ),
  );
}

addEventListener("hashchange", show);
show();
