// A token belongs to its tab, so that an owner can try an invite link beside the dashboard. Signing out ends them all.

const KEY = "kgaudit.token";
const INVITES = "kgaudit.invites";
/** The time of the last sign-out. A tab has a copy from when it signed in, so one that was asleep can tell too. */
const SIGNED_OUT = "kgaudit.signed-out";

export function storedToken() {
  const current = (sessionStorage.getItem(SIGNED_OUT) ?? "") === (localStorage.getItem(SIGNED_OUT) ?? "");
  return (current && sessionStorage.getItem(KEY)) || localStorage.getItem(KEY);
}

export function keepToken(token, onDevice = false) {
  sessionStorage.setItem(KEY, token);
  sessionStorage.setItem(SIGNED_OUT, localStorage.getItem(SIGNED_OUT) ?? "");
  if (onDevice) localStorage.setItem(KEY, token);
}

/** The annotators who have worked in this browser, latest first, as `{token, name, audit}`. */
export const invites = () => JSON.parse(localStorage.getItem(INVITES)) ?? [];

export function forgetInvite(token) {
  localStorage.setItem(INVITES, JSON.stringify(invites().filter((invite) => invite.token !== token)));
}

export function rememberInvite(invite) {
  forgetInvite(invite.token);
  localStorage.setItem(INVITES, JSON.stringify([invite, ...invites()]));
}

export function signOut() {
  for (const key of [KEY, INVITES]) localStorage.removeItem(key);
  localStorage.setItem(SIGNED_OUT, Date.now());
  leave();
}

function leave() {
  sessionStorage.removeItem(KEY);
  location.assign("./");
}

addEventListener("storage", ({ key }) => key === SIGNED_OUT && leave());
