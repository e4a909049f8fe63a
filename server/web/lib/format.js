// Figures and names, as people read them.

const NOTHING = "–";
const LOCALE = "en";
const WHOLE = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 4 });
const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { style: "short" });
const OF_ONE_CLASS = /^(f1|roc_auc|(average_)?precision|recall)$/;

/** @type {Record<string, string>} */
const NAMES = {
  c_svc: "Classifier", nu_svc: "Classifier (nu)", one_class: "Outlier detector",
  epsilon_svr: "Regression", nu_svr: "Regression (nu)", kmeans: "K-means", predict: "Prediction",
  mse: "MSE", mae: "MAE", r2: "R²", f1: "F1", roc_auc: "ROC AUC", c: "C", rmse: "RMSE",
  mape: "Relative error", rbf: "RBF", poly: "Polynomial", minmax: "Min-max", smo: "SMO", qr: "QR",
  cpu: "CPU", cuda: "CUDA", opencl: "OpenCL", xrt: "XRT", libsvm: "LIBSVM", svmpool: "svmpool",
  backend: "Back end", positive: "Positive class", class_weight: "Class weights",
  probability: "Probabilities", time_limit_s: "Time limit, in seconds",
  "promote.alias": "Promote to the alias",
};

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text One of the server's messages. */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @type {(key: string) => string} For a type, metric, state or parameter of the API. */
export function named(key) {
  if (Object.keys(NAMES).includes(key)) return NAMES[key];
  const [first, ...rest] = key.split(/[._]/);
  return [rest.length ? named(first) : capital(first), ...rest].join(" ");
}

/** @type {(metric: string, positive?: Label) => string} With the class that it describes. */
export const namedMetric = (metric, positive) =>
  named(metric) + (positive !== undefined && OF_ONE_CLASS.test(metric) ? ` for ${positive}` : "");

/** @param {Figure} value */
export const count = (value) => (typeof value === "number" ? WHOLE.format(value) : NOTHING);

/** @type {(value: number, noun: string, plural?: string) => string} */
export const counted = (value, noun, plural = `${noun}s`) =>
  `${count(value)} ${value === 1 ? noun : plural}`;

/** @param {Figure} value Its whole part keeps every digit, and a year gets no comma. */
export function number(value, digits = 4) {
  if (typeof value !== "number") return NOTHING;
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e15)) {
    return Number(value.toPrecision(digits)).toExponential();
  }
  const rounded = Number(value.toPrecision(Math.max(digits, String(Math.trunc(size)).length)));
  return size < 1e4
    ? String(rounded)
    : rounded.toLocaleString(LOCALE, { maximumFractionDigits: 10 });
}

/** @param {Figure[]} values Enough significant digits to show how they differ. */
export function digitsFor(values) {
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...values.map(Number)));
  const shared = Math.floor(Math.log10(Math.max(high, -low) / (high - low)));
  return Number.isFinite(shared) ? Math.min(Math.max(shared + 2, 4), 15) : 6;
}

/** @param {Figure} share */
export const percent = (share, decimals = 1) =>
  typeof share === "number" ? `${(100 * share).toFixed(decimals)}%` : NOTHING;

/** @type {(metric: string, value: Figure) => string} */
export function score(metric, value) {
  if (/accuracy$|^(mape|precision|recall)$/.test(metric)) return percent(value);
  return metric === "mse" && Number(value) >= 1e7 ? COMPACT.format(Number(value)) : number(value);
}

/** @param {string} metric */
export const lowerIsBetter = (metric) => ["mse", "rmse", "mae", "mape"].includes(metric);

/** @param {Figure} seconds */
export function duration(seconds) {
  if (typeof seconds !== "number") return NOTHING;
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} seconds An estimate, which deserves few digits. */
export function roughDuration(seconds) {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {Figure} size */
export function bytes(size) {
  if (typeof size !== "number") return NOTHING;
  const power = Math.floor(Math.log2(size || 1) / 10);
  return `${number(size / 1024 ** power, 3)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @type {(from: string, to?: string | null) => number} Until now, if there is no end. */
export const secondsBetween = (from, to) =>
  Math.max(0, (to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000;

/** @param {Figure} seconds Since 1970. */
export const day = (seconds) =>
  (typeof seconds === "number" ? new Date(1000 * seconds).toISOString().split("T")[0] : NOTHING);

/** @param {string} time */
export function ago(time) {
  const minutes = Math.floor(secondsBetween(time) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  if (minutes < 24 * 60) return RELATIVE.format(-Math.floor(minutes / 60), "hour");
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** @param {{id: string, name?: string | null}} item Without a name, the start of its id. */
export const titleOf = ({ id, name }) => name || id.replace(/(_\w{8})\w+/, "$1");

/** @param {string} fileName */
export const stem = (fileName) =>
  fileName.replace(/(\.(csv|tsv|txt|json|svm|npy|npz|gz|xz|bz2))+$/i, "");
