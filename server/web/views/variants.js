// A dataset never changes, so another choice of columns is another dataset: a variant of the one
// that was uploaded. The page moves to it unasked, and deletes those that it only passed through.

import { address } from "../lib/address.js";
import { get, post, Problem, remove } from "../lib/api.js";
import { titleOf } from "../lib/format.js";
import { redraw, refresh } from "../lib/live.js";
import { optionsFor, optionText } from "../lib/reading.js";
import { isMine } from "../lib/session.js";
import { openUpload } from "../parts/upload.js";

const MOST_NAME_LENGTH = 120;
const SETTLED_AT_UPLOAD = ["delimiter", "charset"];

/**
 * @typedef {Pick<Table, "columns" | "options">} Reading How a table is read, or is to be.
 * @typedef {{dataset: Dataset, original: Dataset, variants: Dataset[]}} Family
 */

/** @param {Dataset} dataset */
const readingOf = ({ table }) => /** @type {Reading} */ (table);

/** @type {(from: Reading, to: Reading) => string[]} */
function differences(from, to) {
  const before = new Map(from.columns.map((column) => [column.name, column]));
  const columns = to.columns.flatMap(({ name, type, role }) => {
    const old = before.get(name);
    if (role !== old?.role) return role === "ignored" ? `without ${name}` : `${name} as ${role}`;
    return type === old?.type || role === "ignored" ? [] : `${name} as ${type}`;
  });
  const options = [...optionsFor("again"), "time"]
    .filter((name) => (from.options[name] ?? "") !== (to.options[name] ?? ""))
    .map((name) => optionText(name, to.options[name] || "default"));
  return [...columns, ...options];
}

/** @type {(original: Dataset, wanted: Reading) => string} */
function variantName(original, wanted) {
  const name = [...`${titleOf(original)} (${differences(readingOf(original), wanted).join(", ")})`];
  return name.length > MOST_NAME_LENGTH
    ? `${name.slice(0, MOST_NAME_LENGTH).join("")}…)`
    : name.join("");
}

/** @param {Dataset} dataset */
const hasJobs = async ({ id }) => (await get("jobs", { dataset: id, page_size: 1 })).items.length;

/** @param {string} firstId */
export function variantChooser(firstId) {
  let id = firstId;
  /** @type {Family} */
  let family;
  /** The ids of what this visit has uploaded or made. */
  const fresh = new Set(openUpload(id) ? [id] : []);
  /** @type {Reading | null} */
  let wanted = null;
  /** @type {Problem | null} */
  let refusal = null;
  let settled = Promise.resolve();

  /**
   * @param {Reading} reading
   * @param {boolean} replacesOriginal
   * @returns {Promise<Dataset>}
   */
  async function findOrMake(reading, replacesOriginal) {
    const { original, variants } = family;
    const known = [original, ...variants.filter(isMine)]
      .find((each) => !differences(readingOf(each), reading).length);
    if (known) return known;
    // An option that is not given would stay as the original has it.
    const cleared = Object.keys(readingOf(original).options)
      .filter((name) => !SETTLED_AT_UPLOAD.includes(name))
      .map((name) => [name, ""]);
    const made = await post("datasets", null, {
      ...Object.fromEntries(cleared),
      ...reading.options,
      from: original.id,
      name: replacesOriginal ? original.name : variantName(original, reading),
    });
    fresh.add(made.id);
    return made;
  }

  /** @param {Reading} reading */
  async function moveTo(reading) {
    const [{ dataset, original }, startedAt] = [family, location.hash];
    const isSpare = fresh.has(dataset.id) && !await hasJobs(dataset);
    const next = await findOrMake(reading, isSpare && dataset === original);
    if (next.id === dataset.id) return;
    id = next.id;
    if (location.hash === startedAt) history.replaceState(null, "", address("datasets", id));
    await refresh(); // so that no poll asks for what is deleted next
    if (!isSpare) return;
    await remove(`datasets/${dataset.id}`);
    await load();
  }

  /** @param {Reading} reading */
  async function apply(reading) {
    if (reading !== wanted) return;
    try {
      await moveTo(reading);
      refusal = null;
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      refusal = problem;
    }
    if (reading === wanted) wanted = null;
    redraw();
    refresh();
  }

  async function load() {
    /** @type {Dataset} */
    const dataset = await get(`datasets/${id}`);
    /** @type {Dataset[]} */
    const alike = dataset.table ? (await get("datasets", { sha256: dataset.sha256 })).items : [];
    const original = alike.find((each) => each.id === dataset.from) ?? dataset;
    family = { dataset, original, variants: alike.filter(({ from }) => from === original.id) };
    return family;
  }

  return {
    load,
    /** @param {Reading} reading One that is overtaken before its turn is skipped. */
    choose(reading) {
      wanted = reading;
      settled = settled.then(() => apply(reading)).catch(reportError);
    },
    status: () => ({ isReading: wanted !== null, refusal }),
    /** The dataset that is read as the page shows, once there is one. */
    async chosen() {
      await settled;
      if (refusal) throw refusal;
      return family.dataset;
    },
  };
}
