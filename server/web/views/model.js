import { address } from "../lib/address.js";
import { get, isPassing } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, duration, named, titleOf } from "../lib/format.js";
import { once } from "../lib/live.js";
import { deleteButton } from "../parts/controls.js";
import {
  card, chapter, columns, deviceName, facts, heading, hint, link, ownerOf, stats, when,
} from "../parts/layout.js";
import { PANELS } from "./panels.js";
import { caveats, reportCards, scoreStats, trainingReport } from "./report.js";
import { settingText } from "./settings.js";

const SAMPLE_ROWS = 500;
/** The server checks a whole file before it gives any row of it. */
const MOST_BYTES_TO_SAMPLE = 2 ** 26;
const SETTINGS = [
  "type", "solver", "kernel", "c", "nu", "epsilon", "gamma", "degree", "coef0", "class_weight",
  "scale", "target", "threshold",
];

/** @param {Model} model */
const isSupervised = ({ type }) => /sv[cr]$/.test(type);

/** @param {Model} model */
export const purpose = (model) =>
  named(model.type) + (isSupervised(model) && model.table ? ` of ${model.table.label}` : "");

/**
 * @param {Model} model
 * @returns {Promise<Omit<ModelPage, "sample">>}
 */
export async function withSources(model) {
  /** @type {(section: string, id: string | null) => Promise<any> | null} */
  const stored = (section, id) =>
    (id && !model.deleted.includes(id) ? get(`${section}/${id}`) : null);
  const [dataset, job] =
    await Promise.all([stored("datasets", model.dataset), stored("jobs", model.job)]);
  return { model, dataset, job };
}

/**
 * @param {Pick<ModelPage, "model" | "job">} page
 * @returns {[string, Child][]}
 */
export function modelFacts({ model, job }) {
  const isClustering = model.type === "kmeans";
  /** @type {Values} */
  const settings = { ...job?.spec, ...job?.result.search?.best, ...model };
  if (isClustering) Object.assign(settings, { kernel: null, gamma: null });
  /** @type {[string, Child][]} */
  const trained = SETTINGS.map((name) =>
    [named(name), (settings[name] ?? null) !== null && settingText(name, settings[name])]);
  return [
    ...trained,
    ["Row weights", model.table?.columns.find(({ role }) => role === "weight")?.name],
    ["Features", count(model.features)],
    [isClustering ? "Clusters" : "Support vectors",
      model.weights ? "Weights only" : count(model.support_vectors)],
    ["Size", bytes(model.bytes)],
    ["Trained in", model.timing && duration(model.timing.train_s)],
    ["Device", deviceName(model.device)],
  ];
}

/** @param {ModelPage} page */
function top({ model, dataset, job }) {
  const source = dataset ? link("datasets", dataset.id, titleOf(dataset)) : "a deleted dataset";
  const aliases = model.aliases ?? [];
  return heading(titleOf(model), [
    h("span", purpose(model), model.dataset && [" on ", source]),
    job ? link("jobs", job.id, "Its job") : h("span", model.job ? "Job deleted" : "Imported"),
    ownerOf(model),
    when(model.created_at),
  ], [
    h("a.button", { href: address("compare", null, { a: model.id }) }, "Compare"),
    deleteButton("models", model.id, "Delete this model? It cannot be brought back.",
      aliases.length > 0 && "It cannot be deleted while it is live."),
  ]);
}

/** @param {ModelPage} page */
function scores({ model, dataset, job }) {
  const report = model.report ?? trainingReport(job);
  return [
    report && [stats(scoreStats(report, job, dataset ?? model)), caveats(report, job)],
    !model.report && isSupervised(model) && h("p.notice.info",
      "This model has not been tested on unseen rows. Score labelled rows below, or train it ",
      "with “Folds”."),
  ];
}

/** @param {ModelPage} page */
const aboutCard = (page) => card("About the model",
  facts(modelFacts(page)),
  page.model.job && !page.job && hint("Its other settings were deleted with its job."),
  hint("Id: ", h("code", page.model.id)));

/** @type {(dataset: Dataset | null) => Promise<SampleRow[]>} */
async function sampleOf(dataset) {
  if (!dataset || dataset.bytes > MOST_BYTES_TO_SAMPLE) return [];
  // A model outlives damage to its dataset.
  return get(`datasets/${dataset.id}/sample`, { rows: SAMPLE_ROWS }).then(({ items }) => items,
    (problem) => (isPassing(problem) ? Promise.reject(problem) : []));
}

/** @type {(model: Model) => () => Promise<{page: ModelPage, views: Map<Panel, View<unknown>>}>} */
const opening = (model) => once(async () => {
  const sources = await withSources(model);
  const page = { ...sources, sample: await sampleOf(sources.dataset) };
  return { page, views: new Map(Object.values(PANELS).flat().map((each) => [each, each(page)])) };
});

/**
 * @param {Place} place
 * @returns {View<ModelPage & {drawn: (panels: Panel[]) => Child}>}
 */
export function modelView({ id }) {
  /** @type {{state: string, open: ReturnType<typeof opening>} | undefined} */
  let known;
  return {
    async load() {
      /** @type {Model} */
      const model = await get(`models/${id}`);
      // A name may come to mean another model, and a job or dataset may be deleted.
      const state = [model.id, ...model.deleted].join();
      if (known?.state !== state) known = { state, open: opening(model) };
      const { page, views } = await known.open();
      const loaded = new Map(await Promise.all([...views].map(async ([panel, view]) =>
        /** @type {const} */ ([panel, await view.load()]))));
      /** @param {Panel[]} panels */
      const drawn = (panels) => panels.map((panel) => views.get(panel)?.draw(loaded.get(panel)));
      return { ...page, model, drawn };
    },
    draw: ({ drawn, ...page }) => [
      top(page),
      drawn(PANELS.standing),
      chapter("How good is it?",
        scores(page),
        page.model.report && columns(reportCards(page.model.report)),
        drawn(PANELS.quality)),
      chapter("What does it go by?", columns(drawn(PANELS.reasons))),
      chapter("How do I use it?", columns(drawn(PANELS.use))),
      aboutCard(page),
    ],
  };
}
