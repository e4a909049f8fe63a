// The workers, by host.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, counted, duration, percent } from "../lib/format.js";
import { isAdmin } from "../lib/session.js";
import { inOwnWords } from "../lib/wording.js";
import { button } from "../parts/controls.js";
import { activity, jobTitle } from "../parts/jobs.js";
import {
  badge, card, deviceName, failure, heading, hint, link, stat, stats,
} from "../parts/layout.js";

const MOST = 1000;
const MOST_WAITING = 3;
/** style.css gives the strip as many columns. */
const STRIP_POLLS = 60;

/**
 * A worker, with what share of the time between polls it was busy, newest first.
 * @typedef {PoolWorker & {shares: number[]}} Watched
 */

/** @param {PoolWorker} worker */
const takesJobs = ({ state }) => state === "idle" || state === "busy";

/**
 * @param {PoolWorker} worker
 * @param {Watched | undefined} last
 * @returns {Watched}
 */
function withUtilisation(worker, last) {
  if (!last) return { ...worker, shares: [] };
  const share = (worker.busy_s - last.busy_s) / (worker.connected_s - last.connected_s || 1);
  return { ...worker, shares: [share, ...last.shares].slice(0, STRIP_POLLS) };
}

/** @param {PoolWorker} worker */
function drainButton(worker) {
  const { pid, host, device } = worker;
  const verb = takesJobs(worker) ? "Drain" : "Resume";
  const about = `${device.id} on ${host}, process ${pid}`;
  const order = () => post(`workers/${worker.id}/${verb.toLowerCase()}`);
  return isAdmin() && button(verb, order, { about });
}

/** @type {(worker: PoolWorker, queued: Job[]) => Shape[]} */
const declined = ({ id }, queued) => queued.flatMap((job) => (job.waiting?.idle ?? [])
  .filter(({ worker }) => worker === id)
  .map(({ reason }) => h("p", "Will not take ", link("jobs", job.id, jobTitle(job)),
    h("small", inOwnWords(reason)))));

/**
 * @param {PoolWorker} worker
 * @param {Job[]} jobs The running ones and some that wait, of those that the user may see.
 */
function occupation(worker, jobs) {
  const [job, refusals] = [jobs.find(({ id }) => id === worker.job), declined(worker, jobs)];
  if (job) return [h("p", link("jobs", job.id, jobTitle(job))), h("div.hint", activity(job))];
  if (worker.state === "busy" || worker.state === "draining") return hint("Running a job.");
  if (refusals.length) return refusals;
  return hint(takesJobs(worker) ? "Ready for a job." : "Takes no jobs.");
}

/**
 * @param {Watched} worker
 * @param {Job[]} jobs
 */
function workerCard(worker, jobs) {
  const { device } = worker;
  const abilities = [
    bytes(device.memory_bytes),
    device.backend === "cpu" && counted(device.threads, "thread"),
    device.float64 ? "float64" : "float32 only",
    `process ${worker.pid}`,
  ];
  return h("section.card", { key: worker.id },
    h("div.heading", h("h3.actions", deviceName(device), badge(worker.state)), drainButton(worker)),
    h("p", device.name, h("small", abilities.filter(Boolean).join(" · "))),
    worker.error && failure(worker.error),
    h("div.occupation", occupation(worker, jobs)),
    h("div.strip", { role: "img", "aria-label": "Recent utilisation" },
      worker.shares.map((share) => h("span", { style: { "--share": share } }))),
    hint(`Busy for ${percent(worker.busy_s / (worker.connected_s || 1), 0)} of the `,
      `${duration(worker.connected_s)} since it connected.`));
}

/** @param {PoolWorker[]} workers */
function totals(workers) {
  /** @param {(worker: PoolWorker) => boolean} test */
  const tally = (test) => workers.filter(test).length;
  const simulated = tally(({ device }) => device.simulated);
  return stats(
    stat("Devices", count(workers.length), simulated > 0 && `${simulated} simulated`),
    stat("Busy", tally(({ state }) => state === "busy")),
    stat("Idle", tally(({ state }) => state === "idle")),
    stat("Out of service", tally((worker) => !takesJobs(worker))));
}

const howToAdd = () => card("No worker is connected",
  h("p", "Start the server with ", h("code", "--workers auto"), " to use its own devices."),
  h("p", "For another host, start the server with ", h("code", "--worker-listen"), ", copy ",
    h("code", "worker.key"), " from its data directory, and run:"),
  h("pre", "svmpool-worker --server tcp://ADDRESS:PORT --key-file worker.key --device cpu"));

/** @param {PoolWorker} worker */
const sortKey = ({ host, device, pid }) => `${host} ${device.id} ${pid}`;

/** @returns {View<{workers: Watched[], jobs: Job[]}>} */
export function poolView() {
  /** @type {Watched[]} */
  let known = [];
  return {
    async load() {
      /** @type {[Page<PoolWorker>, Page<Job>, Page<Job>]} */
      const [connected, running, queued] = await Promise.all([
        get("workers", { page_size: MOST }),
        get("jobs", { state: "running", page_size: MOST }),
        get("jobs", { state: "queued", page_size: MOST_WAITING }),
      ]);
      known = connected.items
        .map((worker) => withUtilisation(worker, known.find(({ id }) => id === worker.id)))
        .sort((a, b) => sortKey(a).localeCompare(sortKey(b), "en", { numeric: true }));
      return { workers: known, jobs: [...running.items, ...queued.items] };
    },
    isBusy: () => true,
    draw: ({ workers, jobs }) => [
      heading("Pool"),
      workers.length ? totals(workers) : howToAdd(),
      [...new Set(workers.map(({ host }) => host))].map((host) => h("section.stack", { key: host },
        h("h2", `Host ${host}`),
        h("div.workers", workers.filter((worker) => worker.host === host)
          .map((worker) => workerCard(worker, jobs))))),
    ],
  };
}
