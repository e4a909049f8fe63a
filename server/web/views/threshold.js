// What a two-class model would do at another threshold, on the rows of its report.

import { h } from "../lib/dom.js";
import { count, number, percent } from "../lib/format.js";
import { guide, plot } from "../parts/charts.js";
import { field, input } from "../parts/controls.js";
import { card, facts, hint } from "../parts/layout.js";

const SHARE = { min: 0, max: 1 };

/**
 * @typedef {object} Outcome
 * @property {number} threshold
 * @property {number} precision
 * @property {number} recall
 * @property {number} falseAlarms The share of the negative rows that reach the threshold.
 */

/**
 * By rising threshold. The ROC curve has one more point, which no row reaches.
 * @type {(report: ModelReport) => Outcome[]}
 */
const outcomesOf = ({ roc = [], precision_recall: points = [] }) =>
  points.map((point, at) => ({ ...point, falseAlarms: roc[at + 1].false_positive_rate })).reverse();

/** @param {Outcome} outcome */
const f1 = ({ precision, recall }) => (2 * precision * recall) / (precision + recall) || 0;

/** @param {Outcome} outcome */
const pointOf = ({ recall, precision }) => ({ x: recall, y: precision });

/** @type {(outcomes: Outcome[], chosen: Outcome, positive?: Label) => Shape} */
function curve(outcomes, chosen, positive) {
  const chance = outcomes[0].precision;
  return plot(`Precision against recall, for ${positive}`, {
    x: { title: "Recall", ...SHARE },
    y: { title: "Precision", ...SHARE },
    series: [
      { label: "This model", points: outcomes.map(pointOf) },
      { label: "The chosen threshold", points: [pointOf(chosen)], kind: "dots" },
      guide("Chance", { x: 0, y: chance }, { x: 1, y: chance }),
    ],
  });
}

/** @type {(outcome: Outcome, metrics: Metrics) => Shape} */
function consequences(outcome, { rows, positive, classes }) {
  const positives = classes?.find(({ label }) => label === positive)?.rows ?? 0;
  /** @type {(share: number, of: number) => string} */
  const part = (share, of) => `${percent(share)}, ${count(share * of)} of ${count(of)} rows`;
  return facts([
    ["Precision", percent(outcome.precision)],
    ["F1", number(f1(outcome), 3)],
    ["Found (recall)", part(outcome.recall, positives)],
    ["False alarms", part(outcome.falseAlarms, rows - positives)],
  ]);
}

/** @param {number} threshold To six digits, which the rows that reach it still reach. */
function roundedDown(threshold) {
  const unit = 10 ** (Math.floor(Math.log10(Math.abs(threshold) || 1)) - 5);
  return number(Math.floor(threshold / unit) * unit, 6);
}

/** @type {Panel} */
export function thresholdPanel({ model }) {
  const { report, threshold: own } = model;
  const outcomes = report ? outcomesOf(report) : [];
  const reached = outcomes.findIndex(({ threshold }) => threshold >= (own ?? 0));
  const values = { place: reached < 0 ? outcomes.length - 1 : reached };
  return {
    load: async () => null,
    draw() {
      if (!report || own === undefined || !outcomes.length) return null;
      const { metrics } = report;
      const chosen = outcomes[Number(values.place)];
      const scale = model.probability ? "probability" : "decision value";
      const shown = roundedDown(chosen.threshold);
      const slider = input(values, "place",
        { min: 0, max: outcomes.length - 1, type: "range", "aria-valuetext": shown });
      return card(`Precision and recall for ${metrics.positive}, at any threshold`,
        curve(outcomes, chosen, metrics.positive),
        field(`Predict ${metrics.positive} from a ${scale} of ${shown}`, slider),
        consequences(chosen, metrics),
        hint(`The model's own threshold is ${number(own)}. To predict at this one, `,
          model.probability && "train again with it, or ",
          "use ", h("code", `svmpool predict --threshold=${shown}`)));
    },
  };
}
