import { invites, keepToken } from "./api/token.js";
import { h } from "./ui/dom.js";
import { button, checkbox, field, form, submit } from "./ui/forms.js";
import { lonePage, notice } from "./ui/page.js";

/** Chat and mail programs put quotes and invisible characters around what is copied. */
const WRAPPING = /^[\s"'`\p{Pi}\p{Pf}\p{Cf}„]+|[\s"'`\p{Pi}\p{Pf}\p{Cf}]+$/gu;

export function signInScreen(signedIn, refusal) {
  const signIn = ({ token, remember }) => {
    const pasted = token.replace(WRAPPING, "");
    keepToken(new URLSearchParams(pasted.split("#")[1]).get("token") ?? pasted, Boolean(remember));
    return signedIn();
  };
  // It takes a click, since on a shared computer the next visitor may be someone else.
  const resume = ({ token, name, audit }) =>
    h(
      "div",
      { class: "field" },
      button(`Continue as ${name}`, () => signIn({ token }), { class: "primary" }),
      h("p", { class: "hint" }, audit),
    );
  return lonePage(
    "Sign in",
    refusal && notice("bad", h("p", { role: "alert" }, refusal)),
    invites().map(resume),
    form(
      signIn,
      field(
        "Token or invite link",
        h("input", { name: "token", type: "password", required: true, autofocus: true }),
        "If you were invited, open your link again or paste it here. The owner’s token is printed at the first start.",
      ),
      checkbox("Stay signed in on this device", { name: "remember" }),
      submit("Sign in", invites().length ? "" : "primary"),
    ),
  );
}
