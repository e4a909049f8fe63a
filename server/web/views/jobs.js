import { address } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { named, titleOf } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { addressMenu, namedChoices } from "../parts/controls.js";
import { jobsTable } from "../parts/jobs.js";
import { empty, heading } from "../parts/layout.js";
import { pageQuery, pager } from "../parts/table.js";
import { firstScreen } from "./start.js";

const STATES = ["running", "queued", "succeeded", "failed", "cancelled"];
const TYPES = [
  "c_svc", "nu_svc", "epsilon_svr", "nu_svr", "one_class", "kmeans", "profile", "graph", "predict",
];

/** The newest datasets' names, asked for again only when a job names one not seen before. */
function datasetNames() {
  const seen = new Set();
  /** @type {Map<string, string>} */
  let names = new Map();
  /** @param {Job[]} jobs */
  return async (jobs) => {
    if (seen.size && jobs.every((job) => seen.has(job.spec.dataset))) return names;
    /** @type {Page<Dataset>} */
    const { items } = await get("datasets");
    names = new Map(items.map((dataset) => [dataset.id, titleOf(dataset)]));
    for (const id of [...names.keys(), ...jobs.map((job) => job.spec.dataset)]) seen.add(id);
    return names;
  };
}

/**
 * @param {Place} place
 * @param {Map<string, string>} names
 */
function filters(place, names) {
  const { query } = place;
  const tabs = [undefined, ...STATES].map((state) => h("a", {
    href: address("jobs", null, { ...query, page: null, state }),
    "aria-current": state === query.state && "true",
  }, named(state ?? "all")));
  const datasets = new Map(query.dataset ? [[query.dataset, query.dataset], ...names] : names);
  return h("div.actions.filters",
    h("nav.tabs", { "aria-label": "State" }, tabs),
    addressMenu(place, "type", "Type", [["", "Any type"], ...namedChoices(TYPES)]),
    addressMenu(place, "dataset", "Dataset", [["", "Any dataset"], ...datasets]));
}

/**
 * @param {Place} place
 * @returns {View<{page: Page<Job>, names: Map<string, string>, workers?: PoolWorker[]}>}
 */
export function jobsView(place) {
  const { state, type, dataset } = place.query;
  const namesFor = datasetNames();
  const welcome = firstScreen();
  return {
    async load() {
      const page = await get("jobs", { state, type, dataset, ...pageQuery(place) });
      const isNew = !page.items.length && !Object.keys(place.query).length;
      const workers = isNew ? (await get("workers", { page_size: 1 })).items : undefined;
      return { page, names: await namesFor(page.items), workers };
    },
    isBusy: ({ workers }) => !workers,
    draw: ({ page, names, workers }) => workers ? welcome(workers) : [
      heading("Jobs", null,
        canWrite() && h("a.button.primary", { href: address("datasets") }, "New job")),
      filters(place, names),
      page.items.length
        ? h("div.card.flush", jobsTable(page.items, names))
        : empty("No job matches", "Those that come to match will appear here."),
      pager(place, page),
    ],
  };
}
