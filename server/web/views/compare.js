// Two models, side by side.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { lowerIsBetter, namedMetric, titleOf } from "../lib/format.js";
import { once } from "../lib/live.js";
import { addressMenu, field } from "../parts/controls.js";
import { badge, card, columns, empty, heading, link } from "../parts/layout.js";
import { finder, itemChoices } from "../parts/list.js";
import { figuresOf, scoreText, targetUnit } from "../parts/scores.js";
import { table } from "../parts/table.js";
import { modelFacts, withSources } from "./model.js";
import { confusionMatrix, positiveClasses, rocCard, sourceOf } from "./report.js";

const SIDES = ["a", "b"];

/**
 * @typedef {[name: string, values: Child[]]} Row
 * @typedef {Omit<ModelPage, "sample"> & {scoredRows: string | null}} Side
 */

/** @type {(model: Model, side: number) => string} */
const sideName = (model, side) => `${SIDES[side].toUpperCase()}: ${titleOf(model)}`;

/**
 * Equal for two models that were scored on the same rows and labels, whichever columns they used.
 * @param {Omit<ModelPage, "sample">} page
 * @returns {Promise<string | null>} Null if what would tell has been deleted.
 */
async function identifyRows({ model: { report }, dataset, job }) {
  if (!report || !job || job.deleted.includes(job.spec.test_dataset)) return null;
  const { test_dataset: test, holdout, seed } = job.spec;
  /** @type {Dataset | null} */
  const scored = test ? await get(`datasets/${test}`) : dataset;
  const roles = scored?.table?.columns.filter(({ role }) => role === "label" || role === "weight");
  return scored && JSON.stringify([
    scored.sha256,
    roles?.map(({ name, role }) => [name, role]),
    report.metrics.rows,
    !test && [report.split?.group, report.split?.time],
    report.source === "holdout" && [holdout, seed],
  ]);
}

/** @param {string} id */
async function loadSide(id) {
  const page = await withSources(await get(`models/${encodeURIComponent(id)}`));
  return { ...page, scoredRows: await identifyRows(page) };
}

/** @param {Side[]} pair Why their scores settle nothing, if so. */
function doubt([a, b]) {
  if (!a.scoredRows || !b.scoredRows) {
    return "A job or dataset was deleted, so these may have been scored on different rows.";
  }
  return a.scoredRows !== b.scoredRows && "These models were scored on different rows.";
}

/**
 * @param {Side[]} pair
 * @returns {Row[]}
 */
function scoreRows(pair) {
  const reports = pair.map(({ model }) => model.report);
  const figures = reports.map((report) => new Map(report ? figuresOf(report.metrics) : []));
  const positives = positiveClasses(reports);
  return [...new Set(figures.flatMap((each) => [...each.keys()]))].map((key) => {
    const values = figures.map((each) => each.get(key));
    const texts = values.map((value, side) => scoreText(key, value, targetUnit(pair[side].model)));
    const name = namedMetric(key, positives.join(" and ") || undefined);
    const isOfTwoClasses = positives.length > 1 && name !== namedMetric(key);
    const isFair = !doubt(pair) && !isOfTwoClasses && texts[0] !== texts[1];
    const merits = values.map((value) => (lowerIsBetter(key) ? -1 : 1) * (value ?? NaN));
    return [name, texts.map((text, side) =>
      [text, " ", isFair && merits[side] > merits[1 - side] && badge("better")])];
  });
}

/** @param {Side[]} pair */
function figuresCard(pair) {
  const details = pair.map((side) => new Map(modelFacts(side)));
  /** @type {Row[]} */
  const settings = [...new Set(details.flatMap((each) => [...each.keys()]))]
    .map((name) => [name, details.map((each) => each.get(name))]);
  /** @type {Row[]} */
  const rows = [
    ...scoreRows(pair),
    ["Scored on", pair.map(({ model: { report } }) => (report ? sourceOf(report) : "Nothing"))],
    ...settings.filter(([, values]) => values.some(Boolean)),
  ];
  /** @type {Column<Row>[]} */
  const sides = pair.map(({ model }, side) => ({
    title: link("models", model.id, sideName(model, side)),
    cell: ([, values]) => values[side] || "–",
  }));
  return card("Figures", h("div.even", table("Figures", rows,
    [{ title: h("span.unseen", "Figure"), cell: ([name]) => h("small", name) }, ...sides])));
}

/** @param {Side[]} pair */
function comparison(pair) {
  const models = pair.map(({ model }) => model);
  return [
    models.every(({ report }) => report) && doubt(pair) &&
      h("p.notice.warning", doubt(pair), " Compare them with care."),
    columns(
      figuresCard(pair),
      rocCard(models.map((model, side) => [sideName(model, side), model.report]))),
    columns(models.map((model, side) =>
      model.report?.confusion && card(sideName(model, side), confusionMatrix(model.report)))),
  ];
}

/**
 * @param {Place} place
 * @returns {View<{found: Found<Model>[], chosen: Side[]}>}
 */
export function compareView(place) {
  const finders = SIDES.map(() => finder("models"));
  const loadChosen = once(() =>
    Promise.all(SIDES.flatMap((side) => place.query[side] || []).map(loadSide)));
  return {
    load: async () =>
      ({ found: await Promise.all(finders.map(({ load }) => load())), chosen: await loadChosen() }),
    draw: ({ found, chosen }) => [
      heading("Compare models"),
      columns(SIDES.map((side, index) => {
        const label = `Model ${side.toUpperCase()}`;
        const choices = itemChoices([...found[index].items, ...chosen.map(({ model }) => model)]);
        return finders[index].draw(found[index],
          field(label, addressMenu(place, side, label, [["", "Choose a model"], ...choices])));
      })),
      chosen.length === 2 ? comparison(chosen) : empty("Choose two models"),
    ],
  };
}
