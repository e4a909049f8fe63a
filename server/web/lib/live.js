// Keeps the open view up to date: one poll at a time, and none while the tab is hidden.

import { isPassing, Problem } from "./api.js";

const BUSY_MS = 1000;
const QUIET_MS = 5000;
const SLOWEST_RETRY_MS = 8000;

/**
 * @typedef {object} Showing
 * @property {View<any>} view
 * @property {any} data The last that was loaded.
 * @property {Date} [loadedAt]
 * @property {Problem | null} problem Why the last poll failed.
 * @property {number} failures In a row.
 * @property {Problem | null} refusal Why the user's last action failed.
 * @property {Set<string>} working The actions under way.
 * @property {Promise<void>} polled Settles when no poll is under way.
 */

/** @type {Showing} */
let showing;
/** @type {(showing: Showing) => void} */
let paint;
let timer = 0;

export const redraw = () => paint(showing);

/** @param {Showing} of */
function pause({ view, data, failures }) {
  if (failures) return Math.min(BUSY_MS * 2 ** (failures - 1), SLOWEST_RETRY_MS);
  return view.isBusy?.(data) ? BUSY_MS : QUIET_MS;
}

/** @param {Showing} target */
async function poll(target) {
  if (target !== showing) return;
  try {
    target.data = await target.view.load();
    if (target.failures && target.refusal && isPassing(target.refusal)) target.refusal = null;
    Object.assign(target, { loadedAt: new Date(), problem: null, failures: 0 });
  } catch (problem) {
    if (!(problem instanceof Problem)) return reportError(problem);
    Object.assign(target, { problem, failures: target.failures + 1 });
  }
  if (target !== showing) return;
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), pause(target));
  redraw();
}

/** Loads the view again, after any poll that is under way. */
export function refresh() {
  const target = showing;
  clearTimeout(timer);
  target.polled = target.polled.then(() => poll(target)).catch(reportError);
  return target.polled;
}

/**
 * @param {View<any>} view
 * @param {boolean} keepPicture To draw the last view's data until its own arrives.
 */
export function show(view, keepPicture = false) {
  showing = {
    view, data: keepPicture ? showing.data : null, problem: null, failures: 0, refusal: null,
    working: new Set(), polled: Promise.resolve(),
  };
  redraw();
  return refresh();
}

/** @param {typeof paint} painter */
export function startPainting(painter) {
  paint = painter;
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}

/** @param {string} name */
export const isWorking = (name) => showing.working.has(name);

export function dismissRefusal() {
  showing.refusal = null;
  redraw();
}

/**
 * Does what the user asked, once however often they click, and shows the outcome.
 * @param {string} name Tells it from the view's other actions.
 * @param {() => unknown} work
 */
export async function act(name, work) {
  const [target, startedAt] = [showing, location.hash];
  if (target.working.has(name)) return;
  target.working.add(name);
  dismissRefusal();
  try {
    await work();
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    showing.refusal = problem;
  } finally {
    target.working.delete(name);
    redraw();
  }
  if (location.hash === startedAt) await refresh();
}

/**
 * For what never changes: loads it at the first poll that succeeds, and not again.
 * @template T
 * @param {() => Promise<T>} load
 * @returns {() => Promise<T>}
 */
export function once(load) {
  /** @type {{value: T} | undefined} */
  let kept;
  return async () => {
    if (!kept) kept = { value: await load() };
    return kept.value;
  };
}
