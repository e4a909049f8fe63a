import { address } from "../lib/address.js";
import { download, find, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, duration, named, number, titleOf } from "../lib/format.js";
import { button, deleteButton } from "../parts/controls.js";
import { activity, isActive, jobButton, jobTitle } from "../parts/jobs.js";
import {
  badge, columns, deviceName, failure, heading, link, stat, stats, warnings, when,
} from "../parts/layout.js";
import { clustersResult, graphResult } from "./analysis.js";
import { eventsCard, gapCard, phasesCard } from "./history.js";
import { profileResult } from "./profile.js";
import { scoreStats, trainingReport } from "./report.js";
import { searchResult } from "./search.js";
import { curlCard, settingsCard } from "./settings.js";

/** Only a large search has more, since the server records progress ever more rarely. */
const MOST_EVENTS = 1000;

/**
 * @typedef {object} Data
 * @property {Job} job
 * @property {Page<JobEvent>} events
 * @property {Trial[]} [trials]
 * @property {Dataset | null} dataset
 */

/** @param {Data} data */
function top({ job, dataset }) {
  const save = () => download(`${jobTitle(job)} ${job.spec.type}.csv`, `jobs/${job.id}/output`);
  return heading(jobTitle(job), [
    badge(job.state),
    h("span", named(job.spec.type), " on ",
      dataset ? link("datasets", dataset.id, titleOf(dataset)) : "a deleted dataset"),
    job.device && h("span", deviceName(job.device)),
    when(job.created_at),
  ], [
    job.model && h("a.button.primary", { href: address("models", job.model) }, "Open the model"),
    Boolean(job.output_bytes) && button("Download CSV", save, { kind: "primary" }),
    jobButton(job),
    !isActive(job) && deleteButton("jobs", job.id, "Delete this job? Its model stays."),
  ]);
}

/** @param {Job} job */
function trainingResult(job) {
  const { result, timing, device } = job;
  const report = result.report ?? trainingReport(job);
  return stats(
    report && scoreStats(report).slice(0, 2),
    stat("Support vectors", count(result.support_vectors), `of ${count(result.rows)} rows`),
    stat("Iterations", count(result.iterations), `objective ${number(result.objective, 6)}`),
    stat("Time", duration(timing.total_s),
      device?.simulated ? badge("simulated") : "from submission"));
}

/**
 * @param {Place} place
 * @returns {View<Data>}
 */
export function jobView({ id }) {
  const [curl, search, profile] = [curlCard(), searchResult(), profileResult()];
  /** @type {Data | undefined} */
  let last;

  /** @param {Job} job */
  function result(job) {
    if (job.spec.type === "profile") return profile(job.result);
    if (job.spec.type === "kmeans") return clustersResult(job.result);
    if (job.spec.type === "graph") return graphResult(job.result);
    if (job.spec.type === "predict") return stats(stat("Rows", count(job.result.rows)));
    return trainingResult(job);
  }

  return {
    async load() {
      /** @type {Job} */
      const job = await get(`jobs/${id}`);
      if (last?.job.id === job.id && !isActive(last.job)) return last;
      const [events, trials, dataset] = await Promise.all([
        get(`jobs/${job.id}/events`, { page_size: MOST_EVENTS }),
        job.spec.search && get(`jobs/${job.id}/trials`),
        last ? last.dataset : find(`datasets/${job.spec.dataset}`),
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
        job.state === "succeeded" && result(job),
        trials && search(job, trials),
        columns(gapCard(job, events.items), phasesCard(job)),
        columns(settingsCard(job), eventsCard(job, events)),
        curl(job),
      ];
    },
  };
}
