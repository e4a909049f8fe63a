// Using a model: on a row that is typed in, and on a file.

import { filledIn } from "../lib/address.js";
import { download, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, namedMetric, number, percent, score, stem } from "../lib/format.js";
import { bars } from "../parts/charts.js";
import {
  button, dropZone, field, form, input, numberInput, select, textArea,
} from "../parts/controls.js";
import { card, facts, hint, warnings } from "../parts/layout.js";
import { readingOptions } from "../parts/upload.js";
import { metricNames } from "./report.js";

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
const extras = ({ type, probability }) =>
  (type.endsWith("svc") && probability ? { probabilities: true } : {});

/**
 * @param {Model} model
 * @param {Label} prediction
 */
function predictionText({ type }, prediction) {
  if (type === "one_class") return prediction === 1 ? "Inside" : "An outlier";
  if (type === "kmeans") return `Cluster ${prediction}`;
  return type.endsWith("svr") ? number(Number(prediction), 6) : prediction;
}

/**
 * @param {Model} model
 * @param {Prediction} answer
 */
function predictionResult(model, { predictions: [prediction], probabilities, warnings: notes }) {
  const subject = (/sv[cr]$/.test(model.type) && model.table?.label) || "Prediction";
  const chances = Object.entries(probabilities?.[0] ?? {})
    .sort(([, a], [, b]) => b - a)
    .map(([name, value]) => ({ name, value, text: percent(value) }));
  return [
    warnings(notes),
    h("div.notice.info.stack",
      h("p", `${subject}: `, h("strong", predictionText(model, prediction))),
      chances.length > 0 && bars(chances.slice(0, MOST_PROBABILITIES), 1)),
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
    if (total > categories.length) return field(label, input(values, key, { placeholder }));
    return field(label, select(values, key, [["", placeholder], ...categories]));
  }));
}

export function rowPredictor() {
  /** @type {Values} */
  let values;
  /** @type {{answer: Prediction, typed: string} | undefined} */
  let tried;

  /** @param {Model} model */
  async function predict(model) {
    const row = featuresOf(model)?.map(({ type }, place) => {
      if (values[place].trim() === "") return model.table ? null : 0;
      return type === "number" ? Number(values[place]) : values[place];
    });
    const typed = JSON.stringify(values);
    const body = row ? rowsBody(model, [row]) : new Blob([`${values.line}\n`]);
    tried = { answer: await post(`models/${model.id}/predict`, body, extras(model)), typed };
  }

  /** @type {(model: Model, example?: SampleRow) => Shape} */
  return (model, example) => {
    const features = featuresOf(model);
    const given = example?.values ?? {};
    values = values ?? (features
      ? { ...features.map(({ name }) => String(given[name] ?? "")) }
      : { line: Object.entries(given).map((entry) => entry.join(":")).join(" ") });
    return card("Try a row",
      form("Predict", () => predict(model), features
        ? featureFields(model, values, features)
        : field("A row of LIBSVM text", textArea(values, "line"))),
      h("div.stack", { role: "status" },
        tried?.typed === JSON.stringify(values) && predictionResult(model, tried.answer)));
  };
}

/**
 * An answer in CSV has no room for scores and warnings, so it is asked for separately.
 * @param {Model} model
 * @param {{file: File, query: Query, answer: Prediction}} scored
 */
function summary(model, { file, query, answer: { predictions, metrics, warnings: notes } }) {
  const save = () => download(`${stem(file.name)} predictions.csv`,
    `models/${model.id}/predict`, { ...query, ...extras(model) }, file);
  return [
    warnings(notes),
    h("p", `Scored ${counted(predictions.length, "row")} of ${file.name}.`),
    metrics && facts(metricNames(metrics)
      .map((key) => [namedMetric(key, metrics.positive), score(key, metrics[key])])),
    h("div.actions",
      button("Download the predictions", save, { kind: "primary" }),
      hint("As CSV, in the file's order.")),
  ];
}

export function fileScorer() {
  /** @type {Values} */
  const options = {};
  /** @type {Parameters<typeof summary>[1] | null} */
  let scored = null;

  /** @param {Model} model */
  return (model) => {
    /** @param {File} file */
    const take = async (file) => {
      scored = null;
      const query = filledIn(options);
      scored = { file, query, answer: await post(`models/${model.id}/predict`, file, query) };
    };
    const note = model.table ? "Columns are matched by name" : "LIBSVM text, JSON or NumPy";
    return card("Score a file",
      dropZone("Drop a file to score, or choose one", `${note}. Labels are optional.`, take),
      model.table && readingOptions(options, "score"),
      h("div.stack", { role: "status" }, scored && summary(model, scored)));
  };
}
