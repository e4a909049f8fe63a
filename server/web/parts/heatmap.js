import { h } from "../lib/dom.js";
import { scroller } from "./table.js";

/**
 * @typedef {object} Cell
 * @property {Child} text
 * @property {number} [heat] From -1 to 1.
 * @property {string} [class]
 * @property {string} [title]
 */

/**
 * A real table, so that every figure can be read, copied and spoken.
 * @param {string} label
 * @param {object} grid
 * @param {string} [grid.corner] Says what the rows and columns are.
 * @param {Child[]} grid.rows
 * @param {Child[]} grid.columns
 * @param {(row: number, column: number) => Cell} grid.cell
 */
export function heatMap(label, { corner, rows, columns, cell }) {
  /** @param {Cell} content */
  const shaded = ({ text, heat = 0, ...props }) =>
    h("td", {
      ...props,
      style: { "--hue": heat < 0 ? "var(--cold)" : "var(--hot)", "--heat": Math.abs(heat) },
    }, text);
  const upright = columns.length > 4 && columns.some((name) => String(name).length > 8);
  return scroller(label, h("table.heat", { "aria-label": label, class: upright && "upright" },
    h("thead", h("tr",
      h("td.corner", corner),
      columns.map((name) => h("th", { scope: "col", title: name }, h("span", name))))),
    h("tbody", rows.map((name, row) => h("tr",
      h("th", { scope: "row", title: name }, h("span", name)),
      columns.map((_, column) => shaded(cell(row, column))))))));
}
