// The server's messages speak of query parameters, JSON and curl. Here they come to name controls.

import { named, number, sentence } from "./format.js";
import { optionText, READING_OPTIONS, TYPE_OPTIONS } from "./reading.js";

/**
 * The parameters that the training form offers as a tick: what that sends, and what it says.
 * @type {Record<string, {value: string | boolean, label: string, note: string}>}
 */
export const TICKS = {
  search: {
    value: "auto",
    label: "Find the best settings",
    note: "Cross-validates the likely ones, on all workers.",
  },
  probability: { value: true, label: "Give probabilities", note: "How sure each prediction is." },
  class_weight: {
    value: "balanced",
    label: "Balance the classes",
    note: "A rare class counts as much as a common one.",
  },
  importance: { value: true, label: "Rank the columns", note: "How much each of them matters." },
};

/** @typedef {{pointer?: string, isOfFile?: boolean}} Context */

const QUOTED = /"[^"]*"/;
const OPTION = /\b([a-z_]+)=([\w-]*)/;
const COLUMN_LIST = /\b(?:name )?(it|them|the column) in ((?:[a-z]+=(?: or )?)+)/;
const SETTINGS = "class_weight|importance|kernel|metric|precision|probability|scale|search|" +
  "solver|split|target|threshold|type";
const FOR_PROGRAMS = /(?<=^|\. )[^."]*(\bcurl\b|\/v1\/|\bjq\b)(?:[^.]|\.(?! [A-Z]|$))*(\. ?|$)/g;

/** @param {string} name */
const isOption = (name) => Object.keys(READING_OPTIONS).includes(name);

/** @type {(key: string, value: string) => string} */
const settingText = (key, value) =>
  `“${String(TICKS[key]?.value) === value ? TICKS[key].label : `${named(key)}: ${named(value)}`}”`;

/** @param {string} option One that lists columns. */
function columnChoice(option) {
  const [type] = [...TYPE_OPTIONS].find(([, name]) => name === option) ?? [];
  return type ? `the type “${named(type)}”` : "the role “Ignored”";
}

/**
 * The first that matches at a place rewords it, so users' text, which is in quotes, stays.
 * @type {[RegExp, (match: string[], context: Context) => string][]}
 */
const RULES = [
  [RegExp(`"(${SETTINGS})": ("\\w+"|true)|\\b(${SETTINGS}) "(\\w+)"`), ([, key, value, ...bare]) =>
    (key ? settingText(key, value.replaceAll('"', "")) : settingText(bare[0], bare[1]))],
  [RegExp(`\\b([Ll]eave out|trained without) "(${SETTINGS}|bits)"`),
    ([, words, key]) => `${words} “${TICKS[key]?.label ?? named(key)}”`],
  [QUOTED, ([text], { pointer = "" }) => {
    const key = pointer.slice(1).replaceAll("/", ".");
    return key && text === `"${key}"` ? `“${named(key)}”` : text;
  }],
  [COLUMN_LIST, ([, subject, list], { isOfFile }) => {
    const options = list.match(/[a-z]+(?==)/g) ?? [];
    return isOfFile
      ? `name ${subject} in ${options.map((name) => `“${optionText(name, "")}”`).join(" or ")}`
      : `give ${subject} ${options.map(columnChoice).join(" or ")} under “Columns”`;
  }],
  [/\b[Ss]ay(?= "type"| [a-z_]+=)/, ([verb]) => (verb === "Say" ? "Choose" : "choose")],
  [/\bwith ignore=(?=\.|$)/, (_, { isOfFile }) =>
    `with ${isOfFile ? "“Ignore”" : columnChoice("ignore")}`],
  [OPTION, ([text, name, value]) => (isOption(name) ? `“${optionText(name, value)}”` : text)],
  [/\b((c|nu)_svc|(epsilon|nu)_svr|one_class|kmeans|roc_auc|balanced_accuracy|r?mse|map?e|r2)\b/,
    ([key]) => `“${named(key)}”`],
  [/\b(test_dataset|max_iterations|time_limit_s|class_weight|skip_lines|warm_start|average_\w+)\b/,
    ([key]) => `“${isOption(key) ? optionText(key, "") : named(key)}”`],
  [/\b\d(\.\d+)?e[+-]\d\d\b/, ([text]) => number(Number(text), 6)],
];
const ANY_RULE = RegExp(RULES.map(([pattern]) => pattern.source).join("|"), "g");

/**
 * @param {string} text
 * @param {Context} [context] The parameter that it is about, or that its table is not stored.
 * @returns {string} Whole sentences, or nothing.
 */
export function inOwnWords(text, context = {}) {
  const kept = text.replace(FOR_PROGRAMS, "").trim();
  const reworded = kept.replace(ANY_RULE, (...found) => {
    const rest = kept.slice(found[found.length - 2]);
    const [pattern, reword] = RULES.find(([each]) => rest.search(each) === 0) ?? RULES[0];
    return reword(rest.match(pattern) ?? [], context);
  });
  return reworded && sentence(reworded);
}

/**
 * The reading options that a refusal advises, each as [name, value].
 * @param {Failure} refusal
 */
export const advisedOptions = ({ advice = "" }) =>
  [...advice.replace(FOR_PROGRAMS, "").matchAll(RegExp(`${QUOTED.source}|${OPTION.source}`, "g"))]
    .filter(([, name, value]) => value && isOption(name))
    .map(([, name, value]) => [name, value]);
