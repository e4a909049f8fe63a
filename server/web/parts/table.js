import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";

export const PAGE_SIZE = 50;

/**
 * Scrolls sideways, by keyboard too, if it is wider than the page.
 * @type {(label: string, content: Child) => Shape}
 */
export const scroller = (label, content) =>
  h("div.scroller", { role: "group", "aria-label": label, after: makeReachable }, content);

/** @param {HTMLElement} box */
function makeReachable(box) {
  if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
}

/**
 * @template T
 * @param {string} label
 * @param {T[]} rows Those with an `id` keep their focus when they move.
 * @param {(Column<T> | false)[]} wanted
 */
export function table(label, rows, wanted) {
  const shown = /** @type {Column<T>[]} */ (wanted.filter(Boolean));
  const head = shown.map((column) =>
    h("th", { scope: "col", class: column.class, "aria-sort": column.sorted }, column.title));
  const body = rows.map((row, index) =>
    h("tr", { key: Object(row).id },
      shown.map((column) => h("td", { class: column.class }, column.cell(row, index)))));
  return scroller(label,
    h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", body)));
}

/** @param {Place} place */
export const pageQuery = ({ query }) => ({ page_size: PAGE_SIZE, page_token: query.page });

/**
 * @param {Place} place
 * @param {Page<unknown>} page
 */
export function pager({ section, query }, { next_page_token: next }) {
  /** @type {(text: string, page: string | null) => Shape} */
  const turn = (text, page) =>
    h("a.button", { href: address(section, null, { ...query, page }) }, text);
  return Boolean(query.page || next) &&
    h("nav.actions", { "aria-label": "Pages" },
      query.page && turn("Newest", null), next && turn("Older", next));
}
