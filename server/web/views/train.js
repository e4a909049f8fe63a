// The training form. It sends only what was chosen, and a dry run shows the defaults.

import { get, isPassing, post, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { roughDuration } from "../lib/format.js";
import { once, refresh } from "../lib/live.js";
import { TICKS } from "../lib/wording.js";
import { field, folded, form } from "../parts/controls.js";
import { submitAndOpen } from "../parts/jobs.js";
import { card, failure, hint, warnings } from "../parts/layout.js";
import { finder, itemChoices } from "../parts/list.js";
import { columnsEditor } from "./columns.js";
import { control, offered, parameterField, rivalTicks, specOf } from "./parameters.js";

/** These and the ticks are in sight. Every other parameter is under "More settings". */
const MAIN = ["name", "positive", "clusters", "c", "nu", "epsilon", "gamma", "folds"];
const AMBIGUOUS =
  "These labels could name classes, for a classifier, or be a quantity, for a regression.";

/**
 * @typedef {import("./parameters.js").Form} Form
 * @typedef {object} Preview What the server would make of a job.
 * @property {string} [asked]
 * @property {Values} [spec]
 * @property {Note[]} [warnings]
 * @property {Record<string, number>} [estimates]
 * @property {string[]} [simulated]
 * @property {Failure} [refusal]
 */

/** @type {(spec: object, last: Preview) => Promise<Preview>} */
async function dryRun(spec, last) {
  const asked = JSON.stringify(spec);
  if (asked === last.asked) return last;
  try {
    return { ...await post("jobs", spec, { dry_run: true }), asked };
  } catch (refusal) {
    if (!(refusal instanceof Problem) || isPassing(refusal)) throw refusal;
    return { refusal, asked };
  }
}

/** @param {Preview} preview */
const isTypeAmbiguous = ({ refusal }) => refusal?.code === "ambiguous_type";

/** @type {(preview: Preview, dataset: Dataset) => Child} Below the button, never to move it. */
function notes({ warnings: all, estimates = {}, simulated = [] }, dataset) {
  const known = new Set(dataset.warnings.map((note) => note.message));
  const times = Object.entries(estimates).filter(([backend]) => !simulated.includes(backend));
  const seconds = Math.min(...times.map(([, time]) => time));
  return [
    times.length > 0 && hint(`It is likely to take about ${roughDuration(seconds)}.`),
    warnings(all?.filter((note) => !known.has(note.message))),
  ];
}

/** @param {ReturnType<typeof import("./variants.js").variantChooser>} variants */
export function trainingForm(variants) {
  const [editColumns, testFinder] = [columnsEditor(variants), finder("datasets")];
  const listParameters = once(async () => (await get("parameters")).items);
  /** @type {Values} */
  const values = {};
  /** @type {Values} As they were when a field was last left. Half a number gets no dry run. */
  let entered = {};
  /** @type {Parameter[]} */
  let parameters;
  /** @type {Found<Dataset>} */
  let others;
  /** @type {Dataset[]} The test dataset stays in its menu, whatever is searched for. */
  let chosenTest = [];
  /** @type {Preview} Of the job that names only its dataset. */
  let defaults = {};
  /** @type {Preview} */
  let preview = {};
  /** @type {Values} */
  let resolved = {};

  /** @type {(dataset: Dataset, chosen?: Values) => Form} */
  function formFor(dataset, chosen = values) {
    const tests = itemChoices([...chosenTest, ...others.items]
      .filter((other) => other.id !== dataset.id && other.labels !== "none"));
    const untyped = { values: chosen, dataset, parameters, type: "", resolved, tests };
    return { ...untyped, type: specOf(untyped).type ?? defaults.spec?.type ?? "" };
  }

  function onchange() {
    entered = { ...values };
    chosenTest = [...chosenTest, ...others.items].filter(({ id }) => id === values.test_dataset);
    refresh();
  }

  /** @param {Form} state */
  function fields(state) {
    const all = offered(state);
    /** @param {string[]} names */
    const rows = (names) => names.flatMap((name) => all.filter((each) => each.name === name));
    const [[type], [test]] = [rows(["type"]), rows(["test_dataset"])];
    const [main, ticks] = [rows(MAIN), rows(Object.keys(TICKS))];
    const more = all.filter((each) => ![type, test, ...main, ...ticks].includes(each));
    return {
      main: [
        field("Type", control(state, type, { required: !defaults.spec }),
          isTypeAmbiguous(defaults) && AMBIGUOUS),
        main.map((each) => parameterField(state, each)),
      ],
      ticks: ticks.map((each) => [
        parameterField(state, each),
        each.name === "search" && h("div.stack.indented", rivalTicks(state)),
      ]),
      more: folded("More settings", h("div.fields",
        test && testFinder.draw(others, parameterField(state, test, true)),
        more.map((each) => parameterField(state, each, true)))),
    };
  }

  return {
    /** @param {Dataset} dataset */
    async load(dataset) {
      [parameters, others] = await Promise.all([listParameters(), testFinder.load()]);
      defaults = dataset.labels === "none" ? {} : await dryRun({ dataset: dataset.id }, defaults);
      const state = formFor(dataset, entered);
      const spec = specOf(state);
      const isPlain = !state.type || JSON.stringify(spec) === defaults.asked;
      preview = isPlain ? defaults : await dryRun(spec, preview);
      resolved = preview.spec ?? defaults.spec ?? {};
    },
    /** @param {Dataset} dataset */
    hasClasses: ({ labels, classes }) =>
      labels === "text" || classes?.length === 2 || defaults.spec?.type === "c_svc",
    /** @param {Dataset} dataset */
    draw(dataset) {
      const state = formFor(dataset);
      const { main, ticks, more } = fields(state);
      const editor = dataset.table && editColumns(dataset, !state.type);
      const isCurrent = preview.asked === JSON.stringify(specOf(state));
      const refusal = isCurrent && !isTypeAmbiguous(preview) && preview.refusal;
      const obstacle = editor?.obstacle || (refusal && failure(refusal));
      const train = async () => submitAndOpen(specOf(formFor(await variants.chosen())));
      return card("Train a model",
        form("Train", obstacle || train,
          h("div.columns.apart",
            h("div.stack", { onchange }, h("div.fields", editor?.label, main), ticks, more),
            editor?.columns)),
        notes(preview, dataset));
    },
  };
}
