// How good a model is, on rows that it was not trained on.

import { h } from "../lib/dom.js";
import { count, counted, namedMetric, number, percent } from "../lib/format.js";
import { guide, plot } from "../parts/charts.js";
import { heatMap } from "../parts/heatmap.js";
import { card, facts, hint, stat, warnings } from "../parts/layout.js";
import { figuresOf, mainScore, scoreText, targetUnit } from "../parts/scores.js";
import { table } from "../parts/table.js";

const SOURCES = {
  test_dataset: "the test dataset",
  holdout: "a holdout",
  cross_validation: "cross-validation",
  training: "its training rows",
};
const SHARE = { min: 0, max: 1 };

/** @param {string} label */
const diagonal = (label) => guide(label, { x: 0, y: 0 }, { x: 1, y: 1 });

/** @param {(ModelReport | undefined)[]} reports */
export const positiveClasses = (reports) =>
  [...new Set(reports.flatMap((report) => report?.metrics.positive ?? []))];

/** @param {ModelReport} report */
export const sourceOf = ({ source, metrics }) =>
  `${SOURCES[source]}, ${counted(metrics.rows, "row")}`;

/**
 * The score in the job's metric, the baseline, and then the rest together.
 * @param {ModelReport} report
 * @param {Job | null} job
 * @param {{table?: Table} | null} source The dataset or the model, for the target's unit.
 */
export function scoreStats(report, job, source) {
  const { metrics } = report;
  const unit = targetUnit(source);
  const main = mainScore(report, { unit, metric: job?.spec.metric });
  const target = "mse" in metrics && source?.table ? ` of ${source.table.label}` : "";
  const constant = "mse" in metrics ? "one value for every row" : "one class for every row";
  return [
    stat(main.name + target, main.value,
      [sourceOf(report), main.interval && h("small", `likely ${main.interval}`)]),
    main.baseline && stat("Baseline", main.baseline, constant),
    h("div.stat.others", h("dt.unseen", "Other scores"),
      h("dd", facts(figuresOf(metrics).filter(([key]) => key !== main.metric).map(([key, value]) =>
        [namedMetric(key, metrics.positive), scoreText(key, value, unit)])))),
  ];
}

/**
 * A job with no other score has one from the rows that it learnt from.
 * @param {Job | null} job
 * @returns {ModelReport | undefined}
 */
export const trainingReport = (job) =>
  job?.result?.training && { ...job.result.training, source: "training" };

/** @type {(report: ModelReport, job: Job | null) => Child} */
export const caveats = ({ tuned_on_these_rows: tuned, optimism }, job) => [
  warnings(job?.warnings.filter(({ code }) => code === "no_better_than_baseline")),
  tuned && hint("The settings were chosen on these rows, so the figures are a little hopeful. ",
    typeof optimism === "number" && "The first allows for that."),
];

/** @param {ModelReport} report */
export function confusionMatrix({ confusion }) {
  if (!confusion) return null;
  const { labels, counts } = confusion;
  const totals = counts.map((row) => row.reduce((sum, rows) => sum + rows, 0));
  return heatMap("Confusion matrix", {
    corner: "Actual ↓ Predicted →",
    rows: labels,
    columns: labels,
    cell(actual, predicted) {
      const share = counts[actual][predicted] / (totals[actual] || 1);
      return {
        text: count(counts[actual][predicted]),
        heat: actual === predicted ? share : -Math.sqrt(share),
        title: `${percent(share)} of ${labels[actual]}`,
      };
    },
  });
}

/** @param {[string, ModelReport | undefined][]} reports Each with its model's name. */
export function rocCard(reports) {
  const series = reports.flatMap(([label, report]) => (report?.roc ? [{
    label,
    points: report.roc.map((at) => ({ x: at.false_positive_rate, y: at.true_positive_rate })),
  }] : []));
  const classes = positiveClasses(reports.map(([, report]) => report));
  return series.length > 0 && card(`ROC curve for ${classes.join(" and ")}`, plot("ROC curve", {
    x: { title: "False positive rate", ...SHARE },
    y: { title: "True positive rate", ...SHARE },
    series: [...series, diagonal("Chance")],
  }));
}

/** @param {ModelReport} report */
function classesCard(report) {
  return report.metrics.classes && card(report.confusion ? "Confusion matrix" : "Classes",
    confusionMatrix(report),
    h("div.limited", table("Classes", report.metrics.classes, [
      { title: "Class", cell: (item) => item.label, class: "name" },
      { title: "Rows", cell: (item) => count(item.rows), class: "number" },
      { title: "Precision", cell: (item) => percent(item.precision), class: "number" },
      { title: "Recall", cell: (item) => percent(item.recall), class: "number" },
      { title: "F1", cell: (item) => number(item.f1, 3), class: "number optional" },
    ])));
}

/** @param {ModelReport} report */
function calibrationCard({ calibration, metrics }) {
  const points = calibration?.map((bin) => ({ x: bin.predicted, y: bin.observed }));
  return points && card("Calibration", plot("Calibration", {
    x: { title: `Predicted chance of ${metrics.positive}`, ...SHARE },
    y: { title: "Observed share", ...SHARE },
    series: [{ label: "This model", points }, diagonal("Perfect")],
  }));
}

/** @param {ModelReport} report */
function residualCards({ residuals }) {
  if (!residuals) return null;
  const fitted = residuals.points.map(({ predicted, actual }) => ({ x: predicted, y: actual }));
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...fitted.map(({ x }) => x)));
  /** @type {(title: string, upward: string, move: (point: Point) => Point) => Shape} */
  const scatter = (title, upward, move) => card(title, plot(title, {
    x: { title: "Predicted" },
    y: { title: upward },
    series: [
      { label: "A sample of rows", points: fitted.map(move), kind: "dots" },
      guide("Perfect", move({ x: low, y: low }), move({ x: high, y: high })),
    ],
  }));
  return [
    scatter("Actual against predicted", "Actual", (point) => point),
    scatter("Residuals", "Actual less predicted", ({ x, y }) => ({ x, y: y - x })),
  ];
}

/** @param {ModelReport} report */
export const reportCards = (report) => [
  classesCard(report),
  rocCard([["This model", report]]),
  calibrationCard(report),
  residualCards(report),
];
