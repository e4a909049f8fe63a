// Scoring many rows with a model: files, or a stored dataset.

import { filledIn } from "../lib/address.js";
import { download, post, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, counted, namedMetric, stem, titleOf } from "../lib/format.js";
import { redraw } from "../lib/live.js";
import { button, field, select } from "../parts/controls.js";
import { canReadAgain, dropZone, fileRefusal, readingOptions } from "../parts/files.js";
import { card, facts, hint, progressBar, warnings } from "../parts/layout.js";
import { finder, itemChoices } from "../parts/list.js";
import { figuresOf, scoreText, targetUnit } from "../parts/scores.js";
import { extras } from "./predict.js";

/**
 * @typedef {object} Batch
 * @property {string} name
 * @property {File | {dataset: string}} rows
 * @property {Values} options Its own, so that they never reach another file.
 * @property {{query: Query, answer?: Prediction, refusal?: Problem}} [run] The latest.
 */

/** @type {(model: Model, answer: Prediction) => Child} */
function findings(model, { predictions, metrics, warnings: notes = [] }) {
  const isDetector = model.type === "one_class";
  // A detector answers 1 or -1, so other labels cannot judge it.
  const told = notes.filter(({ code }) => !isDetector || code !== "unknown_labels");
  const isJudged = told.length === notes.length && metrics !== undefined;
  return [
    warnings(told),
    h("p", `Scored ${counted(predictions.length, "row")}. `,
      isDetector && `Outliers: ${count(predictions.filter((value) => value !== 1).length)}.`),
    isJudged && [
      facts(figuresOf(metrics).map(([key, value]) =>
        [namedMetric(key, metrics.positive), scoreText(key, value, targetUnit(model))])),
      metrics.rows < predictions.length &&
        hint(`These figures come from only the ${counted(metrics.rows, "row")} with a label.`),
    ],
  ];
}

/** @type {Panel} */
export function scoringPanel({ model }) {
  const path = `models/${model.id}/predict`;
  const datasetFinder = finder("datasets");
  const chosen = { dataset: "" };
  /** @type {Batch[]} */
  let batches = [];

  /** @param {Batch} batch */
  async function score(batch) {
    /** @type {NonNullable<Batch["run"]>} */
    const run = { query: filledIn(batch.options) };
    batch.run = run;
    redraw();
    try {
      run.answer = await post(path, batch.rows, run.query);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      run.refusal = problem;
    }
    redraw();
  }

  /** @param {Pick<Batch, "name" | "rows">[]} sources */
  function begin(sources) {
    batches = sources.map((source) => ({ ...source, options: {} }));
    batches.forEach(score);
  }

  /** @param {Batch} batch An answer in CSV has no room for every warning, so it is asked again. */
  function outcome(batch) {
    const { name, rows, options, run: { query, answer, refusal } = { query: {} } } = batch;
    const again = () => void score(batch);
    const save = () => download(`${stem(name)} predictions.csv`, path,
      { ...query, ...extras(model) }, rows);
    const isCurrent = JSON.stringify(query) === JSON.stringify(filledIn(options));
    return h("div.stack.batch",
      h("h3", name),
      rows instanceof File && model.table && canReadAgain(refusal) &&
        readingOptions(options, "score", again),
      !answer && !refusal && progressBar(`Scoring ${name}`, null),
      isCurrent && refusal && fileRefusal(refusal, options, "score", again),
      isCurrent && answer && [
        findings(model, answer),
        h("div.actions",
          button("Download the predictions", save, { kind: "primary", about: `for ${name}` }),
          hint("As CSV, in the rows' order.")),
      ]);
  }

  /** @param {File[]} files */
  function takeFiles(files) {
    chosen.dataset = "";
    begin(files.map((file) => ({ name: file.name, rows: file })));
  }

  /** @param {Found<Dataset>} found */
  function storedMenu(found) {
    const fitting = found.items.filter(({ format, table }) =>
      format !== "edges" && (table || !model.table));
    const changed = () => begin(fitting.filter(({ id }) => id === chosen.dataset)
      .map((dataset) => ({ name: titleOf(dataset), rows: { dataset: dataset.id } })));
    return datasetFinder.draw(found, field("Or a stored dataset",
      select(chosen, "dataset", [["", "Choose one"], ...itemChoices(fitting)], { changed })));
  }

  const note = model.table ? "Columns are matched by name" : "LIBSVM text, JSON or NumPy";
  return {
    load: datasetFinder.load,
    draw: (found) => card("Score many rows",
      dropZone("Drop files to score, or choose them", `${note}. Labels are optional.`, takeFiles),
      storedMenu(found),
      h("div.stack", { role: "status" }, batches.map(outcome))),
  };
}
