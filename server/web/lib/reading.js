// The options for reading a file, and the server's advice about them in the dashboard's words.

import { named } from "./format.js";

/** @type {Choice} */
const DETECT = ["", "Detect"];

/**
 * `uses` says which requests take it: an upload, reading a stored table again, or scoring a file.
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
  numbers: { label: "Numbers", uses: "upload again", example: "Columns: year,floor" },
  categories: { label: "Categories", uses: "upload again", example: "Columns: zip,grade" },
  ignore: { label: "Ignore", uses: "upload again", example: "Columns: notes" },
  keep_case: {
    label: "Case", uses: "upload again", choices: [["", "Does not matter"], ["true", "Matters"]],
  },
  bad_rows: {
    label: "Bad rows", uses: "upload again", choices: [["", "Refuse them"], ["drop", "Drop them"]],
  },
};

/** Users' text, which is in quotes, or else a parameter and its value. */
const PARAMETER = /"[^"]*"|\b(?<![?&])([a-z_]+)=([\w-]*)/g;
const JOB_PARAMETER = /"(class_weight|metric|positive|probability|scale|type)": "?(\w+)"?/g;
const CURL_SENTENCE = /(?<=^|\. )[^."]*\bcurl\b[^.]*(\. ?|$)/g;

/**
 * Rewords advice about query parameters, JSON and curl in terms of the dashboard's fields.
 * @param {string} text
 */
export function inOwnWords(text) {
  const own = text.replace(CURL_SENTENCE, "").trim().replace(PARAMETER, (whole, name, value) => {
    if (!Object.keys(READING_OPTIONS).includes(name)) return whole;
    const { label, choices = [] } = READING_OPTIONS[name];
    const choice = choices.find((pair) => typeof pair !== "string" && pair[0] === value);
    return value ? `“${label}: ${choice?.[1] ?? value}”` : `“${label}”`;
  });
  const names = own.split("“").length > text.split("“").length;
  return (names ? `${own.replace(/\.$/, "")} (under “Reading options”)` : own)
    .replace(JOB_PARAMETER, (_, name, value) => `“${named(name)}: ${named(value)}”`);
}

/** @param {TableColumn[]} columns In quotes, a name may hold anything. */
export const columnList = (columns) =>
  columns.map(({ name }) => `"${name.replaceAll('"', '""')}"`).join(",");

/** @type {(list: string, column: TableColumn) => boolean} */
export const listHolds = (list, column) =>
  [column.name, columnList([column])].some((item) => `,${list},`.includes(`,${item},`));
