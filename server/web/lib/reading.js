// The options for reading a file.

/** @type {Choice} */
const DETECT = ["", "Detect"];

/**
 * `uses` says where it is offered: for an upload, to read a stored table again, to score a file,
 * or in a field of its own.
 * @type {Record<string, {label: string, uses: string, choices?: Choice[], example?: string}>}
 */
export const READING_OPTIONS = {
  format: {
    label: "Format", uses: "upload score", choices: [DETECT, "csv", "libsvm", "json", "npy", "npz"],
  },
  delimiter: {
    label: "Delimiter",
    uses: "upload score",
    choices: [DETECT, "comma", "semicolon", "tab", "pipe"],
  },
  decimal: {
    label: "Decimal mark", uses: "upload again score", choices: [DETECT, "point", "comma"],
  },
  date_order: {
    label: "Order of dates",
    uses: "upload again score",
    choices: [DETECT, ["dmy", "Day, month, year"], ["mdy", "Month, day, year"],
      ["ymd", "Year, month, day"]],
  },
  header: {
    label: "Header",
    uses: "upload again score",
    choices: [DETECT, ["true", "The first row"], ["false", "None"]],
  },
  skip_lines: { label: "Lines to skip", uses: "upload again score", example: "Detect" },
  total: {
    label: "Total",
    uses: "upload again score",
    choices: [DETECT, ["true", "The last row"], ["false", "None"]],
  },
  charset: { label: "Charset", uses: "upload score", example: "UTF-8" },
  missing: {
    label: "Missing values", uses: "upload again score", example: "More spellings: ?,-999",
  },
  not_missing: { label: "Not missing", uses: "upload again", example: "Real values: NA" },
  numbers: { label: "Numbers", uses: "upload", example: "Columns: year,floor" },
  categories: { label: "Categories", uses: "upload", example: "Columns: zip,grade" },
  dates: { label: "Dates", uses: "upload", example: "Columns: born" },
  text: { label: "Text", uses: "upload", example: "Columns: message" },
  ignore: { label: "Ignore", uses: "upload", example: "Columns: notes" },
  keep_case: {
    label: "Case", uses: "upload again", choices: [["", "Does not matter"], ["true", "Matters"]],
  },
  bad_rows: {
    label: "Bad rows",
    uses: "upload again score",
    choices: [["", "Refuse them"], ["drop", "Drop them"]],
  },
  time: { label: "Order rows by", uses: "own" },
  id: { label: "Id column", uses: "score", example: "As in training" },
};

/** @param {string} use */
export const optionsFor = (use) =>
  Object.keys(READING_OPTIONS).filter((name) => READING_OPTIONS[name].uses.includes(use));

/** @type {(name: string, value: string) => string} As its field shows it: "Bad rows: Drop them". */
export function optionText(name, value) {
  const { label, choices = [] } = READING_OPTIONS[name];
  const choice = choices.find((pair) => typeof pair !== "string" && pair[0] === value);
  return value ? `${label}: ${choice?.[1] ?? value}` : label;
}

/** The option that names the columns of each type. */
export const TYPE_OPTIONS = new Map([
  ["number", "numbers"], ["category", "categories"], ["date", "dates"], ["text", "text"],
]);

/** @param {TableColumn[]} columns In quotes, a name may hold anything. */
export const columnList = (columns) =>
  columns.map(({ name }) => `"${name.replaceAll('"', '""')}"`).join(",");

/** @type {(list: string, column: TableColumn) => boolean} */
export const listHolds = (list, column) =>
  [column.name, columnList([column])].some((item) => `,${list},`.includes(`,${item},`));
