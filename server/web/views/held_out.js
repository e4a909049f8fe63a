// Which rows a model was scored on, which of them it got wrong, and which columns it needed.

import { download } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, counted, number, titleOf } from "../lib/format.js";
import { bars } from "../parts/charts.js";
import { button } from "../parts/controls.js";
import { card, columns, hint, stat, stats, warnings } from "../parts/layout.js";
import { mainScore, targetUnit } from "../parts/scores.js";
import { table } from "../parts/table.js";

const MOST_COLUMNS = 20;

/** @param {SplitReport} split */
function splitSentences({ by, group, groups, inferred, time, from, duplicates }) {
  return [
    by === "random" && "The rows were shuffled.",
    duplicates && `${counted(duplicates, "duplicate")} stayed with the rows that they repeat.`,
    time && `Each model was scored on rows with a later ${time} than it learnt from` +
      (from === undefined ? "." : `, starting at ${from}.`),
    group && `Rows with the same ${group} stayed together, so the score is for a ${group} that ` +
      `the model has not seen. There were ${counted(groups ?? 0, "group")} to learn from.`,
    inferred && "That column was taken for a group because the label hardly varies within it.",
  ].filter(Boolean).join(" ");
}

/** @type {(model: Model, job: Job | null) => Child} */
function splitCard(model, job) {
  const { split, latest } = model.report ?? {};
  const main = latest && mainScore(latest, { unit: targetUnit(model) });
  return split && card("How it was scored",
    h("p", splitSentences(split)),
    latest && main && [
      stats(stat(`${main.name} on the latest rows`, main.value,
        `${counted(latest.rows, "row")}, with ${latest.time} from ${latest.from}`)),
      hint("That is the score of a model that learnt only from earlier rows."),
    ],
    warnings(job?.warnings.filter(({ code }) => code === "worse_on_latest_rows")));
}

/** @type {(model: Model, mistakes: Mistake[], job: Job | null) => Child} */
function mistakesCard(model, mistakes, job) {
  const isRegression = model.type.endsWith("svr");
  /** @type {(title: string, key: "actual" | "predicted") => Column<Mistake>} */
  const labels = (title, key) => (isRegression
    ? { title, class: "number", cell: (row) => number(Number(row[key])) }
    : { title, cell: (row) => String(row[key]) });
  const save = () => download(`${titleOf(model)} held-out.csv`, `jobs/${job?.id}/output`);
  return card("Rows that it got wrong",
    mistakes.length === 0 ? hint("It got every held-out row right.") :
      h("div.limited", table("Wrong rows", mistakes, [
        mistakes[0].id === undefined
          ? { title: "Row, from 0", class: "number", cell: (row) => count(row.row) }
          : { title: "Id", cell: (row) => row.id },
        labels("Actual", "actual"),
        labels("Predicted", "predicted"),
      ])),
    job?.output_bytes
      ? h("div.actions", button("Download held-out predictions", save))
      : hint("The other held-out predictions were deleted with the job."));
}

/** @type {Panel} */
export const heldOutPanel = ({ model, job }) => ({
  load: async () => null,
  draw: () => model.report?.mistakes &&
    columns(mistakesCard(model, model.report.mistakes, job), splitCard(model, job)),
});

/** @type {Panel} */
export const importancePanel = ({ model, job }) => ({
  load: async () => null,
  draw() {
    const all = model.report?.importance;
    if (!all) {
      return job && /sv[cr]$/.test(model.type) &&
        card("Which columns matter", hint("To find out, train it with “Rank the columns”."));
    }
    return card("Which columns matter",
      bars(all.slice(0, MOST_COLUMNS).map(({ name, drop, spread }) =>
        ({ name, value: drop ?? 0, text: `${number(drop, 3)} ± ${number(spread, 2)}` }))),
      hint("How much worse the held-out score is once a column is shuffled, and how much that ",
        "varies. Columns that say the same thing hide each other's worth.",
        all.length > MOST_COLUMNS && ` These are the first ${MOST_COLUMNS} of ${all.length}.`));
  },
});
