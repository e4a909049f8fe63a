// What every view is made of.

import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { ago, named } from "../lib/format.js";
import { isAdmin } from "../lib/session.js";
import { inOwnWords } from "../lib/wording.js";

/** @type {(title: string, details?: Child, actions?: Child) => Shape} */
export const heading = (title, details, actions) =>
  h("div.heading",
    h("div", h("h1", { tabindex: -1 }, title), h("p.details", details)),
    h("div.actions", actions));

/** @type {(title: string, ...content: Child[]) => Shape} */
export const card = (title, ...content) => h("section.card", h("h2", title), content);

/** @type {(title: string, ...content: Child[]) => Shape} Not shown if it has no content. */
export const chapter = (title, ...content) => h("section.chapter", h("h2", title), content);

/** @type {(...cards: Child[]) => Shape} Side by side, where there is room. */
export const columns = (...cards) => h("div.columns", cards);

/** @type {(...text: Child[]) => Shape} */
export const hint = (...text) => h("p.hint", text);

/** @type {(name: string, value: Child, note?: Child) => Shape} */
export const stat = (name, value, note) =>
  h("div.stat", h("dt", name), h("dd.value", value), h("dd.hint", note));

/** @type {(...items: Child[]) => Shape} */
export const stats = (...items) => h("dl.stats", items);

/** @param {[string, Child][]} pairs Those without a value are left out. */
export const facts = (pairs) =>
  h("dl.facts", pairs
    .filter(([, value]) => (value ?? false) !== false)
    .map(([name, value]) => h("div", h("dt", name), h("dd", value))));

/** @param {string} state */
export const badge = (state) => h("span.badge", { class: state }, named(state));

/** @param {{id: string, simulated: boolean} | null} device */
export const deviceName = (device) =>
  device && [device.id, device.simulated && [" ", badge("simulated")]];

/** @type {(section: string, id: string, text?: Child) => Shape} */
export const link = (section, id, text = id) => h("a", { href: address(section, id) }, text);

/** @param {{owner: string}} item */
export const ownerOf = ({ owner }) => isAdmin() && h("span", `Owner: ${owner}`);

/** @param {string} time */
export const when = (time) =>
  h("time", { datetime: time, title: new Date(time).toLocaleString() }, ago(time));

/** @type {(label: string, share: number | null) => Shape} Null if the share is unknown. */
export const progressBar = (label, share) =>
  h("progress", { "aria-label": label, ...share === null ? { key: "unknown" } : { value: share } });

/** @param {Note[]} [notes] */
export const warnings = (notes = []) =>
  notes.length > 0 &&
  h("ul.notice.warning", { "aria-label": "Warnings" },
    notes.map((note) => h("li", inOwnWords(note.message))));

/**
 * @param {Failure} error
 * @param {boolean} [isOfFile] Whose columns are not yet on the page.
 */
export function failure({ detail, advice = "", pointer }, isOfFile = false) {
  const [cause, cure] = [detail, advice].map((text) => inOwnWords(text, { pointer, isOfFile }));
  return h("div.notice.error", { role: "alert" },
    h("strong", cause || detail), cure && h("p", cure));
}

/** @type {(title: string, ...text: Child[]) => Shape} */
export const empty = (title, ...text) => h("div.card.empty", h("h2", title), hint(text));
