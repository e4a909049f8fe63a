// How a job went: its convergence, its phases and its events.

import { h } from "../lib/dom.js";
import { bytes, count, duration, named, number, secondsBetween } from "../lib/format.js";
import { inOwnWords } from "../lib/wording.js";
import { bars, guide, plot } from "../parts/charts.js";
import { elapsed } from "../parts/jobs.js";
import { card, facts, hint } from "../parts/layout.js";
import { table } from "../parts/table.js";

/**
 * The finished model's own trace, or else what the worker has reported in this attempt.
 * @param {Job} job
 * @param {JobEvent[]} events
 * @returns {Point[]}
 */
function gaps(job, events) {
  /** @type {[number, number][] | undefined} */
  const trace = job.result?.trace;
  if (trace) {
    const inFolds = trace[trace.length - 1][0] - job.result.iterations;
    return trace.map(([x, y]) => ({ x: x - inFolds, y }));
  }
  if (job.spec.search) return []; // its parts run side by side
  const start = events.map(({ type }) => type).lastIndexOf("started");
  return [...events.slice(start + 1), job]
    .map(({ progress }) => ({ x: progress?.iterations ?? 0, y: progress?.gap ?? 0 }));
}

/**
 * @param {Job} job
 * @param {JobEvent[]} events
 */
export function gapCard(job, events) {
  const { result, spec: { tolerance } } = job;
  const points = gaps(job, events).filter(({ y }) => y > 0);
  if (!tolerance || points.length < 2) return null;

  const heights = [tolerance, ...points.map(({ y }) => y)];
  const binaryModels = result ? result.machines?.length : job.progress?.total;
  // Newton's method may end twenty decades below its tolerance.
  const bottom = Math.max(Math.min(...heights) / 2, tolerance / 100);
  const end = points[points.length - 1].x;
  return card("Gap",
    plot("The gap against iterations, on a log scale", {
      x: { title: "Iterations", min: 0, max: end },
      y: { title: "Gap", log: true, min: bottom, max: Math.max(...heights) },
      series: [
        { label: "Gap", points },
        guide("Tolerance", { x: 0, y: tolerance }, { x: end, y: tolerance }),
      ],
    }),
    hint(`Training stops when the gap is under ${number(tolerance)}. `,
      result && `It reached ${number(result.gap, 2)} in ${count(result.iterations)} iterations. `,
      binaryModels > 1 && "Each fold and class pair starts anew."));
}

/** @param {Job} job */
export function phasesCard(job) {
  const { queue_s: queued, load_s: loading, train_s: computing } = job.timing;
  const running = job.started_at ? secondsBetween(job.started_at, job.finished_at) : null;
  const isMeasured = typeof computing === "number";
  /** @type {[string, Figure][]} */
  const spans = isMeasured
    ? [["Queued", queued], ["Loading", loading], ["Computing", computing]]
    : [["Queued", queued ?? elapsed(job)], ["Running", running]];
  return card("Time per phase",
    bars(spans.flatMap(([name, value]) =>
      typeof value === "number" ? [{ name, value, text: duration(value) }] : [])),
    job.spec.search && isMeasured && hint("Loading and computing are summed over the workers."),
    job.device?.simulated &&
      h("p.notice.warning", "The device is simulated: these times say nothing about hardware."),
    facts([
      ["In all", duration(elapsed(job))],
      ["Device", job.device?.name],
      ["Precision", job.device?.precision],
      ["Peak memory", job.peak_memory_bytes && bytes(job.peak_memory_bytes)],
      ["Attempts", !job.spec.search && job.attempts > 1 && job.attempts],
    ]));
}

/** @param {JobEvent} event */
const eventName = ({ type, progress }) => named((type === "progress" && progress?.stage) || type);

/** @param {JobEvent} event */
function eventDetail({ error, device, saved_s: saved }) {
  if (error) return inOwnWords(error.detail);
  return saved ? `From a checkpoint, with ${duration(saved)} of work kept` : device;
}

/**
 * @param {Job} job
 * @param {Page<JobEvent>} page
 */
export function eventsCard(job, { items, next_page_token: more }) {
  // Progress comes many times in a stage, and a search starts once for each of its parts.
  const said = new Set();
  const shown = items.filter((event) => {
    const words = `${eventName(event)} ${eventDetail(event)}`;
    if (event.type === "requeued") said.clear();
    return !said.has(words) && said.add(words);
  });
  /** @param {JobEvent} event */
  const clock = ({ at }) => h("time", new Date(at).toLocaleTimeString());
  return card("Events",
    h("div.limited", table("Events", shown, [
      { title: "At", cell: clock, class: "optional" },
      { title: "After", cell: ({ at }) => h("time", duration(secondsBetween(job.created_at, at))) },
      { title: "Event", cell: eventName },
      { title: "Detail", cell: (event) => h("small", eventDetail(event)), class: "name" },
    ])),
    more && hint("There are later events than these."));
}
