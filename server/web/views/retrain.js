// Training again from a model, on newer rows.

import { titleOf } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { field, form, select } from "../parts/controls.js";
import { submitAndOpen } from "../parts/jobs.js";
import { card, hint } from "../parts/layout.js";
import { finder, itemChoices } from "../parts/list.js";

const HOLDOUT = 0.2;

/** @type {(model: Model) => string | false} */
function obstacle({ settings }) {
  if (!canWrite()) return "Your token cannot start jobs.";
  return ["qr", "gilbert"].includes(settings?.solver) &&
    "This model's solver always starts from nothing. Train a new model on the dataset's page.";
}

/** @type {(model: Model, dataset: Dataset) => boolean} */
const suits = (model, { format, table }) => format !== "edges" && !table === !model.table;

/** @type {Panel} */
export function retrainPanel({ model, job }) {
  const datasetFinder = finder("datasets");
  const values = { dataset: "" };
  // It is scored as its predecessor was, so that the two can be compared.
  /** @type {Values} */
  const { folds, holdout, metric } = job?.spec ?? {};
  const scoring = job || model.type === "one_class" ? { folds, holdout } : { holdout: HOLDOUT };
  const retrain = () => submitAndOpen({
    dataset: values.dataset,
    name: model.name,
    warm_start: model.id,
    ...scoring,
    metric: folds || holdout ? metric : null,
  });

  /** @param {Found<Dataset>} found */
  function controls(found) {
    const choices = itemChoices(found.items.filter((dataset) => suits(model, dataset)));
    return form("Retrain from this model", retrain,
      datasetFinder.draw(found, field("Rows to retrain on",
        select(values, "dataset", [["", "Choose a dataset"], ...choices], { required: true }))),
      hint(`Training begins where ${titleOf(model)} ended, with its settings and its scaling. `,
        "That is quickest if the dataset has the old rows and a few more. This model stays."));
  }

  return {
    load: datasetFinder.load,
    draw: (found) => model.type !== "kmeans" &&
      card("Retrain", obstacle(model) ? hint(obstacle(model)) : controls(found)),
  };
}
