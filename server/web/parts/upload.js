// Uploading a dataset, and choosing how a stored table is read.

import { address, filledIn, go } from "../lib/address.js";
import { get, post, remove, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, percent, stem } from "../lib/format.js";
import { redraw } from "../lib/live.js";
import { button, dropZone, field, folded, input, select } from "./controls.js";
import { failure, progressBar } from "./layout.js";

/** The id of the table that this tab uploaded last, if its label is still to be chosen. */
let draft = "";

/**
 * Reads a table again as a new dataset, and opens that. An unused draft makes way for it.
 * @param {Dataset} dataset
 * @param {Query} options
 */
export async function readAgain({ id, name }, options) {
  const made = await post("datasets", null, { from: id, name, ...options });
  if (id !== draft) return go("datasets", made.id);
  location.replace(address("datasets", made.id));
  draft = made.table.label ? "" : made.id;
  const jobs = await get("jobs", { dataset: id, page_size: 1 });
  if (!jobs.items.length) await remove(`datasets/${id}`);
}

/**
 * @param {Values} options
 * @param {boolean} forUpload Or else for prediction, which takes fewer.
 */
export function readingOptions(options, forUpload) {
  /** @type {(label: string, name: string, choices: Choice[]) => Shape} */
  const detected = (label, name, choices) =>
    field(label, select(options, name, [["", "Detect"], ...choices]));
  return folded("Reading options", h("div.fields",
    detected("Format", "format", ["csv", "libsvm", "json", ...forUpload ? ["edges"] : []]),
    detected("Delimiter", "delimiter", ["comma", "semicolon", "tab", "pipe"]),
    detected("Decimal mark", "decimal", ["point", "comma"]),
    detected("Header", "header", [["true", "The first row"], ["false", "None"]]),
    field("Charset", input(options, "charset", { placeholder: "UTF-8" })),
    field("Missing values", input(options, "missing", { placeholder: "More spellings: ?,-999" })),
    forUpload && [
      field("Not missing", input(options, "not_missing", { placeholder: "Real values: NA" })),
      field("Categories", input(options, "categories", { placeholder: "Columns: zip,grade" })),
      field("Bad rows", select(options, "bad_rows", [["", "Refuse them"], ["drop", "Drop them"]])),
    ]));
}

export function uploader() {
  /** @type {Values} */
  const options = {};
  /** @type {{file: File, share: number, stop: AbortController, refusal?: Failure} | null} */
  let attempt = null;

  /** @param {File} file */
  async function send(file) {
    const current = { file, share: 0, stop: new AbortController() };
    const startedAt = location.hash;
    const progress = (/** @type {number} */ share) => {
      current.share = share;
      redraw();
    };
    attempt = current;
    try {
      const query = { name: stem(file.name), ...filledIn(options) };
      const made = await upload("datasets", file, query, { progress, signal: current.stop.signal });
      attempt = null;
      draft = made?.table && !made.table.label ? made.id : "";
      if (made && location.hash === startedAt) go("datasets", made.id);
    } catch (problem) {
      if (location.hash !== startedAt) throw problem;
      attempt = { ...current, refusal: /** @type {Failure} */ (problem) };
    }
  }

  /** @param {NonNullable<typeof attempt>} current */
  function status({ file, share, stop, refusal }) {
    if (refusal) {
      const again = button("Try again with these options", () => send(file));
      return [failure(refusal), h("div.actions", again)];
    }
    const text = share < 1 ? `${percent(share, 0)} of ${bytes(file.size)}` : "reading";
    return [
      h("div.heading", h("p", `${file.name}: ${text}`), button("Stop", () => stop.abort())),
      progressBar("Upload", share < 1 ? share : null),
    ];
  }

  return () => h("div.stack",
    dropZone("Drop a file here, or choose one", "CSV, LIBSVM or JSON, plain or compressed", send),
    readingOptions(options, true),
    attempt && status(attempt));
}
