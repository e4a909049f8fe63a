// A search's trials, as a heat map and as a table.

import { download } from "../lib/api.js";
import { h } from "../lib/dom.js";
import {
  capital, count, duration, lowerIsBetter, named, namedMetric, number, score,
} from "../lib/format.js";
import { redraw } from "../lib/live.js";
import { button } from "../parts/controls.js";
import { heatMap } from "../parts/heatmap.js";
import { isActive, jobTitle } from "../parts/jobs.js";
import { badge, card, hint } from "../parts/layout.js";
import { table } from "../parts/table.js";

/** The first that is searched runs across the heat map, and the second down it. */
const PARAMETERS = ["c", "nu", "gamma", "epsilon"];
const MOST_LISTED = 200;
const LAST = Number.MAX_VALUE;

/** @typedef {{by: string, sign: number}} Order */

/** @param {Trial[]} trials */
const searchedIn = (trials) =>
  PARAMETERS.filter((key) => trials.some(({ settings }) => typeof settings[key] === "number"));

/**
 * @param {any} value A number, a word, none, or an object such as the classes' weights.
 * @returns {string}
 */
function valueText(value) {
  if (typeof value === "number") return number(value);
  if (typeof value !== "object" || value === null) return String(value ?? "none");
  return Object.entries(value).map(([key, member]) => `${key}: ${valueText(member)}`).join(", ");
}

/**
 * What sets its variant of the job apart, such as its kernel; "" in a search with no variants.
 * @param {Trial} trial
 */
const variantOf = ({ settings }) =>
  Object.keys(settings).filter((key) => !PARAMETERS.includes(key))
    .map((key) => `${named(key).toLowerCase()} = ${valueText(settings[key])}`).join(", ");

/** @param {Trial} trial */
const settingsText = (trial) => [
  variantOf(trial), ...searchedIn([trial]).map((key) => `${key} = ${number(trial.settings[key])}`),
].filter(Boolean).join(", ");

/** @param {Trial} trial */
const scoreOrEstimate = (trial) => trial.score ?? trial.estimate;

/** @type {(metric: string, trial: Trial) => string} */
const scoreText = (metric, trial) =>
  (trial.estimate === null ? "" : "≈") + score(metric, scoreOrEstimate(trial));

/**
 * Best first, and then those without a score or an estimate. The server's choice wins a tie.
 * @param {Job} job
 * @param {Trial[]} trials
 */
function ranked({ spec, result }, trials) {
  const best = JSON.stringify(result?.search.best);
  const sign = lowerIsBetter(spec.metric) ? 1 : -1;
  /** @param {Trial} trial */
  const cost = (trial) => {
    if (JSON.stringify(trial.settings) === best) return -LAST;
    const value = scoreOrEstimate(trial);
    return value === null ? LAST : sign * value;
  };
  return [...trials].sort((a, b) => cost(a) - cost(b));
}

/**
 * @param {string} metric
 * @param {Trial[]} ranking
 * @param {string} variant
 */
function grid(metric, ranking, variant) {
  const own = ranking.filter((trial) => variantOf(trial) === variant);
  const [across, down, ...others] = searchedIn(own);
  if (!across) return null;
  const hidden = others.filter((key) =>
    own.some((trial) => trial.settings[key] !== own[0].settings[key]));
  const [xs, ys] = [across, down].map((key) =>
    [...new Set(own.map((trial) => trial.settings[key]))].sort((a, b) => a - b));
  // Where trials share a cell, the best is written last, so it is shown.
  const byCell = new Map([...own].reverse()
    .map((trial) => [`${trial.settings[across]} ${trial.settings[down]}`, trial]));
  // Heat goes by rank, or a few hopeless settings would leave the good ones all one colour.
  const scores = ranking.map(scoreOrEstimate).filter((value) => value !== null);

  /** @param {Trial | undefined} trial */
  function cell(trial) {
    if (!trial) return { text: "", class: "absent" };
    if (trial.error) return { text: "failed", class: "failed", title: trial.error.detail };
    const value = scoreOrEstimate(trial);
    const title = `${settingsText(trial)}: ${trial.state}`;
    const mark = trial.state === "skipped" ? "–" : "·";
    if (value === null) return { text: mark, class: "unscored", title };
    return {
      text: scoreText(metric, trial),
      heat: (1 - scores.indexOf(value) / scores.length) ** 2,
      class: trial === ranking[0] ? "best" : trial.state,
      title,
    };
  }
  return [
    variant && h("h3", capital(variant)),
    heatMap(`${named(metric)} of each setting${variant && ` with ${variant}`}`, {
      corner: `${down ? `${named(down)} ↓ ` : ""}${named(across)} →`,
      rows: ys.map((y) => (down ? number(y, 3) : "")),
      columns: xs.map((x) => number(x, 3)),
      cell: (row, column) => cell(byCell.get(`${xs[column]} ${ys[row]}`)),
    }),
    hidden.length > 0 && hint(`Each cell shows its best ${hidden.join(" and ")}.`),
  ];
}

/**
 * @param {Order} order
 * @param {string} by
 * @param {string} title
 * @param {(trial: Trial) => Child} cell
 * @returns {Column<Trial>}
 */
function sortable(order, by, title, cell) {
  const onclick = () => {
    Object.assign(order, { by, sign: order.by === by ? -order.sign : 1 });
    redraw();
  };
  const sorted = order.by === by && (order.sign > 0 ? "ascending" : "descending");
  return { title: h("button", { onclick }, title), cell, sorted };
}

/**
 * @param {Job} job
 * @param {Trial[]} ranking
 * @param {Order} order
 */
function trialsCard(job, ranking, order) {
  const { metric } = job.spec;
  const ranks = new Map(ranking.map((trial, index) => [trial, index + 1]));
  /** @param {Trial} trial */
  const key = (trial) => {
    /** @type {Values} */
    const figures = {
      ...trial, ...trial.settings, score: scoreOrEstimate(trial), rank: ranks.get(trial),
    };
    return typeof figures[order.by] === "number" ? order.sign * figures[order.by] : LAST;
  };
  const rows = [...ranking].sort((a, b) => key(a) - key(b)).slice(0, MOST_LISTED);
  const save = () =>
    download(`${jobTitle(job)} trials.csv`, `jobs/${job.id}/trials`, { format: "csv" });
  return card("Trials",
    h("div.limited", table("Trials", rows, [
      sortable(order, "rank", "Rank",
        (trial) => scoreOrEstimate(trial) !== null && ranks.get(trial)),
      ...variantOf(ranking[0]) ? [{ title: "Variant", cell: variantOf }] : [],
      ...searchedIn(ranking).map((name) =>
        sortable(order, name, named(name), (trial) => number(trial.settings[name]))),
      sortable(order, "score", named(metric), (trial) => scoreText(metric, trial)),
      sortable(order, "seconds", "Time", ({ seconds }) => h("time", duration(seconds || null))),
      { title: "State", cell: ({ state, error }) => [badge(state), h("small", error?.detail)] },
    ])),
    h("div.actions",
      button("Download the trials", save),
      rows.length < ranking.length && hint(`The first ${MOST_LISTED} are listed here.`)));
}

export function searchResult() {
  const order = { by: "rank", sign: 1 };
  /** @type {(job: Job, trials: Trial[]) => Child} */
  return (job, listed) => {
    const { metric, folds, positive } = job.spec;
    const trials = listed.map((trial) =>
      (trial.state === "pending" && !isActive(job) ? { ...trial, state: "not_run" } : trial));
    const ranking = ranked(job, trials);
    const ended = listed.filter((trial) => trial.state !== "pending").length;
    const skipped = trials.filter((trial) => trial.state === "skipped").length;
    return [
      card(`${namedMetric(metric, positive)} of each setting, over ${folds} folds`,
        [...new Set(trials.map(variantOf))].map((variant) => grid(metric, ranking, variant)),
        hint(`${count(ended)} of ${count(trials.length)} trials have ended. `,
          !isActive(job) && ended < trials.length && "The rest were not run. ",
          scoreOrEstimate(ranking[0]) !== null &&
            `The best has ${settingsText(ranking[0])}.`),
        skipped > 0 && hint(`${count(skipped)} were skipped as unlikely to win: – was never `,
          "tried, and ≈ marks an estimate from the folds that ran.")),
      trialsCard(job, ranking, order),
    ];
  };
}
