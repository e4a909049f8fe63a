// The training form. It sends only what was chosen and applies. The server's table of parameters
// says what applies, and a dry run shows the defaults.

import { post, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { named, number, titleOf } from "../lib/format.js";
import { redraw } from "../lib/live.js";
import {
  checkbox, field, folded, form, input, namedChoices, numberInput, select,
} from "../parts/controls.js";
import { submitAndOpen } from "../parts/jobs.js";
import { card, failure, warnings } from "../parts/layout.js";

const SEARCHED = ["c", "nu", "epsilon", "gamma"];
/** @type {Values} What a tick means, where that is not `true`. */
const TICKED = { search: "auto", class_weight: "balanced" };

/** @typedef {{spec?: Values, warnings?: Note[], refusal?: Failure}} Preview */

/**
 * What the server would make of a job.
 * @param {object} spec
 * @returns {Promise<Preview>}
 */
export const dryRun = (spec) => post("jobs", spec, { dry_run: true })
  .catch((refusal) => (refusal instanceof Problem ? { refusal } : Promise.reject(refusal)));

/** @param {Preview} preview */
const isTypeAmbiguous = ({ refusal }) => refusal?.code === "ambiguous_type";

/** @param {Dataset} dataset */
const typesFor = ({ classes, labels }) => [
  ...classes?.length ? ["c_svc", "nu_svc"] : [],
  ...labels === "number" ? ["epsilon_svr", "nu_svr"] : [],
  "kmeans", "one_class",
];

/**
 * @typedef {object} State
 * @property {Values} values What the user chose.
 * @property {Dataset} dataset
 * @property {Dataset[]} others
 * @property {Record<string, Parameter>} parameters
 * @property {Preview} defaults Of the job that names only its dataset.
 * @property {Preview} preview Of the job as it stands.
 */

/** @type {(state: State) => string} Empty until the user settles an ambiguous type. */
const typeOf = ({ values, defaults }) => values.type || (defaults.spec?.type ?? "");

/**
 * Whether the form offers a parameter, given the others.
 * @type {(state: State, key: string) => boolean}
 */
function applies(state, key) {
  const { values, dataset, parameters } = state;
  const { types, kernels } = parameters[key];
  const type = typeOf(state);
  const scorable = type !== "one_class" && dataset.labels !== "none";
  // While the type is ambiguous, only what suits both candidates is offered.
  const candidates = type ? [type] : ["c_svc", "epsilon_svr"];
  if (types && !candidates.every((each) => types.includes(each))) return false;
  if (kernels && !kernels.includes(values.kernel || parameters.kernel.default)) return false;
  if (SEARCHED.includes(key)) return !(scorable && values.search);
  if (key === "positive") return dataset.classes?.length === 2;
  if (key === "probability") return type.endsWith("svc");
  return scorable || !["search", "folds", "metric", "test_dataset"].includes(key);
}

/** @param {State} state */
function specOf(state) {
  /** @type {(key: string) => boolean} */
  const isNumber = (key) => ["number", "integer"].includes(state.parameters[key].kind);
  const chosen = Object.entries(state.values)
    .filter(([key, value]) => applies(state, key) && value && String(value).trim())
    .map(([key, value]) => [key, isNumber(key) ? Number(value) : TICKED[key] ?? value]);
  return { dataset: state.dataset.id, ...Object.fromEntries(chosen) };
}

/** @param {State} state */
function typeField({ values, dataset, defaults }) {
  const automatic = defaults.spec?.type;
  /** @type {Choice} */
  const first = ["", automatic ? `${named(automatic)} (auto)` : "Choose a type"];
  const required = isTypeAmbiguous(defaults) || dataset.labels === "none";
  const changed = () => delete values.metric;
  return field("Type",
    select(values, "type", [first, ...namedChoices(typesFor(dataset))], { required, changed }),
    isTypeAmbiguous(defaults) &&
      "These labels could name classes, for a classifier, or be a quantity, for a regression.");
}

/** @param {State} state */
function fields(state) {
  const { values, dataset, others, parameters, preview: { spec: resolved = {} } } = state;
  /** @type {(key: string) => string[]} */
  const choices = (key) => (parameters[key].choices ?? []).filter((choice) => choice !== "auto");
  /** @type {(key: string, label?: string) => Child} */
  const amount = (key, label = named(key)) => {
    const placeholder = key in resolved && !values[key] ? number(resolved[key]) : "";
    return applies(state, key) && field(label, numberInput(values, key, { placeholder }));
  };
  /** @type {(key: string, all: Choice[], label?: string, say?: typeof named) => Child} */
  const menu = (key, all, label = named(key), say = String) => {
    const usual = key in resolved && !values[key] ? `Default: ${say(resolved[key])}` : "Default";
    return applies(state, key) && field(label, select(values, key, [["", usual], ...all]));
  };
  /** @type {(key: string, label: string, note: string) => Child} */
  const option = (key, label, note) =>
    applies(state, key) && checkbox(values, key, label, note);

  const metrics = typeOf(state).endsWith("svc")
    ? ["accuracy", "balanced_accuracy", "f1", "roc_auc"]
    : ["mse", "mae", "r2"];
  /** @type {Choice[]} */
  const tests = others.filter((other) => other.id !== dataset.id && other.labels !== "none")
    .map((other) => [other.id, titleOf(other)]);
  return [
    h("div.fields",
      typeField(state),
      field("Name", input(values, "name")),
      menu("positive", (dataset.classes ?? []).map(({ label }) => String(label)), "Positive class"),
      amount("clusters"), amount("c"), amount("nu"), amount("epsilon"), amount("gamma"),
      amount("folds")),
    option("search", "Find the best settings", "Cross-validates the likely ones, on all workers."),
    option("probability", "Give probabilities", "How sure each prediction is."),
    option("class_weight", "Balance the classes", "A rare class counts as much as a common one."),
    folded("More settings", h("div.fields",
      menu("kernel", choices("kernel").filter((kernel) => kernel !== "precomputed")),
      amount("degree"),
      menu("scale", choices("scale")),
      menu("metric", namedChoices(metrics), "Metric", named),
      applies(state, "test_dataset") &&
        field("Test dataset", select(values, "test_dataset", [["", "None"], ...tests])),
      menu("backend", choices("backend")),
      amount("time_limit_s", "Time limit, in seconds"))),
  ];
}

/** @param {State} state These go below the button, so that they never move it. */
function previewNotes({ dataset, preview }) {
  const known = new Set(dataset.warnings.map((note) => note.message));
  return [
    preview.refusal && !isTypeAmbiguous(preview) && failure(preview.refusal),
    warnings(preview.warnings?.filter((note) => !known.has(note.message))),
  ];
}

export function trainingForm() {
  /** @type {Values} */
  const values = {};
  /** @type {Preview | undefined} */
  let latest;

  /** @param {State} state */
  async function previewAgain(state) {
    if (!typeOf(state)) return;
    const spec = specOf(state);
    const preview = await dryRun(spec);
    if (JSON.stringify(spec) === JSON.stringify(specOf(state))) latest = preview;
    redraw();
  }

  /** @type {(known: Omit<State, "values" | "preview">) => Shape} */
  return (known) => {
    const state = { ...known, values, preview: latest ?? known.defaults };
    return card(known.dataset.labels === "none" ? "Train without a label" : "Train a model",
      form("Train", () => submitAndOpen(specOf(state)),
        h("div.stack", { onchange: () => previewAgain(state) }, fields(state))),
      previewNotes(state));
  };
}
