// Scores, in the terms that a model's owner thinks in.

import { namedMetric, score } from "../lib/format.js";

const METRICS = [
  "accuracy", "balanced_accuracy", "f1", "precision", "recall", "roc_auc", "average_precision",
  "rmse", "mae", "mape", "r2",
];
const IN_TARGETS_UNIT = ["rmse", "mae"];

/** @param {{table?: Table} | null} [source] A dataset or model. */
export const targetUnit = (source) =>
  source?.table?.columns.find(({ name }) => name === source.table?.label)?.unit;

/** @type {(metric: string, value: Figure, unit?: string) => string} */
export const scoreText = (metric, value, unit) =>
  score(metric, value) + (unit && IN_TARGETS_UNIT.includes(metric) ? `\u00a0${unit}` : "");

/**
 * Each figure by its metric. A squared error is given as its root, which has the target's unit.
 * @param {Metrics} metrics
 * @returns {[string, Figure][]}
 */
export function figuresOf(metrics) {
  /** @type {Values} */
  const all = "mse" in metrics ? { rmse: Math.sqrt(metrics.mse), ...metrics } : metrics;
  return METRICS.filter((key) => key in all).map((key) => [key, all[key]]);
}

/**
 * The score in the job's own metric, as text.
 * @param {Scored} scored
 * @param {{unit?: string, metric?: string}} known The metric is for a report that names none.
 */
export function mainScore(scored, { unit, metric: asked } = {}) {
  const { metrics } = scored;
  const plain = metrics && "mse" in metrics ? "mse" : "accuracy";
  const judged = scored.metric ?? asked ?? plain;
  const metric = judged === "mse" ? "rmse" : judged;
  /** @param {Figure} value */
  const text = (value) => typeof value === "number"
    ? scoreText(metric, judged === "mse" ? Math.sqrt(Math.max(value, 0)) : value, unit)
    : undefined;
  return {
    metric,
    name: namedMetric(metric, scored.positive ?? metrics?.positive),
    value: text(scored.score ?? metrics?.[judged]) ?? "–",
    baseline: text(scored.baseline ?? (judged === plain ? metrics?.baseline : null)),
    interval: scored.interval?.map(text).join(" to "),
  };
}
