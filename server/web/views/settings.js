// What a job was asked to do.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { button } from "../parts/controls.js";
import { card, facts, hint } from "../parts/layout.js";

const SHOWN_ELSEWHERE = ["name", "dataset", "search"];

/** @param {unknown} value */
function settingText(value) {
  if (typeof value === "number" && Math.abs(value) < 1000) return number(value, 6);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** @param {Job} job */
export function settingsCard({ id, spec }) {
  const shown = Object.entries(spec).filter(([key]) => !SHOWN_ELSEWHERE.includes(key));
  return card("Resolved settings",
    facts(shown.map(([key, value]) => [key, settingText(value)])), hint("Id: ", h("code", id)));
}

/** @param {string} text */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {Job} job The command names the token, and does not hold it. */
const command = ({ spec }) => [
  `curl ${shellQuoted(new URL("v1/jobs", location.href).href)}`,
  '-H "Authorization: Bearer $SVMPOOL_TOKEN"',
  `-d ${shellQuoted(JSON.stringify(spec))}`,
].join(" \\\n  ");

export function curlCard() {
  let copied = false;
  // Browsers offer their newer clipboard interface only over HTTPS and on localhost.
  const copy = () => {
    getSelection()?.selectAllChildren(/** @type {Node} */ (document.getElementById("curl")));
    copied = document.execCommand("copy");
  };
  /** @param {Job} job */
  return (job) => card("From a terminal",
    h("pre", { id: "curl" }, command(job)),
    h("div.actions",
      button("Copy as curl", copy), h("span.hint", { role: "status" }, copied && "Copied.")));
}
