// How a job is shown, wherever it appears.

import { go } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { canWrite, isMine } from "../lib/session.js";
import { inOwnWords } from "../lib/wording.js";
import { button } from "./controls.js";
import { badge, deviceName, link, progressBar, when } from "./layout.js";
import { ownerColumn } from "./list.js";
import { mainScore } from "./scores.js";
import { table } from "./table.js";

const { count, counted, duration, named, number } = format;

/** @param {Job} job */
export const isActive = (job) => job.state === "queued" || job.state === "running";

/** @param {Job} job */
export const jobTitle = ({ id, spec }) => format.titleOf({ id, name: spec.name });

/** @param {Job} job Seconds since it was submitted, or from then to its end. */
export const elapsed = (job) => job.timing.total_s ?? format.secondsBetween(job.created_at);

/** @type {(spec: object, query?: Query) => Promise<void>} */
export async function submitAndOpen(spec, query = {}) {
  go("jobs", (await post("jobs", spec, query)).id);
}

/** @param {Job} job */
export function jobButton(job, about = "") {
  if (!canWrite()) return null;
  if (isActive(job)) {
    return button("Cancel", () => post(`jobs/${job.id}/cancel`), { kind: "danger", about });
  }
  const lost = job.deleted.find((id) => id !== job.model);
  if (lost) {
    const what = { [job.spec.dataset]: "dataset", [job.spec.test_dataset]: "test dataset" }[lost];
    return h("small", `Cannot run again: its ${what ?? "input model"} was deleted.`);
  }
  const owner = isMine(job) ? null : job.owner;
  return button("Run again", () => submitAndOpen(job.spec, { owner }), { about });
}

/** @param {Waiting} waiting Devices of one name and reason are given once. */
function waitingText({ position, message, idle = [] }) {
  const reasons = idle.map(({ device, reason }) => `Idle device ${device}: ${inOwnWords(reason)}`);
  return [
    position && `Number ${count(position)} in the queue`,
    [inOwnWords(message), ...new Set(reasons)].map((text) => h("small", text)),
  ];
}

/** @param {Job} job */
export function activity({ waiting, progress, remaining_s: left }) {
  if (waiting) return waitingText(waiting);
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
    const { name, value } = mainScore(scored);
    return `${name}: ${value}`;
  }
  if (spec.type === "kmeans") return counted(result.sizes.length, "cluster");
  if (spec.type === "profile") return counted(result.features, "column");
  if (spec.type === "graph") return counted(result.vertices, "vertex", "vertices");
  return result.support_vectors
    ? counted(result.support_vectors, "support vector")
    : counted(result.rows, "row");
}

/** @param {Job} job */
function outcome(job) {
  if (isActive(job)) return activity(job);
  if (job.error) return h("small", inOwnWords(job.error.detail));
  const warned = job.warnings.length > 0 && h("small", counted(job.warnings.length, "warning"));
  return job.result && [headline(job), warned];
}

/** @param {Job} job */
const kind = ({ spec }) => named(spec.type) + (spec.search ? " search" : "");

/**
 * @param {Job[]} jobs
 * @param {boolean} [areOfOneDataset]
 */
export function jobsTable(jobs, areOfOneDataset = false) {
  /** @param {Job} job */
  function name(job) {
    const dataset = !areOfOneDataset && job.dataset_name;
    const where = dataset && dataset !== job.spec.name && ` on ${dataset}`;
    return [link("jobs", job.id, jobTitle(job)), h("small", kind(job), where)];
  }
  return h("div.jobs", table("Jobs", jobs, [
    { title: "Job", cell: name, class: "name" },
    { title: "State", cell: (job) => badge(job.state) },
    { title: "Progress or result", cell: outcome, class: "wide" },
    ownerColumn(),
    { title: "Device", cell: (job) => deviceName(job.device), class: "optional" },
    { title: "Time", cell: (job) => duration(elapsed(job)), class: "number optional" },
    { title: "Submitted", cell: (job) => when(job.created_at), class: "number optional" },
    {
      title: h("span.unseen", "Action"),
      cell: (job) => jobButton(job, jobTitle(job)),
      class: "action",
    },
  ]));
}
