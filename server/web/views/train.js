// The training form. It sends only what was filled in and applies, as the server refuses the rest.

import { h } from "../lib/dom.js";
import { named, titleOf } from "../lib/format.js";
import {
  checkbox, field, folded, form, input, namedChoices, numberInput, select,
} from "../parts/controls.js";
import { submitAndOpen } from "../parts/jobs.js";
import { card } from "../parts/layout.js";

const FOLDS = 5;
/** Past this many rows a search takes long enough that it should be asked for. */
const MOST_ROWS_TO_TUNE = 20000;
/** Past this many, whole-number labels more likely measure something than name classes. */
const MOST_NUMBERED_CLASSES = 26;

/** The parameters that are numbers, with the server's default for each. */
const NUMBERS = {
  c: "1", nu: "0.5", epsilon: "0.1", gamma: "From the variance", degree: "3", folds: "None",
  clusters: "8", time_limit_s: "None",
};
/** @type {Values} What a tick means, where that is not `true`. */
const TICKED = { search: "auto", class_weight: "balanced" };

/** @param {Dataset} dataset */
export function hasClasses({ labels, classes, rows }) {
  if (labels === "text" || classes?.length === 2) return true;
  return Boolean(classes && classes.length <= Math.min(MOST_NUMBERED_CLASSES, rows / 2) &&
    classes.every(({ label }) => Number.isInteger(label)));
}

/** @param {Dataset} dataset The likeliest comes first. */
function typesFor(dataset) {
  const classifiers = dataset.classes?.length ? ["c_svc", "nu_svc"] : [];
  const regressions = dataset.labels === "number" ? ["epsilon_svr", "nu_svr"] : [];
  const supervised = hasClasses(dataset) ? [classifiers, regressions] : [regressions, classifiers];
  return [...supervised.flat(), "kmeans", "one_class"];
}

/** @param {Dataset} dataset */
function defaults(dataset) {
  const canFold = dataset.rows >= 2 * FOLDS;
  const isQuick = canFold && dataset.rows <= MOST_ROWS_TO_TUNE;
  return {
    type: typesFor(dataset)[0],
    name: dataset.name,
    search: isQuick,
    probability: isQuick,
    folds: canFold ? FOLDS : "",
    kernel: "rbf",
    scale: dataset.warnings.some(({ code }) => code === "unequal_scales") ? "standard" : "auto",
    backend: "auto",
  };
}

/**
 * Which parameters apply, given the others.
 * @param {Values} values
 * @returns {Record<string, boolean>}
 */
function applicable({ type, kernel, search }) {
  const svm = type !== "kmeans";
  const supervised = svm && type !== "one_class";
  const classifier = type.endsWith("svc");
  const fixed = svm && !(supervised && search);
  return {
    type: true, name: true, scale: true, backend: true, time_limit_s: true,
    clusters: !svm,
    kernel: svm,
    search: supervised, folds: supervised, metric: supervised, test_dataset: supervised,
    probability: classifier, class_weight: classifier,
    c: fixed && ["c_svc", "epsilon_svr", "nu_svr"].includes(type),
    nu: fixed && ["nu_svc", "nu_svr", "one_class"].includes(type),
    epsilon: fixed && type === "epsilon_svr",
    gamma: fixed && kernel !== "linear",
    degree: svm && kernel === "poly",
  };
}

/** @param {Values} values */
function specOf(values) {
  const applies = applicable(values);
  return Object.fromEntries(Object.entries(values)
    .filter(([key, value]) => applies[key] && value)
    .map(([key, value]) => [key, key in NUMBERS ? Number(value) : TICKED[key] ?? value]));
}

/**
 * @param {Values} values
 * @param {Dataset} dataset
 * @param {Dataset[]} others
 */
function fields(values, dataset, others) {
  const applies = applicable(values);
  /** @type {(key: keyof NUMBERS, label?: string) => Child} */
  const amount = (key, label = named(key)) =>
    applies[key] && field(label, numberInput(values, key, { placeholder: NUMBERS[key] }));
  /** @type {(key: string, all: Choice[], changed?: () => void) => Child} */
  const menu = (key, all, changed) =>
    applies[key] && field(named(key), select(values, key, all, { changed }));
  /** @type {(key: string, label: string, note: string) => Child} */
  const option = (key, label, note) => applies[key] && checkbox(values, key, label, note);

  const [usualMetric, ...metrics] = values.type.endsWith("svc")
    ? ["accuracy", "balanced_accuracy", "f1", "roc_auc"]
    : ["mse", "mae", "r2"];
  /** @type {Choice[]} */
  const tests = others.filter((other) => other.id !== dataset.id && other.labels !== "none")
    .map((other) => [other.id, titleOf(other)]);
  return [
    h("div.fields",
      menu("type", namedChoices(typesFor(dataset)), () => delete values.metric),
      field("Name", input(values, "name")),
      amount("clusters"), amount("c"), amount("nu"), amount("epsilon"), amount("gamma")),
    option("search", "Find the best settings", "Cross-validates a grid of them, on all workers."),
    option("probability", "Give probabilities", "How sure each prediction is."),
    option("class_weight", "Balance the classes", "A rare class counts as much as a common one."),
    folded("More settings", h("div.fields",
      menu("kernel", ["rbf", "linear", "poly", "sigmoid"]),
      amount("degree"),
      menu("scale", ["auto", "none", "standard", "minmax"]),
      amount("folds"),
      menu("metric", [["", named(usualMetric)], ...namedChoices(metrics)]),
      menu("test_dataset", [["", "None"], ...tests]),
      menu("backend", ["auto", "cpu", "cuda", "opencl", "xrt"]),
      amount("time_limit_s", "Time limit, in seconds"))),
  ];
}

export function trainingForm() {
  /** @type {Values} */
  let values;
  /** @type {(dataset: Dataset, others: Dataset[]) => Shape} */
  return (dataset, others) => {
    values = values ?? defaults(dataset);
    const submit = () => submitAndOpen({ dataset: dataset.id, ...specOf(values) });
    return card(dataset.labels === "none" ? "Train without a label" : "Train a model",
      form("Train", submit, fields(values, dataset, others)));
  };
}
