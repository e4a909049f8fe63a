// What a newcomer sees in place of an empty list of jobs.

import { address } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { canWrite } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { submitAndOpen } from "../parts/jobs.js";
import { card, empty, heading, hint } from "../parts/layout.js";
import { uploader } from "../parts/upload.js";

const EXAMPLE_ROWS = 600;

const STEPS = [
  ["Upload a table", "A spreadsheet saved as CSV will do, with its text and its gaps."],
  ["Choose what to predict", "The pool picks the type of model and its settings."],
  ["Use the model", "Read its report, try a row, and get a file back with predictions."],
];

/** Two noisy half circles that no straight line can separate. */
function moons() {
  const jittered = (/** @type {number} */ at) => at + 0.55 * (Math.random() - Math.random());
  const rows = Array.from({ length: EXAMPLE_ROWS }, (_, row) => {
    const angle = Math.PI * Math.random();
    const [x, y] = [Math.cos(angle), Math.sin(angle)];
    const point = row % 2 ? [x, y] : [1 - x, 0.5 - y];
    return [...point.map((at) => jittered(at).toFixed(3)), row % 2 ? "upper" : "lower"].join(",");
  });
  return new Blob([["x,y,moon", ...rows, ""].join("\n")]);
}

async function trainExample() {
  const name = "two moons (generated)";
  const dataset = await post("datasets", moons(), { name, format: "csv", label: "moon" });
  await submitAndOpen({ dataset: dataset.id, name, search: "auto", probability: true });
}

export function firstScreen() {
  const upload = uploader();
  /** @param {PoolWorker[]} workers */
  return (workers) => !canWrite() ? [
    heading("Jobs"),
    empty("There are no jobs", "Your token can look and predict, but cannot make anything."),
  ] : [
    heading("Train your first model", "There are no jobs yet."),
    workers.length === 0 && h("p.notice.warning", "No worker is connected, so jobs will wait. ",
      h("a", { href: address("pool") }, "See how to add one.")),
    h("ol.steps", STEPS.map(([title, text]) => h("li.card", h("h2", title), hint(text)))),
    card("Start with your data", upload()),
    card("Or with an example",
      hint(`Generates ${EXAMPLE_ROWS} points in two classes, and searches for the best model.`),
      h("div.actions", button("Train the example", trainExample, { kind: "primary" }))),
  ];
}
