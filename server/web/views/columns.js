// A table's columns: which one is the label, and how the rest are read. Each edit takes effect.

import { filledIn } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { count, named } from "../lib/format.js";
import { columnList, listHolds, optionsFor, TYPE_OPTIONS } from "../lib/reading.js";
import { field, input, namedChoices, select } from "../parts/controls.js";
import { fileRefusal, readingOptions } from "../parts/files.js";
import { hint } from "../parts/layout.js";
import { table } from "../parts/table.js";

const MOST_LISTED = 100;
const MOST_CATEGORIES = 4;
const SINGLE_ROLES = ["label", "id", "weight", "group"];

/** @param {TableColumn} column */
const isUsable = ({ type }) => TYPE_OPTIONS.has(type);

/**
 * The options that give a table's columns these types and roles.
 * @param {Table} layout
 * @param {TableColumn[]} edited
 */
function columnOptions({ columns, options }, edited) {
  /** @param {string} role A column that was left out for its type will be so again, unasked. */
  const holders = (role) => edited.filter((column, index) =>
    column.role === role && !(columns[index].left_out && columns[index].role === role));
  /** @type {(type: string, given?: string) => TableColumn[]} Other columns are still inferred. */
  const forced = (type, given = "") => edited.filter((column, index) => {
    const { type: was, left_out: leftOut } = columns[index];
    return column.type === type &&
      (was !== type || listHolds(given, column) || (leftOut && column.role === "feature"));
  });
  return filledIn(Object.fromEntries([
    ...SINGLE_ROLES.map((role) => [role, holders(role)[0]?.name ?? ""]),
    ...[...TYPE_OPTIONS].map(([type, name]) => [name, columnList(forced(type, options[name]))]),
    ["ignore", columnList(holders("ignored"))],
  ]));
}

/** @param {TableColumn} column */
function someCategories({ categories = [], category_count: total = 0 }) {
  const shown = categories.slice(0, MOST_CATEGORIES);
  const rest = total - shown.length;
  return h("small", shown.join(", "), rest > 0 && ` and ${count(rest)} more`);
}

/** @typedef {(column: TableColumn, key: "type" | "role") => Child} Cell */

/** A table of columns, and a field to find one if they are many. */
export function columnsTable() {
  const typed = { q: "" };
  const label = "Find columns by name";
  /** @type {(columns: TableColumn[], cell?: Cell) => Child} */
  return (columns, cell = (column, key) => named(column[key] ?? "")) => {
    const found = columns.filter(({ name }) => name.toLowerCase().includes(typed.q.toLowerCase()));
    return [
      columns.length > MOST_LISTED &&
        input(typed, "q", { type: "search", "aria-label": label, placeholder: label }),
      h("div.limited", table("Columns", found.slice(0, MOST_LISTED), [
        { title: "Name", cell: (column) => column.name, class: "name" },
        { title: "Type", cell: (column) => cell(column, "type") },
        { title: "Role", cell: (column) => cell(column, "role") },
        { title: "Missing", cell: (column) => count(column.missing), class: "number optional" },
        { title: "Categories", cell: someCategories, class: "wide optional" },
      ])),
      found.length > MOST_LISTED && hint(`The first ${MOST_LISTED} of ${count(found.length)}.`),
    ];
  };
}

/** @param {ReturnType<typeof import("./variants.js").variantChooser>} variants */
export function columnsEditor(variants) {
  const list = columnsTable();
  /** @type {{id: string, layout: Table, edited: TableColumn[]}} */
  let state;
  /** @type {Values} */
  let options;
  /** @type {Values} */
  let order;

  /** @param {Dataset} dataset The edited columns give way to its own, once all have been read. */
  function follow({ id, table: stored }) {
    const { isReading, refusal } = variants.status();
    if (state && (state.id === id || isReading || refusal)) return;
    const layout = /** @type {Table} */ (stored);
    state = { id, layout, edited: layout.columns.map((column) => ({ ...column })) };
    options = options ??
      Object.fromEntries(optionsFor("again").map((name) => [name, layout.options[name] ?? ""]));
    order = order ?? { time: layout.options.time ?? "" };
  }

  function apply() {
    const { layout, edited } = state;
    // An empty group stops the server from inferring one.
    const isUngrouped = (layout.group || "group" in layout.options) &&
      !edited.some(({ role }) => role === "group");
    variants.choose({
      columns: edited.map((column) => ({ ...column })),
      options: {
        ...isUngrouped ? { group: "" } : {},
        ...filledIn({ ...options, ...order }),
        ...columnOptions(layout, edited),
      },
    });
  }

  /** @param {TableColumn} column */
  function roleChanged(column) {
    const rival = state.edited.find((other) => other !== column && other.role === column.role);
    if (rival && SINGLE_ROLES.includes(column.role ?? "")) {
      rival.role = isUsable(rival) ? "feature" : "ignored";
    }
    if (column.role === "feature" && !isUsable(column)) {
      column.type = column.usable_as ?? "category";
    }
    apply();
  }

  /** @type {Cell} */
  function menu(column, key) {
    const stored = state.layout.columns[state.edited.indexOf(column)];
    const typeChanged = () => {
      if (stored.left_out) column.role = column.type === stored.type ? stored.role : "feature";
      apply();
    };
    const [all, changed] = key === "type"
      ? [[stored.type, ...TYPE_OPTIONS.keys()], typeChanged]
      : [["feature", ...SINGLE_ROLES, "ignored"], () => roleChanged(column)];
    return select(column, key, namedChoices([...new Set(all)]),
      { "aria-label": `${named(key)} of ${column.name}`, changed });
  }

  /** @param {boolean} required */
  function labelField(required) {
    const label = state.edited.find(({ role }) => role === "label");
    const chosen = { label: label?.name ?? "" };
    const changed = () => {
      if (label) label.role = "feature";
      const column = state.edited.find(({ name }) => name === chosen.label);
      if (column) roleChanged(Object.assign(column, { role: "label" }));
      else apply();
    };
    const names = state.edited.map(({ name }) => name);
    return field("Label column",
      select(chosen, "label", [["", "None"], ...names], { required, changed }),
      !label && "What should a model predict?");
  }

  function orderField() {
    const names = state.edited.filter(({ type }) => type === "date" || type === "number");
    return (names.length > 0 || order.time) && field("Order rows by",
      select(order, "time", [["", "Nothing"], ...names.map(({ name }) => name)],
        { changed: apply }),
      "To be scored on later rows than it learnt from.");
  }

  /** @type {(dataset: Dataset, needsLabel: boolean) => Record<string, any>} */
  return (dataset, needsLabel) => {
    follow(dataset);
    const { isReading, refusal } = variants.status();
    return {
      label: labelField(needsLabel),
      columns: h("div.stack",
        h("div.heading", h("h3", "Columns"),
          h("span.hint", { role: "status" }, isReading && "Reading the table again…")),
        list(state.edited, menu),
        orderField(),
        readingOptions(options, "again", apply)),
      obstacle: refusal && !isReading &&
        h("div.stack", fileRefusal(refusal, options, "again", apply)),
    };
  };
}
