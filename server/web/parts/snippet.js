// Commands and programs to copy. They name the token, and do not hold it.

import { h } from "../lib/dom.js";
import { button } from "./controls.js";

let copied = "";

/** @param {string} text */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} path */
export const absolute = (path) => new URL(path, location.href).href;

/** @type {(path: string, body: string) => string} */
export const curlCommand = (path, body) => [
  `curl ${shellQuoted(absolute(`v1/${path}`))}`,
  '-H "Authorization: Bearer $SVMPOOL_TOKEN"',
  `--data-binary ${shellQuoted(body)}`,
].join(" \\\n  ");

/** @type {(language: string, text: string) => Child} */
export function snippet(language, text) {
  const id = `as-${language}`;
  // Browsers offer their newer clipboard interface only over HTTPS and on localhost.
  const copy = () => {
    getSelection()?.selectAllChildren(/** @type {Node} */ (document.getElementById(id)));
    if (document.execCommand("copy")) copied = text;
  };
  return [
    h("pre", { id }, text),
    h("div.actions", button(`Copy as ${language}`, copy),
      h("span.hint", { role: "status" }, copied === text && "Copied.")),
  ];
}
