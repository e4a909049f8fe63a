// Figures and names, as people read them.

const NOTHING = "–";
const LOCALE = "en";
const WHOLE = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { style: "short" });

/** @type {Record<string, string>} */
const NAMES = {
  c_svc: "Classifier", nu_svc: "Classifier (nu)", one_class: "Outlier detector",
  epsilon_svr: "Regression", nu_svr: "Regression (nu)", kmeans: "K-means", predict: "Prediction",
  mse: "MSE", mae: "MAE", r2: "R²", f1: "F1", roc_auc: "ROC AUC", c: "C",
};

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text One of the server's messages. */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {string} key A type, metric, state or parameter of the API. */
export const named = (key) => NAMES[key] ?? capital(key.replaceAll("_", " "));

/** @type {(metric: string, positive?: Label) => string} With the class that it describes. */
export const namedMetric = (metric, positive) =>
  named(metric) +
  (positive !== undefined && /^(f1|roc_auc)$/.test(metric) ? ` for ${positive}` : "");

/** @param {Figure} value */
export const count = (value) => (typeof value === "number" ? WHOLE.format(value) : NOTHING);

/** @type {(value: number, noun: string, plural?: string) => string} */
export const counted = (value, noun, plural = `${noun}s`) =>
  `${count(value)} ${value === 1 ? noun : plural}`;

/** @param {Figure} value */
export function number(value, digits = 4) {
  if (typeof value !== "number") return NOTHING;
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  if (size && (size < 1e-4 || size >= 1e12)) return rounded.toExponential();
  return size >= 1000 ? count(value) : String(rounded);
}

/** @param {Figure} share */
export const percent = (share, decimals = 1) =>
  typeof share === "number" ? `${(100 * share).toFixed(decimals)}%` : NOTHING;

/** @type {(metric: string, value: Figure) => string} */
export const score = (metric, value) =>
  metric.endsWith("accuracy") ? percent(value) : number(value);

/** @param {string} metric */
export const lowerIsBetter = (metric) => metric === "mse" || metric === "mae";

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
