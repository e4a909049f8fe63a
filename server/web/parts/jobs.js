// How a job is shown, wherever it appears.

import { go } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { button } from "./controls.js";
import { badge, deviceName, link, progressBar, when } from "./layout.js";
import { table } from "./table.js";

const { count, counted, duration, named, namedMetric, number, score } = format;

/** @param {Job} job */
export const isActive = (job) => job.state === "queued" || job.state === "running";

/** @param {Job} job */
export const jobTitle = ({ id, spec }) => format.titleOf({ id, name: spec.name });

/** @param {Job} job Seconds since it was submitted, or from then to its end. */
export const elapsed = (job) => job.timing.total_s ?? format.secondsBetween(job.created_at);

/** @param {object} spec */
export async function submitAndOpen(spec) {
  go("jobs", (await post("jobs", spec)).id);
}

/** @param {Job} job */
export function jobButton(job, about = "") {
  if (!canWrite()) return null;
  return isActive(job)
    ? button("Cancel", () => post(`jobs/${job.id}/cancel`), { kind: "danger", about })
    : button("Run again", () => submitAndOpen(job.spec), { about });
}

/** @param {Job} job */
export function activity({ waiting, progress, remaining_s: left }) {
  if (waiting) {
    const place = waiting.position && `Number ${count(waiting.position)} in the queue`;
    return [place, h("small", format.sentence(waiting.message))];
  }
  const { stage = "starting", gap, finished = 0, total = 0 } = progress ?? {};
  const words = [
    named(stage),
    total > 1 && `${count(finished)} of ${count(total)}`,
    typeof gap === "number" && `gap ${number(gap, 2)}`,
    left !== null && `about ${format.roughDuration(left)} left`,
  ];
  const share = total > 1 ? finished / total : null;
  return [words.filter(Boolean).join(" · "), progressBar("Progress", share)];
}

/** @param {Job} job One that succeeded. */
function headline({ spec, result }) {
  const scored = result.test ?? result.cv;
  if (scored) {
    return `${namedMetric(scored.metric, scored.positive)} ${score(scored.metric, scored.score)}`;
  }
  if (spec.type === "kmeans") return counted(result.sizes.length, "cluster");
  if (spec.type === "profile") return counted(result.features, "column");
  if (spec.type === "graph") return counted(result.vertices, "vertex", "vertices");
  if (spec.type === "predict") return counted(result.rows, "row");
  return counted(result.support_vectors, "support vector");
}

/** @param {Job} job */
function outcome(job) {
  if (isActive(job)) return activity(job);
  if (job.error) return h("small", format.sentence(job.error.detail));
  const warned = job.warnings.length > 0 && h("small", counted(job.warnings.length, "warning"));
  return job.result && [headline(job), warned];
}

/** @param {Job} job */
const kind = ({ spec }) => named(spec.type) + (spec.search ? " search" : "");

/**
 * @param {Job[]} jobs
 * @param {Map<string, string>} [datasets] Their names, if the jobs differ in dataset.
 */
export function jobsTable(jobs, datasets) {
  /** @param {Job} job */
  function name(job) {
    const dataset = datasets?.get(job.spec.dataset);
    const where = dataset && dataset !== job.spec.name && ` on ${dataset}`;
    return [link("jobs", job.id, jobTitle(job)), h("small", kind(job), where)];
  }
  return h("div.jobs", table("Jobs", jobs, [
    { title: "Job", cell: name, class: "name" },
    { title: "State", cell: (job) => badge(job.state) },
    { title: "Progress or result", cell: outcome, class: "wide" },
    { title: "Device", cell: (job) => deviceName(job.device), class: "optional" },
    { title: "Time", cell: (job) => duration(elapsed(job)), class: "number optional" },
    { title: "Submitted", cell: (job) => when(job.created_at), class: "number optional" },
    {
      title: h("span.unseen", "Action"),
      cell: (job) => jobButton(job, jobTitle(job)),
      class: "number",
    },
  ]));
}
