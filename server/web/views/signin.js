import { h } from "../lib/dom.js";
import { setToken } from "../lib/session.js";
import { field, form, input } from "../parts/controls.js";
import { failure } from "../parts/layout.js";

const REFUSED = { code: "unauthorized", detail: "That token is not valid, or has been revoked" };

/**
 * @param {() => unknown} signedIn
 * @returns {View<object>}
 */
export function signInView(signedIn, refused = false) {
  const values = { token: "" };
  const signIn = () => {
    setToken(values.token.trim());
    signedIn();
  };
  return {
    load: async () => ({}),
    draw: () => h("div.card.narrow",
      h("h1", { tabindex: -1 }, "Sign in"),
      refused && failure(REFUSED),
      form("Sign in", signIn, field("Token",
        input(values, "token", { type: "password", required: true }),
        ["The first is in ", h("code", "admin.token"), ", in the server's data directory."]))),
  };
}
