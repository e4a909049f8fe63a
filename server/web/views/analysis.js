// The results of k-means and graph jobs.

import { count, counted, digitsFor, named, number, percent } from "../lib/format.js";
import { bars, plot } from "../parts/charts.js";
import { heatMap } from "../parts/heatmap.js";
import { card, columns, facts, hint, stat, stats } from "../parts/layout.js";

const MOST_CLUSTERS = 50;
const MOST_COORDINATES = 30;
const MOST_DISTANCE_BARS = 20;
const GRAPH_MEASURES = [
  "density", "mean_degree", "efficiency", "clustering", "transitivity", "assortativity",
  "mean_betweenness", "mean_closeness", "triangles", "self_loops", "repeated_edges",
];

/** @type {(value: number, all: number[]) => string} To as many places as the largest needs. */
function coordinate(value, all) {
  const digits = digitsFor(all);
  const step = 10 ** (Math.ceil(Math.log10(Math.max(...all.map(Math.abs)) || 1)) - digits);
  return number(step < 1 ? Math.round(value / step) * step : value, digits);
}

/** @param {Clustering} result A coordinate that is absent is 0. */
function centresCard({ centres: scaled = [], unscaled_centres: unscaled }) {
  const [centres, shown] = [scaled, unscaled ?? scaled].map((list) => list.slice(0, MOST_CLUSTERS));
  const all = [...new Set(shown.flatMap(Object.keys))];
  const names = all.slice(0, MOST_COORDINATES);
  const [values, figures] = [centres, shown].map((list) =>
    names.map((name) => list.map((centre) => centre[name] ?? 0)));
  const offsets = values.map((line) => {
    const middle = (Math.min(...line) + Math.max(...line)) / 2;
    return line.map((value) => value - middle);
  });
  const widest = Math.max(...offsets.flat()) || 1;
  return card("Centres",
    heatMap("Centres", {
      corner: "Cluster →",
      rows: names,
      columns: centres.map((_, cluster) => cluster),
      cell: (row, column) => ({
        text: coordinate(figures[row][column], figures[row]),
        heat: offsets[row][column] / widest,
      }),
    }),
    hint(unscaled ? "In each column's own unit, and a category as its share. " : "As scaled. ",
      "Blue is high for its row, and orange low. ",
      all.length > names.length && `These are ${names.length} of ${count(all.length)}.`));
}

/** @param {Clustering} result */
export function clustersResult(result) {
  const { objective, iterations, converged, rows, sizes, costs, centres } = result;
  const shown = sizes.slice(0, MOST_CLUSTERS).map((value, cluster) =>
    ({ name: `Cluster ${cluster}`, value, text: `${count(value)} (${percent(value / rows)})` }));
  return [
    stats(
      stat("Clusters", count(sizes.length), `of ${counted(rows, "row")}`),
      stat("Cost", number(objective, 6), "the sum of squared distances"),
      stat("Iterations", count(iterations), converged ? "converged" : "stopped before converging"),
      stat("Starts", count(costs.length), `the worst cost ${number(Math.max(...costs), 6)}`)),
    columns(
      card("Rows in each cluster",
        bars(shown), shown.length < sizes.length && hint(`These are the first ${shown.length}.`)),
      centres && centresCard(result)),
  ];
}

/** @param {GraphMeasures["degree_histogram"]} histogram */
function degreesCard(histogram) {
  const points = histogram.map((bin) => ({ x: bin.degree, y: bin.vertices })).filter(({ x }) => x);
  return card("Degrees", plot("Vertices of each degree, on log scales", {
    x: { title: "Degree", log: true },
    y: { title: "Vertices", log: true },
    series: [{ label: "Vertices", points, kind: "dots" }],
  }));
}

/** @param {number[]} pairs */
function distancesCard(pairs) {
  const points = pairs.map((y, index) => ({ x: index + 1, y }));
  return card("Pairs of vertices at each distance", points.length <= MOST_DISTANCE_BARS
    ? bars(points.map(({ x, y }) => ({ name: x, value: y, text: count(y) })))
    : plot("Pairs at each distance", {
      x: { title: "Distance" }, y: { title: "Pairs" }, series: [{ label: "Pairs", points }],
    }));
}

/** @param {GraphMeasures} graph */
export const graphResult = (graph) => [
  stats(
    stat("Vertices", count(graph.vertices)),
    stat("Edges", count(graph.edges)),
    stat("Components", count(graph.components), `${count(graph.largest_component)} in the largest`),
    stat("Average path", number(graph.average_path)),
    stat("Diameter", count(graph.diameter))),
  columns(degreesCard(graph.degree_histogram), distancesCard(graph.distance_histogram)),
  card("Measures", facts(GRAPH_MEASURES.map((key) => [named(key), number(graph[key])]))),
];
