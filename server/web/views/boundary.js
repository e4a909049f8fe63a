// What a model of two numbers predicts everywhere, behind a sample of its training rows.

import { post } from "../lib/api.js";
import { once } from "../lib/live.js";
import { colour, plot, repeats } from "../parts/charts.js";
import { card, hint } from "../parts/layout.js";
import { featuresOf, rowsBody } from "./predict.js";

const WIDTH = 160;
const HEIGHT = 100;
const MARGIN = 0.06;
const SHADE = 0.22;

/** @typedef {{axes: Axis[], grid: Label[], series: Series[]}} Boundary */

/**
 * @param {string} title
 * @param {number[]} values
 */
function axisAround(title, values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = MARGIN * (high - low) || 1;
  return { title, min: low - margin, max: high + margin };
}

/** @param {{min: number, max: number}[]} axes The centres of the grid's cells, from the top. */
const gridOver = ([x, y]) => Array.from({ length: WIDTH * HEIGHT }, (_, cell) => [
  x.min + (x.max - x.min) * ((cell % WIDTH) + 0.5) / WIDTH,
  y.max - (y.max - y.min) * (Math.floor(cell / WIDTH) + 0.5) / HEIGHT,
]);

/**
 * @param {Model} model
 * @param {SampleRow[]} sample
 * @returns {Promise<Boundary | null>}
 */
async function loadBoundary(model, sample) {
  const features = featuresOf(model) ?? [];
  const isPlane = features.length === 2 && features.every(({ type }) => type === "number");
  const rows = sample.filter(({ values }) => !Object.values(values).includes(null));
  if (!isPlane || !rows.length || model.type.endsWith("svr")) return null;

  const points = rows.map(({ values }) => features.map(({ name }) => Number(values[name] ?? 0)));
  const axes = features.map(({ name }, side) =>
    axisAround(model.table ? name : `Feature ${name}`, points.map((point) => point[side])));
  const cells = gridOver(axes);
  /** @type {Prediction} */
  const { predictions } =
    await post(`models/${model.id}/predict`, rowsBody(model, [...cells, ...points]));

  // A classifier's rows take the colour of their true class, so that its mistakes show.
  const labels = rows.map((row, index) =>
    String(model.type.endsWith("svc") ? row.label : predictions[cells.length + index]));
  const classes = [...new Set([...labels, ...predictions.map(String)])]
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  /** @type {Series[]} */
  const series = classes.map((label) => ({
    label,
    kind: "dots",
    points: points.filter((_, index) => labels[index] === label).map(([x, y]) => ({ x, y })),
  }));
  return { axes, grid: predictions.slice(0, cells.length), series };
}

/** @param {Boundary} boundary A pixel for each cell of the grid. */
function shading({ grid, series }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const shades = new Map(series.map(({ label }, index) =>
    [label, { fillStyle: colour(index), globalAlpha: SHADE * (1 + repeats(index)) }]));
  grid.forEach((label, cell) => {
    Object.assign(pen, shades.get(String(label)));
    pen.fillRect(cell % WIDTH, Math.floor(cell / WIDTH), 1, 1);
  });
  return canvas;
}

/** @param {Boundary} boundary */
function boundaryCard(boundary) {
  const { axes: [x, y], series } = boundary;
  return card("Decision boundary",
    plot("The decision boundary", { x, y, series, backdrop: () => shading(boundary) }),
    hint("The shading is what the model predicts. The dots are a sample of the training rows."));
}

/** @type {Panel} */
export const boundaryPanel = ({ model, sample }) => ({
  load: once(() => loadBoundary(model, sample)),
  draw: (boundary) => boundary && boundaryCard(boundary),
});
