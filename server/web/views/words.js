// The words that speak most for each class of a linear model of text.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { once } from "../lib/live.js";
import { bars } from "../parts/charts.js";
import { folded } from "../parts/controls.js";
import { card, hint } from "../parts/layout.js";

const WORDS_SHOWN = 10;
const OPEN_CLASSES = 3;
const DIRECTIONS = { up: "Raise the prediction", down: "Lower the prediction" };

/** @type {(classes: ClassWords[], namesColumns: boolean) => Child} */
function lists(classes, namesColumns) {
  const full = Math.max(...classes.map(({ words }) => words[0]?.weight ?? 0));
  return classes.map(({ label, direction, words }) => {
    const title = direction ? DIRECTIONS[direction] : `For ${label}`;
    const list = bars(words.slice(0, WORDS_SHOWN).map(({ column, word, weight }) => ({
      name: namesColumns ? `${column}: ${word}` : word, value: weight, text: number(weight),
    })), full);
    return classes.length > OPEN_CLASSES ? folded(title, list) : h("div", h("h3", title), list);
  });
}

/** @type {Panel} */
export function wordsPanel({ model }) {
  const texts = model.table?.columns.filter(({ type }) => type === "text").length ?? 0;
  const applies = texts > 0 && model.kernel === "linear";
  return {
    load: once(async () => applies ? get(`models/${model.id}/weights`, { machines: false }) : null),
    draw: (weights) => weights && card("Which words matter",
      lists(weights.strongest_words, texts > 1),
      hint("A longer bar moves the answer further when a text has that word.")),
  };
}
