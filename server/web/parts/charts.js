// Charts, drawn by Chart.js in the colours of style.css.

import { h } from "../lib/dom.js";
import { day, digitsFor, number } from "../lib/format.js";
import { newChart } from "./chart_version.js";

const COLOURS = 8;
/** Series that share a colour differ in these, by their names in Chart.js and style.css. */
const MARKERS = ["circle", "triangle", "rect"];

/** @type {WeakMap<HTMLCanvasElement, string>} What each canvas shows. */
const drawn = new WeakMap();

/** @param {string} name */
const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** @param {number} index */
export const colour = (index) => themed(`series-${index % COLOURS}`);

/** @param {number} index How many earlier series have its colour. */
export const repeats = (index) => Math.floor(index / COLOURS) % MARKERS.length;

/**
 * A dashed line to compare with.
 * @type {(label: string, from: Point, to: Point) => Series}
 */
export const guide = (label, from, to) => ({ label, points: [from, to], kind: "guide" });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {any} config
 */
function draw(canvas, config) {
  const content = JSON.stringify(config);
  if (drawn.get(canvas) === content) return;
  drawn.set(canvas, content);
  for (const old of Object.values(Chart.instances)) {
    if (old.canvas === canvas || !old.canvas.isConnected) old.destroy();
  }
  Object.assign(config.options,
    { animation: false, maintainAspectRatio: false, plugins: { legend: { display: false } } });
  const font = getComputedStyle(canvas).fontFamily;
  newChart(canvas, config, { ink: themed("muted"), line: themed("line"), font });
}

/** @type {(description: string, config: object, size?: string) => Shape} */
const chart = (description, config, size) =>
  h("div.chart", { class: size }, h("canvas", {
    role: "img",
    "aria-label": description,
    after: (/** @type {HTMLCanvasElement} */ canvas) => draw(canvas, config),
  }));

/** @param {number} value */
function decade(value) {
  const power = Math.log10(value);
  return Math.abs(power - Math.round(power)) < 1e-9 ? number(value) : null;
}

/** @param {number} most */
const linearTicks = (most) => ({
  /** @type {(value: number, index: number, ticks: (number | {value: number})[]) => string} */
  callback: (value, _, ticks) =>
    number(value, digitsFor(ticks.map((tick) => Object(tick).value ?? tick)) + 1),
  maxTicksLimit: most,
  maxRotation: 0,
  includeBounds: false,
});

/** @param {Axis} axis */
function scale({ title, log, min, max }) {
  const powerOfTen = (/** @type {number} */ power) => Number(`1e${power}`);
  return {
    type: log ? "logarithmic" : "linear",
    title: { display: true, text: title },
    min: log && min ? powerOfTen(Math.floor(Math.log10(min))) : min,
    max: log && max ? powerOfTen(Math.ceil(Math.log10(max))) : max,
    ticks: log ? { callback: decade, maxRotation: 0, autoSkip: false } : linearTicks(7),
  };
}

/**
 * @param {Series} series
 * @param {number} index
 */
function styled({ label, points, kind = "line" }, index) {
  const ink = kind === "guide" ? themed("muted") : colour(index);
  const look = {
    line: { showLine: true, borderWidth: 2, pointRadius: points.length < 25 ? 3 : 0 },
    guide: { showLine: true, borderWidth: 1.5, pointRadius: 0, borderDash: [5, 4] },
    dots: { borderWidth: 0, pointRadius: points.length < 300 ? 3 : 2 },
  }[kind];
  const pointStyle = MARKERS[repeats(index)];
  return { label, data: points, borderColor: ink, backgroundColor: ink, pointStyle, ...look };
}

/** @param {Series[]} series */
const legend = (series) =>
  h("ul.legend", { "aria-label": "Legend" }, series.map(({ label, kind }, index) =>
    h("li", {
      class: kind === "guide" ? kind : MARKERS[repeats(index)],
      style: { "--ink": colour(index) },
    }, label)));

/**
 * @param {string} description
 * @param {{x: Axis, y: Axis, series: Series[], backdrop?: () => HTMLCanvasElement}} content
 */
export function plot(description, { x, y, series, backdrop }) {
  /** @param {{ctx: CanvasRenderingContext2D, chartArea: DOMRect}} on */
  const beforeDraw = ({ ctx, chartArea: { left, top, width, height } }) => {
    if (backdrop) ctx.drawImage(backdrop(), left, top, width, height);
  };
  const drawing = chart(description, {
    type: "scatter",
    data: { datasets: series.map(styled) },
    options: {
      scales: { x: scale(x), y: scale(y) },
      interaction: { mode: "nearest", intersect: false },
    },
    plugins: [{ id: "backdrop", beforeDraw }],
  }, backdrop && "tall");
  return h("div.plot", drawing, series.length > 1 && legend(series));
}

/**
 * @param {string} description
 * @param {{edges: number[], counts: number[]}} bins
 * @param {boolean} areDates
 */
export function histogram(description, { edges, counts }, areDates) {
  const data = counts.map((rows, bin) => ({ x: (edges[bin] + edges[bin + 1]) / 2, y: rows }));
  const look = { backgroundColor: colour(0), barPercentage: 1, categoryPercentage: 0.9 };
  return chart(description, {
    type: "bar",
    data: { datasets: [{ label: "Rows", data, ...look }] },
    options: {
      scales: {
        x: {
          type: "linear", offset: false, min: edges[0], max: edges[counts.length],
          grid: { display: false, offset: false },
          ticks: areDates ? { ...linearTicks(3), callback: day } : linearTicks(5),
        },
        y: { ticks: { ...linearTicks(4), precision: 0 } },
      },
    },
  }, "small");
}

/**
 * A list of amounts, each with a horizontal bar.
 * @param {{name: Child, value: number, text: string}[]} items
 * @param {number} [full] The amount that fills a bar.
 */
export function bars(items, full = Math.max(...items.map((item) => item.value))) {
  return h("dl.bars", items.map(({ name, value, text }) => [
    h("dt", name),
    h("dd.bar", { style: { "--share": Math.max(0, value / (full || 1)) } }),
    h("dd.number", text),
  ]));
}
