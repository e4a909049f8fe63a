// Uploading datasets. An upload goes on, and stays in sight, whichever view is open.

import { address, filledIn, go } from "../lib/address.js";
import { Problem, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, percent, stem } from "../lib/format.js";
import { redraw, refresh } from "../lib/live.js";
import { token } from "../lib/session.js";
import { button } from "./controls.js";
import { canReadAgain, dropZone, fileRefusal, readingOptions } from "./files.js";
import { link, progressBar } from "./layout.js";

/**
 * @typedef {object} Upload
 * @property {File} file
 * @property {Values} options Its own, so that they never reach another file.
 * @property {string | null} token Of the user who began it.
 * @property {number} share
 * @property {AbortController} stop
 * @property {Problem} [refusal]
 * @property {string} [tried] The options that it was last sent with.
 * @property {Dataset} [made]
 */

/** @type {Upload[]} Each stays until its dataset is opened, or it is dismissed. */
let uploads = [];
/** @type {Set<string>} The datasets that this tab has uploaded and not yet opened. */
const unopened = new Set();

const mine = () => uploads.filter((each) => each.token === token());

/** @param {(each: Upload) => boolean} test */
function forget(test) {
  uploads.filter(test).forEach(({ stop }) => stop.abort());
  uploads = uploads.filter((each) => !test(each));
}

/**
 * Call it on opening a dataset's page. Returns whether that is the first time since its upload.
 * @param {string} id
 */
export function openUpload(id) {
  forget(({ made }) => made?.id === id);
  return unopened.delete(id);
}

/** @param {Upload} current */
async function send(current) {
  const { file, options, stop: { signal } } = current;
  const startedAt = location.hash;
  const progress = (/** @type {number} */ share) => {
    current.share = share;
    redraw();
  };
  Object.assign(current, { refusal: undefined, tried: JSON.stringify(filledIn(options)) });
  progress(0);
  try {
    const query = { name: stem(file.name), ...filledIn(options) };
    current.made = await upload("datasets", file, query, { progress, signal });
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    current.refusal = problem;
  }
  redraw();
  if (!current.made) return;
  unopened.add(current.made.id);
  const isAlone = mine().length === 1 && mine()[0] === current;
  if (isAlone && location.hash === startedAt) go("datasets", current.made.id);
  else refresh();
}

/** @param {Upload} current */
function statusLine(current) {
  const { file, share, refusal, made } = current;
  const sending = share < 1 ? `${percent(share, 0)} of ${bytes(file.size)}` : "reading";
  const state = made ? link("datasets", made.id, "open the dataset") : refusal && "not stored";
  return [
    h("div.heading", h("p", h("strong", file.name), ": ", state ?? sending),
      button(state ? "Dismiss" : "Stop", () => forget((each) => each === current),
        { about: file.name })),
    !state && progressBar(`Upload of ${file.name}`, share < 1 ? share : null),
  ];
}

/** @param {Upload} current */
function remedy(current) {
  const { refusal, options, tried } = current;
  const again = () => void send(current);
  return refusal && [
    fileRefusal(refusal, options, "upload", again),
    canReadAgain(refusal) && readingOptions(options, "upload"),
    canReadAgain(refusal) && tried !== JSON.stringify(filledIn(options)) &&
      h("div.actions", button("Try again with these options", again, { kind: "primary" })),
  ];
}

/** For the views that have no uploader. */
export const uploadTray = () => mine().length > 0 &&
  h("div.card.tray", mine().map((each) => [
    statusLine(each), each.refusal && h("a", { href: address("datasets") }, "See why"),
  ]));

export function uploader() {
  /** @type {Values} For the next files. */
  let options = {};

  /** @param {File[]} files */
  function take(files) {
    forget(({ made, refusal, file }) =>
      Boolean(made || (refusal && files.some(({ name }) => name === file.name))));
    const added = files.map((file) =>
      ({ file, options: { ...options }, token: token(), share: 0, stop: new AbortController() }));
    options = {};
    uploads.push(...added);
    added.forEach(send);
  }

  return () => h("div.stack.uploader",
    dropZone("Drop files here, or choose them", "CSV, LIBSVM, JSON or NumPy, plain or compressed",
      take),
    mine().map((each) => h("div.stack", statusLine(each), remedy(each))),
    (!mine().some(({ refusal }) => refusal) || Object.keys(filledIn(options)).length > 0) &&
      readingOptions(options, "upload"));
}
