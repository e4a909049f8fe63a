// The token is kept for as long as a tab is open. A new tab asks the open ones for it.

const tabs = new BroadcastChannel("session");

/** @type {Session | null} Who the server says that we are. */
let identity = null;

export const token = () => sessionStorage.getItem("token");
export const isAdmin = () => identity?.role === "admin";
export const canWrite = () => identity?.role !== "read_only";
export const whoAmI = () => identity;

/** @param {{owner: string}} item Only an admin is shown other owners' items. */
export const isMine = ({ owner }) => owner === identity?.owner;

/** @param {Session} answer */
export function identify(answer) {
  identity = answer;
}

/** @param {string | null} value */
export function setToken(value) {
  identity = null;
  // No header can carry other characters. The server refuses what is left.
  if (value) sessionStorage.setItem("token", value.replace(/[^ -~]/g, "?"));
  else sessionStorage.removeItem("token");
}

export function signOut() {
  setToken(null);
  tabs.postMessage({ type: "sign out" });
}

/** Signs in from #token=TOKEN, and leaves it in neither the address bar nor the tab's history. */
export function takeTokenFromAddress() {
  const given = location.hash.match(/^#token=(.*)/)?.[1];
  if (given === undefined) return;
  history.replaceState(null, "", "#/jobs");
  setToken(new URLSearchParams(`token=${given.replaceAll("+", "%2B")}`).get("token"));
}

/** @param {() => void} changed Called when another tab signs this one in or out. */
export function shareWithOtherTabs(changed) {
  tabs.onmessage = ({ data }) => {
    if (data.type === "ask") {
      if (token()) tabs.postMessage({ type: "offer", token: token() });
    } else if (data.type === "sign out" || !token()) {
      setToken(data.token ?? null);
      changed();
    }
  };
  if (!token()) tabs.postMessage({ type: "ask" });
}
