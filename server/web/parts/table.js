import { h } from "../lib/dom.js";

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
  /** @type {(column: Column<T>, row: T, index: number) => Shape} A cell takes no max-width. */
  const cell = ({ class: kind, cell: content }, row, index) =>
    h("td", { class: kind }, h("span", content(row, index)));
  const body = rows.map((row, index) =>
    h("tr", { key: Object(row).id }, shown.map((column) => cell(column, row, index))));
  return scroller(label,
    h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", body)));
}
