// A table's columns: which one is the label, and how the rest are read.

import { h } from "../lib/dom.js";
import { count, named } from "../lib/format.js";
import { columnList, listHolds, READING_OPTIONS } from "../lib/reading.js";
import { canWrite } from "../lib/session.js";
import { button, field, form, namedChoices, select } from "../parts/controls.js";
import { card, hint } from "../parts/layout.js";
import { table } from "../parts/table.js";
import { readAgain, readingOptions } from "../parts/upload.js";

const MOST_LISTED = 300;
const MOST_CATEGORIES = 4;
const SINGLE_ROLES = ["label", "id", "weight"];
const USABLE_TYPES = ["number", "category"];

/** @param {TableColumn} column */
const isUsable = ({ type }) => USABLE_TYPES.includes(type);

export function labelChooser() {
  /** @type {Values} */
  const values = {};
  /** @type {(dataset: Dataset, layout: Table) => Shape} */
  return (dataset, { columns }) => {
    /** @type {Choice[]} */
    const names = columns.map((column) => [column.name, `${column.name} (${column.type})`]);
    return card("What should a model predict?",
      form("Use as the label", () => readAgain(dataset, { label: values.label }),
        h("div.fields", field("Label column",
          select(values, "label", [["", "Choose a column"], ...names], { required: true })))));
  };
}

/**
 * The upload parameters that give a table's columns these types and roles.
 * @param {Table} layout
 * @param {TableColumn[]} edited
 */
function readingParameters({ columns, options }, edited) {
  /** @param {string} role A column that was left out for its type will be so again, unasked. */
  const holders = (role) => edited.filter((column, index) =>
    column.role === role && !(columns[index].left_out && columns[index].role === role));
  /** @type {(type: string, given?: string) => TableColumn[]} Other columns are still inferred. */
  const forced = (type, given = "") => edited.filter((column, index) =>
    column.type === type && (columns[index].type !== type || listHolds(given, column)));
  return {
    ...Object.fromEntries(SINGLE_ROLES.map((role) => [role, holders(role)[0]?.name ?? ""])),
    ignore: columnList(holders("ignored")),
    numbers: columnList(forced("number", options.numbers)),
    categories: columnList(forced("category", options.categories)),
  };
}

/** @param {TableColumn} column */
function someCategories({ categories = [], category_count: total = 0 }) {
  const shown = categories.slice(0, MOST_CATEGORIES);
  const rest = total - shown.length;
  return h("small", shown.join(", "), rest > 0 && ` and ${count(rest)} more`);
}

/** @type {(column: TableColumn, key: string, all: string[], changed?: () => void) => Shape} */
const menu = (column, key, all, changed) =>
  select(column, key, namedChoices([...new Set(all)]),
    { "aria-label": `${named(key)} of ${column.name}`, disabled: !canWrite(), changed });

export function columnsEditor() {
  /** @type {TableColumn[]} */
  let edited;
  /** @type {Values} */
  let options;

  /** @param {TableColumn} column */
  const roleMenu = (column) => menu(column, "role", ["feature", ...SINGLE_ROLES, "ignored"], () => {
    const rival = edited.find((other) => other !== column && other.role === column.role);
    if (rival && SINGLE_ROLES.includes(column.role ?? "")) {
      rival.role = isUsable(rival) ? "feature" : "ignored";
    }
    if (column.role === "feature" && !isUsable(column)) column.type = "category";
  });

  /** @type {(dataset: Dataset, layout: Table) => Shape} */
  return (dataset, layout) => {
    const { columns } = layout;
    edited = edited ?? columns.map((column) => ({ ...column }));
    options = options ?? Object.fromEntries(Object.entries(layout.options)
      .filter(([name]) => READING_OPTIONS[name]?.uses.includes("again")));
    /** @type {(column: TableColumn, index: number) => Shape} */
    const typeMenu = (column, index) =>
      menu(column, "type", [columns[index].type, ...USABLE_TYPES], () => {
        if (!isUsable(columns[index])) {
          column.role = isUsable(column) ? "feature" : columns[index].role;
        }
      });
    const apply = () => readAgain(dataset, readingParameters(layout, edited));
    return card("Columns",
      h("div.limited.long", table("Columns", edited.slice(0, MOST_LISTED), [
        { title: "Name", cell: (column) => column.name, class: "name" },
        { title: "Type", cell: typeMenu },
        { title: "Role", cell: roleMenu },
        { title: "Missing", cell: (column) => count(column.missing), class: "number" },
        { title: "Categories", cell: someCategories, class: "wide optional" },
      ])),
      columns.length > MOST_LISTED && hint(`The first ${MOST_LISTED} of ${count(columns.length)}.`),
      JSON.stringify(edited) !== JSON.stringify(columns) && h("div.actions",
        button("Apply", apply, { kind: "primary" }),
        hint("The table is read again, as a new dataset.")),
      canWrite() && readingOptions(options, "again",
        h("div.actions", button("Read it again", () => readAgain(dataset, options)))));
  };
}
