import { address, filtered } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { named } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { addressMenu, namedChoices } from "../parts/controls.js";
import { isActive, jobsTable } from "../parts/jobs.js";
import { heading } from "../parts/layout.js";
import { finder, itemChoices, listQuery, paged, searchField } from "../parts/list.js";
import { firstScreen } from "./start.js";

const STATES = ["running", "queued", "succeeded", "failed", "cancelled"];
const TYPES = [
  "c_svc", "nu_svc", "epsilon_svr", "nu_svr", "one_class", "kmeans", "profile", "graph", "predict",
];

/** @typedef {{page: Page<Job>, datasets: Found<Dataset>, workers?: PoolWorker[]}} Data */

/** @param {Place} place */
const stateTabs = (place) => h("nav.tabs", { "aria-label": "State" },
  [undefined, ...STATES].map((state) => h("a", {
    href: filtered(place, { state }),
    "aria-current": state === place.query.state && "true",
  }, named(state ?? "all"))));

/** @type {(place: Place, data: Data) => Shape} */
function datasetMenu(place, { page, datasets }) {
  const { dataset } = place.query;
  const choices = itemChoices(datasets.items);
  if (dataset && !datasets.items.some(({ id }) => id === dataset)) {
    choices.unshift([dataset, page.items[0]?.dataset_name ?? dataset]);
  }
  return addressMenu(place, "dataset", "Dataset", [["", "Any dataset"], ...choices]);
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function jobsView(place) {
  const { state, type, dataset, q } = place.query;
  const [welcome, datasetFinder] = [firstScreen(), finder("datasets")];
  return {
    async load() {
      const [page, datasets] = await Promise.all(
        [get("jobs", { state, type, dataset, ...listQuery(place) }), datasetFinder.load()]);
      const isNew = !page.items.length && !Object.keys(place.query).length;
      const workers = isNew ? (await get("workers", { page_size: 1 })).items : undefined;
      return { page, datasets, workers };
    },
    // A search by name may read every job.
    isBusy: ({ page, workers }) => !workers && (!q || page.items.some(isActive)),
    draw: (data) => data.workers ? welcome(data.workers) : [
      heading("Jobs", null,
        canWrite() && h("a.button.primary", { href: address("datasets") }, "New job")),
      stateTabs(place),
      h("div.actions.filters",
        searchField(place),
        addressMenu(place, "type", "Type", [["", "Any type"], ...namedChoices(TYPES)]),
        datasetFinder.draw(data.datasets, datasetMenu(place, data))),
      paged(place, data.page, jobsTable),
    ],
  };
}
