import { address } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, titleOf } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { empty, heading, link, when } from "../parts/layout.js";
import { listQuery, ownerColumn, paged, searchField } from "../parts/list.js";
import { mainScore, targetUnit } from "../parts/scores.js";
import { table } from "../parts/table.js";
import { purpose } from "./model.js";

/** @param {Model} model */
const name = (model) => [
  link("models", model.id, titleOf(model)),
  model.aliases?.map((alias) => [" ", h("span.badge.succeeded", `Live as ${alias}`)]),
  h("small", purpose(model)),
];

/** @param {Model} model */
function scoreCell(model) {
  if (!model.report) return h("small", "Not scored");
  const main = mainScore(model.report, { unit: targetUnit(model) });
  const baseline = main.baseline && h("small", `Baseline ${main.baseline}`);
  return [`${main.name}: ${main.value}`, baseline];
}

/** @param {Model} model */
const vectors = (model) => (model.weights ? "Weights only" : count(model.support_vectors));

/** @param {Model[]} models */
const list = (models) => table("Models", models, [
  { title: "Model", cell: name, class: "name" },
  { title: "Score", cell: scoreCell },
  ownerColumn(),
  { title: "Kernel", cell: (model) => model.type !== "kmeans" && model.kernel, class: "optional" },
  { title: "Vectors", cell: vectors, class: "number optional" },
  { title: "Size", cell: (model) => bytes(model.bytes), class: "number optional" },
  { title: "Made", cell: (model) => when(model.created_at), class: "number optional" },
]);

/**
 * @param {Place} place
 * @returns {View<Page<Model>>}
 */
export const modelsView = (place) => ({
  load: () => get("models", listQuery(place)),
  draw: (page) => [
    heading("Models", null, h("a.button", { href: address("compare") }, "Compare two")),
    h("div.actions", searchField(place)),
    paged(place, page, list, empty("There are no models",
      canWrite() && [h("a", { href: address("datasets") }, "Open a dataset"), " to train one."])),
  ],
});
