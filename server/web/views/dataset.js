import { address } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, counted, percent, titleOf } from "../lib/format.js";
import { canWrite, isMine } from "../lib/session.js";
import { bars } from "../parts/charts.js";
import { button, deleteButton } from "../parts/controls.js";
import { activity, isActive, jobsTable, submitAndOpen } from "../parts/jobs.js";
import {
  card, columns, failure, heading, hint, link, ownerOf, warnings, when,
} from "../parts/layout.js";
import { appendCard } from "./append.js";
import { columnsTable } from "./columns.js";
import { profileResult } from "./profile.js";
import { trainingForm } from "./train.js";
import { variantChooser } from "./variants.js";

const RECENT_JOBS = 5;
const MOST_CLASSES = 10;

/**
 * @typedef {object} Jobs
 * @property {Page<Job>} jobs
 * @property {Job} [profiling] The latest profile job.
 * @property {Job} [profile] The latest that succeeded.
 * @typedef {import("./variants.js").Family & Jobs} Data
 */

/** @param {Data} data */
function top({ dataset, jobs }) {
  const size = dataset.format === "edges"
    ? [counted(dataset.rows, "edge")]
    : [counted(dataset.rows, "row"), counted(dataset.features, "feature")];
  const details = [...size, `${bytes(dataset.bytes)} of ${dataset.format}`];
  return heading(titleOf(dataset), [
    details.map((text) => h("span", text)),
    ownerOf(dataset),
    when(dataset.created_at),
    h("code", dataset.id),
  ], deleteButton("datasets", dataset.id, "Delete this dataset? Its models stay.",
    jobs.items.some(isActive) && "It can be deleted once its jobs have ended."));
}

/** @param {Dataset} dataset */
function classesCard({ classes, rows: all, table }) {
  const commonest = [...classes ?? []].sort((a, b) => b.rows - a.rows);
  return commonest.length > 0 && card(table ? `Classes of ${table.label}` : "Classes",
    bars(commonest.slice(0, MOST_CLASSES).map(({ label, rows }) =>
      ({ name: label, value: rows, text: `${count(rows)} (${percent(rows / all)})` }))),
    commonest.length > MOST_CLASSES && hint(`The commonest of ${count(commonest.length)}.`));
}

/** @param {Data} data */
function variantsCard({ dataset, original, variants }) {
  const others = [original, ...variants].filter(({ id }) => id !== dataset.id);
  return others.length > 0 && card("The same table, with other columns",
    others.map((other) => h("p", link("datasets", other.id, titleOf(other)),
      h("small", counted(other.features, "feature"), other === original && ", as uploaded"))));
}

/** @param {Dataset} dataset */
function graphCard({ id, name }) {
  const measure = () => submitAndOpen({ dataset: id, name, type: "graph" });
  return card("Graph",
    hint("Finds paths, clustering and centralities, with a CSV of each vertex's values."),
    h("div.actions", button("Measure the graph", measure, { kind: "primary" })));
}

/** @param {Data} data Until there is a profile to show. */
function profileOffer({ dataset: { id, name }, profiling }) {
  const start = () => post("jobs", { dataset: id, name, type: "profile" }, { wait: 1 });
  return card("Profile",
    hint("Histograms, correlations, and a check for a column that gives the label away."),
    profiling?.error && failure(profiling.error),
    profiling && isActive(profiling)
      ? h("div", activity(profiling))
      : canWrite() && h("div.actions", button("Profile the data", start)));
}

/** @param {Data} data */
function jobsCard({ dataset, jobs }) {
  const href = address("jobs", null, { dataset: dataset.id });
  return jobs.items.length > 0 && card("Jobs",
    jobsTable(jobs.items, true), jobs.next_page_token && h("p", h("a", { href }, "All its jobs")));
}

/** @type {(dataset: Dataset) => Promise<Jobs>} */
async function loadJobs({ id }) {
  const profiles = { dataset: id, type: "profile", page_size: 1 };
  const [jobs, { items: [profiling] }] = await Promise.all(
    [get("jobs", { dataset: id, page_size: RECENT_JOBS }), get("jobs", profiles)]);
  const profile = !profiling || profiling.result
    ? profiling
    : (await get("jobs", { ...profiles, state: "succeeded" })).items[0];
  return { jobs, profiling, profile };
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function datasetView({ id }) {
  const variants = variantChooser(id);
  const train = trainingForm(variants);
  const offerAppending = appendCard();
  const [listColumns, showProfile] = [columnsTable(), profileResult()];

  /** @param {Data} data */
  function aboutRows(data) {
    const { dataset, profile } = data;
    const known = new Set(dataset.warnings.map((note) => note.message));
    return [
      canWrite()
        ? train.draw(dataset)
        : dataset.table && card("Columns", listColumns(dataset.table.columns)),
      // These come and go with each edit, and above the form they would move it.
      warnings(dataset.warnings),
      columns(
        train.hasClasses(dataset) && classesCard(dataset),
        !profile && profileOffer(data),
        canWrite() && isMine(dataset) && offerAppending(dataset),
        variantsCard(data)),
      profile && [
        warnings(profile.warnings.filter((note) => !known.has(note.message))),
        showProfile(profile.result),
      ],
    ];
  }

  return {
    async load() {
      const family = await variants.load();
      const [jobs] = await Promise.all(
        [loadJobs(family.dataset), canWrite() && train.load(family.dataset)]);
      return { ...family, ...jobs };
    },
    isBusy: ({ jobs }) => jobs.items.some(isActive),
    draw: (data) => [
      top(data),
      data.dataset.format === "edges"
        ? [warnings(data.dataset.warnings), canWrite() && graphCard(data.dataset)]
        : aboutRows(data),
      jobsCard(data),
    ],
  };
}
