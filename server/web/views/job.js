import { address } from "../lib/address.js";
import { download, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, named, number, titleOf } from "../lib/format.js";
import { button, deleteButton } from "../parts/controls.js";
import { activity, isActive, jobButton, jobTitle } from "../parts/jobs.js";
import {
  badge, columns, deviceName, failure, heading, link, ownerOf, stat, stats, warnings, when,
} from "../parts/layout.js";
import { promotionCard } from "./aliases.js";
import { clustersResult, graphResult } from "./analysis.js";
import { eventsCard, gapCard, phasesCard } from "./history.js";
import { profileResult } from "./profile.js";
import { scoreStats, trainingReport } from "./report.js";
import { searchResult } from "./search.js";
import { curlCard, settingsCard } from "./settings.js";

/** Only a large search has more, since the server records progress ever more rarely. */
const MOST_EVENTS = 1000;
/** @type {Record<string, string>} What each type of job has in its file. */
const OUTPUTS = {
  kmeans: "clusters", profile: "profile", graph: "vertices", predict: "predictions",
};

/**
 * @typedef {object} Data
 * @property {Job} job
 * @property {Page<JobEvent>} events
 * @property {Trial[]} [trials]
 * @property {Dataset | null} dataset
 */

/** @param {Data} data */
function top({ job, dataset }) {
  const output = OUTPUTS[job.spec.type] ?? "held-out predictions";
  const save = () => download(`${jobTitle(job)} ${output}.csv`, `jobs/${job.id}/output`);
  return heading(jobTitle(job), [
    badge(job.state),
    h("span", named(job.spec.type), " on ",
      dataset ? link("datasets", dataset.id, titleOf(dataset)) : "a deleted dataset"),
    job.device && h("span", deviceName(job.device)),
    ownerOf(job),
    when(job.created_at),
  ], [
    job.model && (job.deleted.includes(job.model)
      ? h("small", "Its model was deleted.")
      : h("a.button.primary", { href: address("models", job.model) }, "Open the model")),
    Boolean(job.output_bytes) &&
      button(`Download the ${output}`, save, { kind: job.model ? "" : "primary" }),
    jobButton(job),
    !isActive(job) && deleteButton("jobs", job.id, "Delete this job? Its model stays."),
  ]);
}

/** @param {Data} data */
function trainingResult({ job, dataset }) {
  const { result, timing, device } = job;
  const report = result.report ?? trainingReport(job);
  return stats(
    report && scoreStats(report, job, dataset).slice(0, 2),
    result.support_vectors
      ? stat("Support vectors", count(result.support_vectors), `of ${count(result.rows)} rows`)
      : stat("Rows", count(result.rows)),
    stat("Iterations", count(result.iterations), `objective ${number(result.objective, 6)}`),
    stat("Time", duration(timing.total_s),
      device?.simulated ? badge("simulated") : "from submission"));
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function jobView({ id }) {
  const [search, profile] = [searchResult(), profileResult()];
  /** @type {Data | undefined} */
  let last;

  /** @param {Data} data */
  function result(data) {
    const { job } = data;
    if (job.spec.type === "profile") return profile(job.result);
    if (job.spec.type === "kmeans") return clustersResult(job.result);
    if (job.spec.type === "graph") return graphResult(job.result);
    if (job.spec.type === "predict") return stats(stat("Rows", count(job.result.rows)));
    return trainingResult(data);
  }

  return {
    async load() {
      /** @type {Job} */
      const job = await get(`jobs/${id}`);
      const hasDataset = !job.deleted.includes(job.spec.dataset);
      if (last && !hasDataset) last.dataset = null;
      if (last && !isActive(last.job)) return { ...last, job };
      const [events, trials, dataset] = await Promise.all([
        get(`jobs/${job.id}/events`, { page_size: MOST_EVENTS }),
        job.spec.search && get(`jobs/${job.id}/trials`),
        last?.dataset ?? (hasDataset ? get(`datasets/${job.spec.dataset}`) : null),
      ]);
      last = { job, events, trials: trials?.items, dataset };
      return last;
    },
    isBusy: ({ job }) => isActive(job),
    draw(data) {
      const { job, events, trials } = data;
      return [
        top(data),
        isActive(job) && h("div.notice", { class: job.state }, activity(job)),
        job.error && failure(job.error),
        warnings(job.warnings),
        job.state === "succeeded" && result(data),
        job.result?.promotion && promotionCard(job.result.promotion),
        trials && search(job, trials),
        columns(gapCard(job, events.items), phasesCard(job)),
        columns(settingsCard(job), eventsCard(job, events)),
        curlCard(job),
      ];
    },
  };
}
