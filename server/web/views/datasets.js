import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { bytes, count, counted, titleOf } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { empty, heading, link, when } from "../parts/layout.js";
import { listQuery, ownerColumn, paged, searchField } from "../parts/list.js";
import { table } from "../parts/table.js";
import { uploader } from "../parts/upload.js";

/** @param {Dataset} dataset */
function label(dataset) {
  if (dataset.labels === "none") return h("small", "None");
  const values = dataset.classes?.length ?? 0;
  const numbers = values ? counted(values, "different number") : "Numbers";
  const kind = dataset.labels === "text" ? counted(values, "class", "classes") : numbers;
  return dataset.table ? [dataset.table.label, h("small", kind)] : kind;
}

/** @param {Dataset} dataset */
function name(dataset) {
  const warned = dataset.warnings.length > 0 && ` · ${counted(dataset.warnings.length, "warning")}`;
  return [link("datasets", dataset.id, titleOf(dataset)), h("small", dataset.format, warned)];
}

/** @param {Dataset[]} datasets */
const list = (datasets) => table("Datasets", datasets, [
  { title: "Dataset", cell: name, class: "name" },
  { title: "Label", cell: label, class: "name" },
  ownerColumn(),
  { title: "Rows", cell: (dataset) => count(dataset.rows), class: "number" },
  { title: "Features", cell: (dataset) => count(dataset.features), class: "number optional" },
  { title: "Size", cell: (dataset) => bytes(dataset.bytes), class: "number optional" },
  { title: "Uploaded", cell: (dataset) => when(dataset.created_at), class: "number optional" },
]);

/**
 * @param {Place} place
 * @returns {View<Page<Dataset>>}
 */
export function datasetsView(place) {
  const upload = uploader();
  return {
    // A table's variants are listed on its own page, and a search finds them.
    load: () => get("datasets", { originals: !place.query.q, ...listQuery(place) }),
    draw: (page) => [
      heading("Datasets", canWrite() && "Upload one, or open one to train on it."),
      canWrite() && h("div.card", upload()),
      h("div.actions", searchField(place)),
      paged(place, page, list, empty("There are no datasets")),
    ],
  };
}
