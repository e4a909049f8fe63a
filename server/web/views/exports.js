// The files in which a model can leave, and why it cannot in the others.

import { download, get, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { named, titleOf } from "../lib/format.js";
import { once } from "../lib/live.js";
import { inOwnWords } from "../lib/wording.js";
import { button } from "../parts/controls.js";
import { card, failure } from "../parts/layout.js";

/** @typedef {{format: string, extension: string, refusal: Failure | null}} Export */

/** @type {Record<string, string>} */
const TITLES = {
  "onnx": "ONNX",
  "svmpool": "svmpool's own file",
  "liblinear": "LIBLINEAR",
  "libsvm-scaled": "LIBSVM, scaled",
  "svm-scale": "its svm-scale range",
};
/** These two stand in for "libsvm" where the model scales. */
const SCALED = ["libsvm-scaled", "svm-scale"];

/** @param {Export} item */
const title = ({ format }) => TITLES[format] ?? named(format);

/** @type {(model: Model, items: Export[]) => Child} */
function downloads(model, items) {
  /** @param {Export} item */
  const save = ({ format, extension }) =>
    download(titleOf(model) + extension, `models/${model.id}/export`, { format });
  return [
    h("div.actions", items.filter(({ refusal }) => !refusal)
      .map((item) => button(`Download ${title(item)}`, () => save(item)))),
    items.map((item) => item.refusal && !SCALED.includes(item.format) &&
      h("p.hint", h("strong", `Not as ${title(item)}. `), inOwnWords(item.refusal.detail))),
  ];
}

/** @type {Panel} */
export function exportsPanel({ model }) {
  const list = once(() => get(`models/${model.id}/exports`));
  return {
    // The server may have no memory to open the model, and the rest of the page needs none.
    load: () => list().catch((problem) => (problem.status ? problem : Promise.reject(problem))),
    draw: (answer) => card("Take it elsewhere",
      answer instanceof Problem ? failure(answer) : downloads(model, answer.items)),
  };
}
