import { address } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, counted, percent, titleOf } from "../lib/format.js";
import { once } from "../lib/live.js";
import { canWrite } from "../lib/session.js";
import { bars } from "../parts/charts.js";
import { button, deleteButton } from "../parts/controls.js";
import { activity, isActive, jobsTable, submitAndOpen } from "../parts/jobs.js";
import { card, columns, failure, heading, hint, warnings, when } from "../parts/layout.js";
import { columnsEditor, labelChooser } from "./columns.js";
import { profileResult } from "./profile.js";
import { dryRun, trainingForm } from "./train.js";

const RECENT_JOBS = 5;
const MOST_CLASSES = 10;

/**
 * @typedef {object} Data
 * @property {Dataset} dataset
 * @property {Dataset[]} others
 * @property {import("./train.js").Preview} defaults The job that the defaults would make.
 * @property {Record<string, Parameter>} parameters
 * @property {Page<Job>} jobs
 * @property {Job} [profile] The latest.
 */

/** @param {Dataset} dataset */
function top(dataset) {
  const size = dataset.format === "edges"
    ? [counted(dataset.rows, "edge")]
    : [counted(dataset.rows, "row"), counted(dataset.features, "feature")];
  const details = [...size, `${bytes(dataset.bytes)} of ${dataset.format}`];
  return heading(titleOf(dataset),
    [details.map((text) => h("span", text)), when(dataset.created_at), h("code", dataset.id)],
    deleteButton("datasets", dataset.id, "Delete this dataset? Its models stay."));
}

/** @param {Data} data */
const hasClasses = ({ dataset, defaults }) =>
  dataset.labels === "text" || dataset.classes?.length === 2 || defaults.spec?.type === "c_svc";

/** @param {Dataset} dataset */
function classesCard({ classes, rows: all, table }) {
  const commonest = [...classes ?? []].sort((a, b) => b.rows - a.rows);
  return card(table ? `Classes of ${table.label}` : "Classes",
    bars(commonest.slice(0, MOST_CLASSES).map(({ label, rows }) =>
      ({ name: label, value: rows, text: `${count(rows)} (${percent(rows / all)})` }))),
    commonest.length > MOST_CLASSES && hint(`The commonest of ${count(commonest.length)}.`));
}

/** @param {Dataset} dataset */
function graphCard({ id, name }) {
  const measure = () => submitAndOpen({ dataset: id, name, type: "graph" });
  return card("Graph",
    hint("Finds paths, clustering and centralities, with a CSV of each vertex's values."),
    h("div.actions", button("Measure the graph", measure, { kind: "primary" })));
}

/** @param {Data} data Until there is a profile to show. */
function profileOffer({ dataset: { id, name }, profile }) {
  const start = () => post("jobs", { dataset: id, name, type: "profile" }, { wait: 1 });
  return card("Profile",
    hint("Histograms, correlations, and a check for a column that gives the label away."),
    profile?.error && failure(profile.error),
    profile && isActive(profile)
      ? h("div", activity(profile))
      : canWrite() && h("div.actions", button("Profile the data", start)));
}

/** @param {Data} data */
function jobsCard({ dataset, jobs }) {
  const href = address("jobs", null, { dataset: dataset.id });
  return jobs.items.length > 0 && card("Jobs",
    jobsTable(jobs.items), jobs.next_page_token && h("p", h("a", { href }, "All its jobs")));
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function datasetView({ id }) {
  const [train, chooseLabel, editColumns] = [trainingForm(), labelChooser(), columnsEditor()];
  const showProfile = profileResult();
  const listOthers = once(() => get("datasets"));
  const listParameters = once(async () => Object.fromEntries(
    (await get("parameters")).items.map((/** @type {Parameter} */ item) => [item.name, item])));
  /** @type {(() => Promise<Data["defaults"]>) | undefined} */
  let askDefaults;

  /** @param {Data} data */
  function aboutRows(data) {
    const { dataset, dataset: { table }, profile } = data;
    const known = new Set(dataset.warnings.map((note) => note.message));
    return [
      canWrite() && table && !table.label && chooseLabel(dataset, table),
      columns(
        canWrite() && train(data),
        h("div.stack",
          hasClasses(data) && classesCard(dataset), !profile?.result && profileOffer(data))),
      table && editColumns(dataset, table),
      profile?.result && [
        warnings(profile.warnings.filter((note) => !known.has(note.message))),
        showProfile(profile.result),
      ],
    ];
  }

  return {
    async load() {
      const dataset = await get(`datasets/${id}`);
      askDefaults = askDefaults ?? once(async () =>
        (canWrite() && dataset.labels !== "none" ? dryRun({ dataset: dataset.id }) : {}));
      const [others, parameters, defaults, jobs, profiles] = await Promise.all([
        listOthers(),
        listParameters(),
        askDefaults(),
        get("jobs", { dataset: dataset.id, page_size: RECENT_JOBS }),
        get("jobs", { dataset: dataset.id, type: "profile", page_size: 1 }),
      ]);
      return { dataset, others: others.items, parameters, defaults, jobs,
        profile: profiles.items[0] };
    },
    isBusy: ({ jobs }) => jobs.items.some(isActive),
    draw: (data) => [
      top(data.dataset),
      warnings(data.dataset.warnings),
      data.dataset.format === "edges" ? canWrite() && graphCard(data.dataset) : aboutRows(data),
      jobsCard(data),
    ],
  };
}
