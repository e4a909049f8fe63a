// What a job was asked to do.

import { h } from "../lib/dom.js";
import { named, number } from "../lib/format.js";
import { card, facts, hint, link } from "../parts/layout.js";
import { curlCommand, snippet } from "../parts/snippet.js";

const SHOWN_ELSEWHERE = ["name", "dataset", "search"];
/** The section of what each parameter refers to. */
const REFERENCES = new Map([
  ["test_dataset", "datasets"], ["model", "models"], ["warm_start", "models"],
  ["qr.centres", "models"],
]);
/** Their values are the user's own words. */
const VERBATIM = ["positive", "promote.alias"];

/** @type {(name: string, value: any) => string} */
export function settingText(name, value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (VERBATIM.includes(name)) return String(value);
  if (typeof value === "number") return number(value, 6);
  if (typeof value === "string") return named(value);
  return Object.entries(value).map(([key, each]) => `${key}: ${number(each, 6)}`).join(", ");
}

/** @type {(spec: Values) => any[][]} With a solver's options by their full names. */
const flattened = (spec) => Object.entries(spec).flatMap(([name, value]) =>
  value?.constructor === Object && name !== "class_weight"
    ? Object.entries(value).map(([member, each]) => [`${name}.${member}`, each])
    : [[name, value]]);

/** @param {Job} job */
export function settingsCard({ id, spec, deleted }) {
  /** @type {(name: string, value: any) => Child} */
  const shown = (name, value) => {
    const section = REFERENCES.get(name);
    if (!section) return settingText(name, value);
    return deleted.includes(value) ? "Deleted" : link(section, value, "Open it");
  };
  const settings = flattened(spec)
    .filter(([name, value]) => value !== null && !SHOWN_ELSEWHERE.includes(name.split(".")[0]));
  return card("Resolved settings",
    facts(settings.map(([name, value]) => [named(name), shown(name, value)])),
    hint("Id: ", h("code", id)));
}

/** @param {Job} job */
export const curlCard = ({ spec }) =>
  card("From a terminal", snippet("curl", curlCommand("jobs", JSON.stringify(spec))));
