// Trying a model on a row that is typed in.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, percent } from "../lib/format.js";
import { bars } from "../parts/charts.js";
import { field, form, input, numberInput, select, textArea } from "../parts/controls.js";
import { card, warnings } from "../parts/layout.js";
import { targetUnit } from "../parts/scores.js";

/** A matrix with more features is typed in as LIBSVM text. */
const MOST_FIELDS = 40;
const MOST_PROBABILITIES = 5;

/**
 * @param {Model} model
 * @returns {TableColumn[] | null} Null if they are too many to list.
 */
export function featuresOf({ table, features, kernel, base = 1 }) {
  if (table) return table.columns.filter(({ role = "feature" }) => role === "feature");
  if (features > MOST_FIELDS || kernel === "precomputed") return null;
  return Array.from({ length: features }, (_, f) => ({ name: String(f + base), type: "number" }));
}

/**
 * @param {Model} model
 * @param {(Label | null)[][]} rows A value for each of featuresOf().
 */
export function rowsBody(model, rows) {
  if (!model.table) return { x: rows };
  const names = (featuresOf(model) ?? []).map(({ name }) => name);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
}

/** @param {Model} model */
export const extras = ({ type, probability }) =>
  (type.endsWith("svc") && probability ? { probabilities: true } : {});

/**
 * @param {Model} model
 * @param {Label} prediction
 */
function predictionText(model, prediction) {
  const { type } = model;
  if (type === "one_class") return prediction === 1 ? "Inside" : "An outlier";
  if (type === "kmeans") return `Cluster ${prediction}`;
  if (!type.endsWith("svr")) return prediction;
  return [number(Number(prediction), 6), targetUnit(model)].join(" ").trim();
}

/**
 * @param {Model} model
 * @param {Prediction} answer
 */
function predictionResult(model, answer) {
  const { predictions: [prediction], probabilities, threshold, warnings: notes } = answer;
  const subject = (/sv[cr]$/.test(model.type) && model.table?.label) || "Prediction";
  const chances = Object.entries(probabilities?.[0] ?? {})
    .sort(([, a], [, b]) => b - a)
    .map(([name, value]) => ({ name, value, text: percent(value) }));
  return [
    warnings(notes),
    h("div.notice.info.stack",
      h("p", `${subject}: `, h("strong", predictionText(model, prediction))),
      chances.length > 0 && [
        bars(chances.slice(0, MOST_PROBABILITIES), 1),
        h("small", threshold === undefined
          ? "The answer follows the decision boundary, so it is not always the likeliest class."
          : `It answers ${model.positive} above the threshold of ${percent(threshold)}.`),
      ]),
  ];
}

/**
 * @param {Model} model
 * @param {Values} values By the feature's place.
 * @param {TableColumn[]} features
 */
function featureFields({ table }, values, features) {
  const placeholder = table ? "Missing" : "0";
  return h("div.fields", features.map((feature, place) => {
    const { name, type, categories = [], category_count: total = 0 } = feature;
    const [key, label] = [String(place), table ? name : `Feature ${name}`];
    if (type === "number") return field(label, numberInput(values, key, { placeholder }));
    if (type === "text") return h("div.whole", field(label, textArea(values, key)));
    if (type !== "category" || total > categories.length) {
      return field(label, input(values, key, { placeholder }));
    }
    return field(label, select(values, key, [["", placeholder], ...categories]));
  }));
}

/** @type {Panel} */
export function rowPanel({ model, sample: [example] }) {
  const features = featuresOf(model);
  const given = example?.values ?? {};
  /** @type {Values} */
  const values = features
    ? { ...features.map(({ name }) => String(given[name] ?? "")) }
    : { line: Object.entries(given).map((entry) => entry.join(":")).join(" ") };
  /** @type {{answer: Prediction, typed: string} | undefined} */
  let tried;

  async function predict() {
    const row = features?.map(({ type }, place) => {
      if (values[place].trim() === "") return model.table ? null : 0;
      return type === "number" ? Number(values[place]) : values[place];
    });
    const typed = JSON.stringify(values);
    const body = row ? rowsBody(model, [row]) : new Blob([`${values.line}\n`]);
    tried = { answer: await post(`models/${model.id}/predict`, body, extras(model)), typed };
  }

  return {
    load: async () => null,
    draw: () => card("Try a row",
      form("Predict", predict, features
        ? featureFields(model, values, features)
        : field("A row of LIBSVM text", textArea(values, "line"))),
      h("div.stack", { role: "status" },
        tried?.typed === JSON.stringify(values) && predictionResult(model, tried.answer))),
  };
}
