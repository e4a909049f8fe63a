// Makes a new dataset of this one's rows and a file's.

import { filledIn, go } from "../lib/address.js";
import { Problem, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { redraw } from "../lib/live.js";
import { button } from "../parts/controls.js";
import { dropZone, fileRefusal, readingOptions } from "../parts/files.js";
import { card, hint, progressBar } from "../parts/layout.js";

/** @typedef {{file: File, share: number, refusal?: Problem}} Attempt */

export function appendCard() {
  /** @type {Values} */
  const options = {};
  /** @type {Attempt | null} */
  let attempt = null;
  // A drop zone takes whatever is dropped on the page, so it is there only once it is asked for.
  let isOpen = false;

  /**
   * @param {Dataset} dataset
   * @param {File} file
   */
  async function send({ id, name }, file) {
    const [current, startedAt] = [{ file, share: 0 }, location.hash];
    const progress = (/** @type {number} */ share) => {
      current.share = share;
      redraw();
    };
    attempt = current;
    progress(0);
    try {
      const made = await upload("datasets", file, { append_to: id, name, ...filledIn(options) },
        { progress, signal: new AbortController().signal });
      attempt = null;
      if (location.hash === startedAt) go("datasets", made.id);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      attempt = { ...current, refusal: problem };
    }
    redraw();
  }

  /**
   * @param {Dataset} dataset
   * @param {Attempt} current
   */
  const status = (dataset, { file, share, refusal }) => refusal
    ? [fileRefusal(refusal, options, "upload", () => send(dataset, file)),
      readingOptions(options, "upload")]
    : progressBar(`Upload of ${file.name}`, share < 1 ? share : null);

  /** @param {Dataset} dataset */
  return (dataset) => card("More rows",
    hint("Makes a new dataset of these rows and then a file's. This one stays as it is."),
    isOpen
      ? h("div.stack",
        dropZone("Drop a file of new rows here, or choose one", "With the same columns",
          ([file]) => file && send(dataset, file)),
        attempt && status(dataset, attempt))
      : h("div.actions", button("Add rows", () => (isOpen = true))));
}
