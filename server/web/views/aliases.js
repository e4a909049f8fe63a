// Whether a model is live, how it got there, and the controls that move an alias.

import { get, post, put, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, named, number } from "../lib/format.js";
import { canWrite } from "../lib/session.js";
import { button, field, folded, form, input } from "../parts/controls.js";
import { card, hint, link, stat, stats, when } from "../parts/layout.js";
import { table } from "../parts/table.js";

const MOST_ALIASES = 1000;
const CAUSES = { set: "Moved here", promotion: "Promoted", rollback: "Rolled back" };

/** @type {(id: string) => string} */
const shortId = (id) => `model ${id.slice(-6)}`;

/** @type {(alias: Alias, model: Model) => Shape} */
function history(alias, model) {
  /** @param {AliasMove} move */
  const target = ({ model: id, deleted }) => {
    if (id === model.id) return "This model";
    return deleted ? `${shortId(id)} (deleted)` : link("models", id, shortId(id));
  };
  return folded(`History of ${alias.name}`, table(`History of ${alias.name}`, alias.history, [
    { title: "When", cell: (move) => when(move.at) },
    { title: "Model", cell: target },
    { title: "How", cell: (move) => CAUSES[move.cause] },
  ]));
}

/** @param {Alias} alias */
function controls({ id, name, model, previous }) {
  const rollBack = () =>
    confirm(`Send all of ${name}'s predictions to its previous model?`) &&
    post(`aliases/${id}/rollback`, { from: model });
  const drop = () =>
    confirm(`Remove ${name} and its history? Programs that predict with it will fail.`) &&
    remove(`aliases/${id}`);
  return h("div.actions",
    previous ? button("Roll back", rollBack, { about: name }) : hint("It has no earlier model."),
    button("Remove alias", drop, { kind: "danger", about: name }));
}

/** @type {(alias: Alias, model: Model) => Child} */
function standing(alias, model) {
  const live = alias.model === model.id;
  return h("div", { key: alias.id },
    live
      ? h("p", "Live as ", h("strong", alias.name), ", moved here ", when(alias.moved_at), ".")
      : h("p", "Was live as ", h("strong", alias.name), ", which now points to ",
        link("models", alias.model, shortId(alias.model)), "."),
    live && canWrite() && controls(alias),
    history(alias, model));
}

/** @type {(model: Model, aliases: Alias[], values: Values) => Shape} */
function mover(model, aliases, values) {
  const move = async () => {
    const name = String(values.alias);
    const taken = aliases.find((alias) => alias.name === name);
    if (taken && !confirm(`Send all of ${name}'s predictions to this model?`)) return;
    await put(`aliases/${encodeURIComponent(name)}`, { model: model.id, from: taken?.model },
      { owner: model.owner });
    values.alias = "";
  };
  return form("Make it live", move,
    field("Alias", input(values, "alias", { required: true, list: "aliases" }),
      "A new name, or one to move here. Programs predict with it in place of the model's id."),
    h("datalist", { id: "aliases" }, aliases
      .filter((alias) => alias.model !== model.id)
      .map(({ name }) => h("option", { value: name, key: name }))));
}

/** @param {Promotion} promotion */
export function promotionCard(promotion) {
  const { alias, promoted, previous } = promotion;
  const metric = named(promotion.metric);
  return card(`${promoted ? "Promoted" : "Not promoted"} to ${alias}`,
    h(promoted ? "p" : "p.notice.warning", promotion.message),
    stats(
      stat("New model", number(promotion.score), metric),
      previous && stat("Live model then", number(previous.score),
        link("models", previous.model, shortId(previous.model))),
      stat("Baseline", number(promotion.baseline), "The best constant answer"),
      stat("Rows", count(promotion.rows), "Unseen in training")));
}

/** @type {Panel} */
export function aliasPanel({ model, job }) {
  /** @type {Values} */
  const values = {};
  const promotion = job?.result?.promotion;
  return {
    load: async () => (await get("aliases", { owner: model.owner, page_size: MOST_ALIASES })).items,
    /** @param {Alias[]} aliases */
    draw(aliases) {
      const own = aliases.filter((alias) => alias.history.some((move) => move.model === model.id));
      const live = own.some((alias) => alias.model === model.id);
      return [
        card(live ? "This model is live" : "This model is not live",
          own.map((alias) => standing(alias, model)),
          canWrite() && folded("Point an alias here", mover(model, aliases, values))),
        promotion && promotionCard(promotion),
      ];
    },
  };
}
