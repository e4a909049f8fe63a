// The result of a profile job: each column's distribution, and how the columns go together.

import { h } from "../lib/dom.js";
import { count, day, digitsFor, number } from "../lib/format.js";
import { bars, histogram } from "../parts/charts.js";
import { button, namedChoices, select } from "../parts/controls.js";
import { heatMap } from "../parts/heatmap.js";
import { card, columns, hint } from "../parts/layout.js";

const COLUMNS_AT_A_TIME = 12;
const MOST_CATEGORIES = 5;
const MOST_RANKED = 10;

/** @param {ColumnProfile} column */
function tile({ name, type, missing, distinct, min, max, mean, histogram: bins, categories }) {
  const [low, high, middle] = [min, max, mean].map((at) =>
    (type === "date" ? day(at) : number(at, digitsFor([min, max]))));
  const range = `${type === "text" ? "Lengths of " : ""}${low} to ${high}, mean ${middle}`;
  const summary = [
    bins ? range : `${count(distinct)} distinct`,
    missing > 0 && `${count(missing)} missing`,
  ];
  return h("div.stack",
    h("h3", name, h("small", summary.filter(Boolean).join(" · "))),
    bins && histogram(`Histogram of ${name}`, bins, type === "date"),
    categories && bars(categories.slice(0, MOST_CATEGORIES)
      .map((item) => ({ name: item.value, value: item.count, text: count(item.count) }))));
}

/**
 * @param {string} title
 * @param {[string, Figure][]} figures From -1 to 1.
 * @param {string} note
 */
function strongest(title, figures, note) {
  const items = figures
    .flatMap(([name, value]) =>
      typeof value === "number" ? [{ name, value: Math.abs(value), text: value.toFixed(2) }] : [])
    .sort((a, b) => b.value - a.value);
  return items.length > 0 && card(title, bars(items.slice(0, MOST_RANKED), 1), hint(note));
}

/** @param {ColumnProfile[]} profiles */
function againstLabel(profiles) {
  /** @type {(key: "separation" | "spearman", note: string) => Child} */
  const by = (key, note) =>
    strongest("Closest to the label", profiles.map((column) => [column.name, column[key]]), note);
  return by("separation", "How well each alone tells the classes apart, from 0 (chance) to 1.") ||
    by("spearman", "Spearman's correlation with the label.");
}

export function profileResult() {
  /** @type {{method: "pearson" | "spearman", shown: number}} */
  const chosen = { method: "pearson", shown: COLUMNS_AT_A_TIME };

  /** @param {NonNullable<Profile["correlation"]["matrix"]>} matrix */
  const correlations = (matrix) => card("Correlations",
    h("div.actions",
      select(chosen, "method", namedChoices(["pearson", "spearman"]), { "aria-label": "Method" })),
    heatMap("Correlations", {
      rows: matrix.columns,
      columns: matrix.columns,
      cell(row, column) {
        const value = matrix[chosen.method][row][column];
        return { text: value?.toFixed(2) ?? "–", heat: value ?? 0 };
      },
    }));

  /** @param {Profile} profile */
  return ({ columns: features, label, unlisted, correlation: { matrix, strongest: pairs } }) => {
    const all = label ? [label, ...features] : features;
    const more = () => (chosen.shown += COLUMNS_AT_A_TIME);
    return [
      card("Distributions",
        h("div.tiles", all.slice(0, chosen.shown).map(tile)),
        h("div.actions",
          all.length > chosen.shown && button("Show more columns", more),
          unlisted > 0 && hint(`${count(unlisted)} more are in the profile job's CSV.`))),
      columns(
        againstLabel(features),
        strongest("Strongest pairs",
          pairs.map((pair) => [pair.columns.join(" and "), pair.pearson]),
          "Pearson's correlation.")),
      matrix
        ? matrix.columns.length > 1 && correlations(matrix)
        : pairs.length > 0 && card("Correlations",
          hint("There are too many columns for a map of every pair. The strongest are above.")),
    ];
  };
}
