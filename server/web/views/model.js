import { address } from "../lib/address.js";
import { download, find, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, duration, named, number, titleOf } from "../lib/format.js";
import { once } from "../lib/live.js";
import { button, deleteButton } from "../parts/controls.js";
import {
  card, columns, deviceName, facts, heading, hint, link, stats, when,
} from "../parts/layout.js";
import { boundaryCard, loadBoundary } from "./boundary.js";
import { PANELS } from "./panels.js";
import { fileScorer, rowPredictor } from "./predict.js";
import { caveats, reportCards, scoreStats, trainingReport } from "./report.js";

const SAMPLE_ROWS = 500;
/** The server checks a whole file before it gives any row of it. */
const MOST_BYTES_TO_SAMPLE = 2 ** 26;

/**
 * @typedef {ModelPage & {boundary: import("./boundary.js").Boundary | null}} Known
 * @typedef {Known & {loaded: Map<Panel, unknown>}} Data
 */

/** @param {Model} model */
const isSupervised = ({ type }) => /sv[cr]$/.test(type);

/** @param {Model} model */
export const purpose = (model) =>
  named(model.type) + (isSupervised(model) && model.table ? ` of ${model.table.label}` : "");

/**
 * @param {Model} model
 * @returns {[string, Child][]}
 */
export function modelFacts(model) {
  return [
    ["Type", named(model.type)],
    ["Kernel", model.type !== "kmeans" && model.kernel],
    ["Gamma", model.gamma && number(model.gamma)],
    ["Degree", model.degree],
    ["Scaling", model.scale],
    ["Features", count(model.features)],
    ["Support vectors", model.type !== "kmeans" && count(model.support_vectors)],
    ["Clusters", model.type === "kmeans" && count(model.support_vectors)],
    ["Size", bytes(model.bytes)],
    ["Trained in", model.timing && duration(model.timing.train_s)],
    ["Device", deviceName(model.device)],
  ];
}

/** @type {(model: Model, dataset: Dataset | null) => Shape} */
function top(model, dataset) {
  /** @type {(text: string, format: string, ending: string) => Child} */
  const save = (text, format, ending) => button(text, () =>
    download(`${titleOf(model)}.${ending}`, `models/${model.id}/export`, { format }));
  return heading(titleOf(model), [
    h("span", purpose(model), dataset && [" on ", link("datasets", dataset.id, titleOf(dataset))]),
    model.job ? link("jobs", model.job, "Its job") : h("span", "Imported"),
    when(model.created_at),
  ], [
    model.type !== "kmeans" && [
      save("Download ONNX", "onnx", "onnx"),
      !model.table && (model.scale === "none" ? save("Download LIBSVM", "libsvm", "model") : [
        save("Download LIBSVM, scaled", "libsvm-scaled", "model"),
        save("Download its svm-scale range", "svm-scale", "range"),
      ]),
    ],
    h("a.button", { href: address("compare", null, { a: model.id }) }, "Compare"),
    deleteButton("models", model.id, "Delete this model? It cannot be brought back."),
  ]);
}

/** @param {Model} model */
const unscored = (model) => isSupervised(model) && h("p.notice.info",
  "This model has not been tested on unseen rows. Score a labelled file, or train with folds.");

/** @type {(model: Model, job: Job | null) => Child} */
function scores(model, job) {
  const report = model.report ?? trainingReport(job);
  return [
    report && [stats(scoreStats(report)), caveats(report, job)], !model.report && unscored(model),
  ];
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function modelView({ id }) {
  const [tryRow, scoreFile] = [rowPredictor(), fileScorer()];
  const loadAll = once(async () => {
    const model = await get(`models/${id}`);
    const dataset = model.dataset && await find(`datasets/${model.dataset}`);
    const job = model.job && await find(`jobs/${model.job}`);
    const sample = dataset && dataset.bytes <= MOST_BYTES_TO_SAMPLE
      ? (await get(`datasets/${dataset.id}/sample`, { rows: SAMPLE_ROWS })).items
      : [];
    return { model, dataset, job, sample, boundary: await loadBoundary(model, sample) };
  });
  /** @type {Map<Panel, View<unknown>>} */
  const views = new Map();

  /** @type {(panels: Panel[], data: Data) => Child} */
  const drawn = (panels, { loaded }) =>
    panels.map((panel) => views.get(panel)?.draw(loaded.get(panel)));

  return {
    async load() {
      // A model never changes, but asking shows when it has been deleted or the server has gone.
      const known = await get(`models/${id}`).then(loadAll);
      const loaded = await Promise.all(Object.values(PANELS).flat().map(async (panel) => {
        const view = views.get(panel) ?? panel(known);
        views.set(panel, view);
        return /** @type {const} */ ([panel, await view.load()]);
      }));
      return { ...known, loaded: new Map(loaded) };
    },
    draw(data) {
      const { model, dataset, job, sample, boundary } = data;
      return [
        top(model, dataset),
        scores(model, job),
        drawn(PANELS.standing, data),
        columns(boundary && boundaryCard(boundary), model.report && reportCards(model.report)),
        drawn(PANELS.quality, data),
        columns(drawn(PANELS.reasons, data)),
        columns(tryRow(model, sample[0]), scoreFile(model), drawn(PANELS.use, data)),
        card("About the model", facts(modelFacts(model)), hint("Id: ", h("code", model.id))),
      ];
    },
  };
}
