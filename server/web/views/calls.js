// How a program calls a model, with one of its own training rows.

import { card, hint } from "../parts/layout.js";
import { absolute, curlCommand, snippet } from "../parts/snippet.js";
import { extras, featuresOf, rowsBody } from "./predict.js";

/** A row with more is too long to read. */
const MOST_VALUES = 40;

/** @param {unknown} value */
const literal = (value) => (value === null ? "None" : JSON.stringify(value));

/**
 * The body for curl, and the expression for Python.
 * @param {Model} model
 * @param {SampleRow | undefined} example
 */
function exampleRows(model, example) {
  const features = featuresOf(model);
  if (!features || features.length > MOST_VALUES) {
    const file = model.table ? "rows.csv" : "rows.svm";
    return { body: `@${file}`, python: literal(file) };
  }
  const row = features.map(({ name }) => example?.values[name] ?? (model.table ? null : 0));
  const members = features.map(({ name }, place) => `${literal(name)}: ${literal(row[place])}`);
  return {
    body: JSON.stringify(rowsBody(model, [row])),
    python: model.table ? `pandas.DataFrame([{${members.join(", ")}}])` : `[[${row.join(", ")}]]`,
  };
}

/** @type {Panel} */
export function callsPanel({ model, sample }) {
  const { body, python } = exampleRows(model, sample[0]);
  const chances = "probabilities" in extras(model);
  const program = [
    ...python.startsWith("pandas") ? ["import pandas"] : [],
    "import svmpool",
    "",
    `client = svmpool.Client(${literal(absolute(".").replace(/\/$/, ""))})`,
    `rows = ${python}`,
    `print(client.predict(${literal(model.id)}, rows${chances ? ", probabilities=True" : ""}))`,
  ];
  const path = `models/${model.id}/predict${chances ? "?probabilities=true" : ""}`;
  return {
    load: async () => null,
    draw: () => card("Call it from a program",
      hint("Both take your token from SVMPOOL_TOKEN. An alias works in place of the id."),
      snippet("curl", curlCommand(path, body)),
      snippet("Python", program.join("\n"))),
  };
}
