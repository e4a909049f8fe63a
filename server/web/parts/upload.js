// Uploading a dataset, and choosing how a stored table is read.

import { address, filledIn, go } from "../lib/address.js";
import { get, post, remove, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, percent, stem } from "../lib/format.js";
import { redraw } from "../lib/live.js";
import { READING_OPTIONS } from "../lib/reading.js";
import { button, dropZone, field, folded, input, select } from "./controls.js";
import { failure, progressBar } from "./layout.js";

/** The id of the table that this tab uploaded last, if its label is still to be chosen. */
let draft = "";

/**
 * Reads a table again as a new dataset, and opens that. An unused draft is deleted.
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
 * @param {"upload" | "again" | "score"} use
 * @param {...Child} below
 */
export function readingOptions(options, use, ...below) {
  /** @type {Record<string, Choice[]>} A graph can be uploaded, but not scored. */
  const more = use === "upload" ? { format: ["edges"] } : {};
  const fields = Object.entries(READING_OPTIONS)
    .filter(([, { uses }]) => uses.includes(use))
    .map(([name, { label, choices, example }]) => field(label, choices
      ? select(options, name, [...choices, ...more[name] ?? []])
      : input(options, name, { placeholder: example })));
  return folded("Reading options", h("div.stack", h("div.fields", fields), below));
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
    dropZone("Drop a file here, or choose one", "CSV, LIBSVM, JSON or NumPy, plain or compressed",
      send),
    readingOptions(options, "upload"),
    attempt && status(attempt));
}
