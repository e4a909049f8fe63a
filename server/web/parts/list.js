// What the lists of jobs, datasets and models share: searching, paging, owners, and menus of them.

import { filtered } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { isAdmin, isMine } from "../lib/session.js";
import { input } from "./controls.js";
import { empty } from "./layout.js";

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;

let typing = 0;

/** @param {() => unknown} work */
function afterTyping(work) {
  const startedAt = location.hash;
  clearTimeout(typing);
  typing = setTimeout(() => location.hash === startedAt && work(), TYPING_PAUSE_MS);
}

/** @param {Place} place */
export const listQuery = ({ query }) =>
  ({ q: query.q, page_size: PAGE_SIZE, page_token: query.page });

/** @param {Place} place */
export const searchField = (place) => h("input.search", {
  type: "search",
  "aria-label": "Search by name",
  placeholder: "Search by name",
  oninput: (/** @type {{target: HTMLInputElement}} */ { target }) =>
    afterTyping(() => location.replace(filtered(place, { q: target.value }))),
  // The address lags behind the keys, so it is not written over what is being typed.
  after(/** @type {HTMLInputElement} */ field) {
    if (field !== document.activeElement) field.value = place.query.q ?? "";
  },
});

/**
 * A page of a list, with the ways to the others.
 * @template T
 * @param {Place} place
 * @param {Page<T>} page
 * @param {(items: T[]) => Child} draw
 * @param {Child} [ifNone] For a list that is empty without any filter.
 */
export function paged(place, page, draw, ifNone) {
  const { items, next_page_token: older, previous_page_token: newer = null } = page;
  /** @type {(text: string, token: string) => Shape} */
  const turn = (text, token) =>
    h("a.button", { key: text, href: filtered(place, { page: token }) }, text);
  const isFiltered = Object.keys(place.query).length > 0;
  return [
    items.length ? h("div.card.flush", draw(items)) : (!isFiltered && ifNone) || empty("No match"),
    h("nav.actions", { "aria-label": "Pages" },
      Boolean(newer) && turn("Newest", ""),
      newer !== null && turn("Newer", newer),
      older && turn("Older", older)),
  ];
}

/** @type {() => Column<any> | false} */
export const ownerColumn = () =>
  isAdmin() && { title: "Owner", cell: ({ owner }) => owner, class: "owner" };

/**
 * For a menu. Items of one name also show their time and the end of their id.
 * @param {Stored[]} items Which may repeat.
 * @returns {Choice[]}
 */
export function itemChoices(items) {
  const distinct = [...new Map(items.map((item) => [item.id, item])).values()];
  return distinct.map((item) => {
    const hasNamesake = distinct.some((other) => other !== item && other.name === item.name);
    const marks = [
      !isMine(item) && item.owner,
      item.name && hasNamesake &&
        `${new Date(item.created_at).toLocaleString()}, …${item.id.slice(-4)}`,
    ].filter(Boolean);
    return [item.id, titleOf(item) + (marks.length ? ` (${marks.join(", ")})` : "")];
  });
}

/**
 * Fills a menu with the newest datasets or models. If there are more, a field narrows it by name.
 * @param {"datasets" | "models"} section
 */
export function finder(section) {
  const typed = { q: "" };
  /** @type {{q: string, found: Found<any>} | undefined} */
  let last;
  return {
    async load() {
      const { q } = typed;
      if (last?.q !== q) {
        const { items, next_page_token: more } = await get(section, { q, page_size: PAGE_SIZE });
        last = { q, found: { items, isPartial: Boolean(q || more) } };
      }
      return last.found;
    },
    /** @type {(found: Found<unknown>, menu: Child) => Shape} */
    draw({ isPartial }, menu) {
      const label = `Find ${section} by name`;
      const changed = () => afterTyping(refresh);
      // Enter would submit the form round it.
      const onkeydown = (/** @type {KeyboardEvent} */ { key }) => key !== "Enter";
      const props = { type: "search", "aria-label": label, placeholder: label, changed, onkeydown };
      return h("div.finder", menu, isPartial && input(typed, "q", props));
    },
  };
}
