import { address } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, named, score, titleOf } from "../lib/format.js";
import { empty, heading, link, when } from "../parts/layout.js";
import { pageQuery, pager, table } from "../parts/table.js";
import { purpose } from "./model.js";
import { metricNames } from "./report.js";

/** @param {Model} model */
const name = (model) => [link("models", model.id, titleOf(model)), h("small", purpose(model))];

/** @param {Model} model */
function mainScore({ report }) {
  if (!report) return h("small", "Not scored");
  const { metrics } = report;
  const [main] = metricNames(metrics);
  return [
    `${named(main)} ${score(main, metrics[main])}`,
    h("small", `Baseline ${score(main, metrics.baseline)}`),
  ];
}

/** @param {Model[]} models */
const list = (models) => table("Models", models, [
  { title: "Model", cell: name, class: "name" },
  { title: "Score", cell: mainScore },
  { title: "Kernel", cell: (model) => model.type !== "kmeans" && model.kernel, class: "optional" },
  { title: "Vectors", cell: (model) => count(model.support_vectors), class: "number optional" },
  { title: "Size", cell: (model) => bytes(model.bytes), class: "number optional" },
  { title: "Made", cell: (model) => when(model.created_at), class: "number optional" },
]);

/**
 * @param {Place} place
 * @returns {View<Page<Model>>}
 */
export const modelsView = (place) => ({
  load: () => get("models", pageQuery(place)),
  draw: (page) => [
    heading("Models", null,
      page.items.length > 1 && h("a.button", { href: address("compare") }, "Compare two")),
    page.items.length
      ? h("div.card.flush", list(page.items))
      : empty("There are no models",
        h("a", { href: address("datasets") }, "Open a dataset"), " to train one."),
    pager(place, page),
  ],
});
