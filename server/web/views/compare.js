// Two models, side by side.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { lowerIsBetter, namedMetric, score, titleOf } from "../lib/format.js";
import { addressMenu, field } from "../parts/controls.js";
import { badge, card, columns, empty, heading, link } from "../parts/layout.js";
import { table } from "../parts/table.js";
import { modelFacts } from "./model.js";
import { confusionMatrix, metricNames, positiveClasses, rocCard, sourceOf } from "./report.js";

const SIDES = ["a", "b"];

/** @typedef {[name: string, values: Child[]]} Row */

/** @type {(model: Model, side: number) => string} */
const sideName = (model, side) => `${SIDES[side].toUpperCase()}: ${titleOf(model)}`;

/** @param {Model[]} pair Scores from different rows settle nothing. */
const areAlike = ([a, b]) => a.dataset === b.dataset &&
  Boolean(a.report && b.report && sourceOf(a.report) === sourceOf(b.report));

/**
 * @param {Model[]} pair
 * @returns {Row[]}
 */
function scoreRows(pair) {
  const keys = new Set(pair.flatMap(({ report }) => (report ? metricNames(report.metrics) : [])));
  const positives = positiveClasses(pair.map(({ report }) => report));
  return [...keys].map((key) => {
    const values = pair.map(({ report }) => report?.metrics[key] ?? undefined);
    const sign = lowerIsBetter(key) ? -1 : 1;
    return [namedMetric(key, positives.join(" and ") || undefined), values.map((value, side) => [
      score(key, value), " ",
      areAlike(pair) && (key !== "f1" || positives.length < 2) &&
        sign * value > sign * values[1 - side] && badge("better"),
    ])];
  });
}

/** @param {Model[]} pair */
function figuresCard(pair) {
  const [first, second] = pair.map(modelFacts);
  /** @type {Row[]} */
  const details = first.map(([name, value], index) => [name, [value, second[index][1]]]);
  /** @type {Row[]} */
  const rows = [
    ...scoreRows(pair),
    ["Scored on", pair.map(({ report }) => (report ? sourceOf(report) : "Nothing"))],
    ...details.filter(([, values]) => values.some(Boolean)),
  ];
  /** @type {Column<Row>[]} */
  const sides = pair.map((model, side) => ({
    title: link("models", model.id, sideName(model, side)),
    cell: ([, values]) => values[side] || "–",
    class: "name",
  }));
  return card("Figures", table("Figures", rows,
    [{ title: h("span.unseen", "Figure"), cell: ([name]) => h("small", name) }, ...sides]));
}

/** @param {Model[]} pair */
const comparison = (pair) => [
  pair.every(({ report }) => report) && !areAlike(pair) &&
    h("p.notice.warning", "These models were scored on different rows: compare them with care."),
  columns(
    figuresCard(pair), rocCard(pair.map((model, side) => [sideName(model, side), model.report]))),
  columns(pair.map((model, side) =>
    model.report?.confusion && card(sideName(model, side), confusionMatrix(model.report)))),
];

/**
 * @param {Place} place
 * @returns {View<{newest: Model[], chosen: Model[]}>}
 */
export const compareView = (place) => ({
  async load() {
    const ids = SIDES.flatMap((side) => place.query[side] || []);
    const [page, ...chosen] = await Promise.all(
      [get("models"), ...ids.map((id) => get(`models/${encodeURIComponent(id)}`))]);
    return { newest: page.items, chosen };
  },
  draw({ newest, chosen }) {
    const choices = new Map([...newest, ...chosen].map((model) =>
      [model.id, `${titleOf(model)}, ${new Date(model.created_at).toLocaleString()}`]));
    return [
      heading("Compare models"),
      columns(SIDES.map((side) => {
        const label = `Model ${side.toUpperCase()}`;
        return field(label, addressMenu(place, side, label, [["", "Choose a model"], ...choices]));
      })),
      chosen.length === 2 ? comparison(chosen) : empty("Choose two models"),
    ];
  },
});
