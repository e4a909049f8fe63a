// A job's parameters as fields. The server's table says which there are, and where each applies.

import { named, number } from "../lib/format.js";
import { inOwnWords, TICKS } from "../lib/wording.js";
import {
  checkbox, field, input, namedChoices, numberInput, pairOf, select,
} from "../parts/controls.js";

const SEARCHED = ["c", "nu", "epsilon", "gamma"];
const SCORING = [
  "search", "folds", "holdout", "metric", "test_dataset", "screening_tolerance", "importance",
];
const REGRESSION_METRICS = ["mse", "rmse", "mae", "mape", "r2"];
/** Other kinds of model that a search can race against the usual one. */
const RIVALS = [
  { name: "kernel", value: "linear", label: "Also try the linear kernel" },
  { name: "class_weight", value: "balanced", label: "Also try balanced classes" },
  { name: "target", value: "log", label: "Also try the target's logarithm" },
];

/**
 * @typedef {object} Form
 * @property {Values} values What the user chose, by the parameters' names.
 * @property {Dataset} dataset
 * @property {Parameter[]} parameters
 * @property {string} type Empty until the user settles an ambiguous one.
 * @property {Values} resolved What the server last made of the job.
 * @property {Choice[]} tests The datasets to score on.
 */

/** @type {(spec: Values, name: string) => any} The name may be a member's: "qr.rank". */
const valueAt = (spec, name) => name.split(".").reduce((outer, key) => outer?.[key], spec);

/** @type {(form: Form, name: string) => any} */
const inEffect = ({ values, resolved, parameters }, name) =>
  values[name] || (resolved[name] ?? parameters.find((row) => row.name === name)?.default);

/** @type {(form: Form, parameter: Parameter) => boolean} */
function applies(form, { name, kind, types, solvers, kernels }) {
  const { values, dataset, type } = form;
  const isLabelled = dataset.labels !== "none";
  // While the type is ambiguous, only what suits both candidates is offered.
  const candidates = type ? [type] : ["c_svc", "epsilon_svr"];
  if (name === "dataset" || kind === "object") return false;
  if (types && !candidates.every((each) => types.includes(each))) return false;
  if (solvers && type !== "kmeans" && !solvers.includes(inEffect(form, "solver"))) return false;
  if (kernels && !kernels.includes(inEffect(form, "kernel"))) return false;
  if (SEARCHED.includes(name)) return !(isLabelled && values.search);
  if (name === "positive" || name === "threshold") return dataset.classes?.length === 2;
  if (name === "probability") return type.endsWith("svc");
  return isLabelled || !SCORING.includes(name);
}

/** @type {(form: Form, parameter: Parameter) => Choice[] | null} Null if it is typed in. */
function choicesOf({ dataset: { classes, labels, table }, type, tests }, parameter) {
  const { name, kind, choices = [] } = parameter;
  /** @type {Record<string, (choice: string) => unknown>} */
  const suits = {
    type: (choice) => ["kmeans", "one_class"].includes(choice) ||
      (choice.endsWith("svc") ? classes?.length : choice.endsWith("svr") && labels === "number"),
    metric: (choice) => REGRESSION_METRICS.includes(choice) === type.endsWith("svr"),
    kernel: (choice) => choice !== "precomputed" || !table,
  };
  if (name === "test_dataset") return tests;
  if (kind === "label") return (classes ?? []).map(({ label }) => String(label));
  if (kind === "flag" && !TICKS[name]) return [["true", "Yes"], ["false", "No"]];
  if (kind !== "choice") return null;
  return namedChoices(choices.filter(suits[name] ?? ((choice) => choice !== "auto")));
}

/** @param {Form} form */
export const offered = (form) => form.parameters.filter((parameter) => applies(form, parameter));

/** @type {(form: Form, parameter: Parameter) => unknown} Undefined if its field shows none. */
function givenValue(form, parameter) {
  const { name, kind, choices: words = [] } = parameter;
  const value = form.values[name];
  const menu = choicesOf(form, parameter);
  if (!value || !String(value).trim()) return undefined;
  if (menu && !menu.some((choice) => pairOf(choice)[0] === value)) return undefined;
  if (TICKS[name]) return TICKS[name].value;
  if (kind === "flag") return value === "true";
  if (kind !== "number" && kind !== "integer") return value;
  return words.includes(value.trim()) ? value.trim() : Number(value);
}

/** @param {Form} form Those whose parameter applies, and is left to the search. */
const offeredRivals = (form) => RIVALS.filter(({ name }) => form.values.search &&
  form.dataset.labels !== "none" && !form.values[name] &&
  offered(form).some((parameter) => parameter.name === name));

/** @param {Form} form */
export const rivalTicks = (form) =>
  offeredRivals(form).map(({ name, label }) => checkbox(form.values, `try ${name}`, label));

/** @param {Form} form Only what is on screen. */
export function specOf(form) {
  /** @type {Values} */
  const spec = { dataset: form.dataset.id };
  for (const parameter of offered(form)) {
    const [outer, member] = parameter.name.split(".");
    const value = givenValue(form, parameter);
    if (value !== undefined) spec[outer] = member ? { ...spec[outer], [member]: value } : value;
  }
  const rivals = offeredRivals(form).filter(({ name }) => form.values[`try ${name}`]);
  if (spec.search && rivals.length) {
    spec.search = [{}, ...rivals.map(({ name, value }) => ({ [name]: value }))]
      .map((settings) => ({ ...settings, search: "auto" }));
  }
  return spec;
}

/** @type {(form: Form, parameter: Parameter) => string} */
function defaultText(form, parameter) {
  const { name, kind } = parameter;
  const value = givenValue(form, parameter) === undefined ? valueAt(form.resolved, name) : null;
  if (value === undefined || value === null) return "";
  if (kind === "flag") return value ? "Yes" : "No";
  if (kind === "choice") return named(value);
  return typeof value === "number" && kind !== "label" ? number(value) : String(value);
}

/**
 * @param {Form} form
 * @param {Parameter} parameter
 * @param {Props} [props]
 */
export function control(form, parameter, props) {
  const { name, kind, choices: words } = parameter;
  const [menu, usual] = [choicesOf(form, parameter), defaultText(form, parameter)];
  const nothing = parameter.default === null && kind !== "label" ? "None" : "Default";
  if (menu) {
    return select(form.values, name, [["", usual ? `Default: ${usual}` : nothing], ...menu], props);
  }
  return kind === "number" || kind === "integer"
    ? numberInput(form.values, name, { placeholder: usual, words })
    : input(form.values, name, { placeholder: usual });
}

/** @type {(form: Form, parameter: Parameter, isExplained?: boolean) => Shape} */
export function parameterField(form, parameter, isExplained = false) {
  const { name, help } = parameter;
  const tick = TICKS[name];
  const shape = tick
    ? checkbox(form.values, name, tick.label, tick.note)
    : field(named(name), control(form, parameter), isExplained && inOwnWords(help));
  return { ...shape, props: { ...shape.props, key: name } };
}
