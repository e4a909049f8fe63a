// Taking the user's files, and the options for reading them.

import { filledIn } from "../lib/address.js";
import { FILE_CHANGED, isPassing, Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { act } from "../lib/live.js";
import { optionsFor, optionText, READING_OPTIONS } from "../lib/reading.js";
import { advisedOptions } from "../lib/wording.js";
import { button, field, folded, input, select } from "./controls.js";
import { failure } from "./layout.js";

/** @typedef {"upload" | "again" | "score"} Use */

/**
 * Takes files that are chosen by mouse or keyboard, or dropped anywhere on the page.
 * @param {string} label
 * @param {string} note
 * @param {(files: File[]) => unknown} take
 */
export function dropZone(label, note, take) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => {
    const files = Array.from(target.files ?? []);
    target.value = ""; // or the same file, once mended, could not be chosen again
    take(files);
  };
  return h("label.drop", h("input.unseen", { type: "file", multiple: true, onchange }),
    h("strong", label), h("small", note));
}

/** Left alone, a browser would leave the page to show a dropped file. */
export function catchStrayDrops() {
  /** @param {DragEvent} event */
  const onDrag = (event) => {
    const { type, dataTransfer: dragged, target } = event;
    if (!dragged?.types.includes("Files")) return;
    event.preventDefault();
    document.body.toggleAttribute("data-dragging", type === "dragover");
    if (type !== "drop") return;
    const zone = /** @type {Element} */ (target).closest(".drop");
    const chooser = (zone ?? document.querySelector(".drop"))?.querySelector("input");
    if (!chooser) return void act("drop", refuseDrop);
    chooser.files = dragged.files;
    chooser.dispatchEvent(new Event("change"));
    chooser.scrollIntoView({ block: "nearest" });
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, onDrag);
  }
}

function refuseDrop() {
  throw new Problem(400, {
    detail: "This page takes no file",
    advice: "A model's page scores one, and “Datasets” stores one",
  });
}

/**
 * Those that are set also show while it is folded.
 * @param {Values} options
 * @param {Use} use
 * @param {() => unknown} [changed] Called when a field's edit is complete.
 */
export function readingOptions(options, use, changed) {
  /** @type {Record<string, Choice[]>} A graph can be uploaded, but not scored. */
  const more = use === "upload" ? { format: ["edges"] } : {};
  const fields = optionsFor(use).map((name) => {
    const { label, choices, example } = READING_OPTIONS[name];
    return field(label, choices
      ? select(options, name, [...choices, ...more[name] ?? []])
      : input(options, name, { placeholder: example }));
  });
  const set = Object.entries(filledIn(options)).map(([key, value]) => optionText(key, `${value}`));
  return h("div",
    folded("Reading options", h("div.fields", { onchange: changed }, fields)),
    h("small", set.join(" · ")));
}

/**
 * Why a file was refused, with a button for each option that the server advises.
 * @param {Problem} refusal
 * @param {Values} options
 * @param {Use} use
 * @param {() => unknown} again
 */
export function fileRefusal(refusal, options, use, again) {
  const remedies = advisedOptions(refusal)
    .filter(([name, value]) => optionsFor(use).includes(name) && options[name] !== value)
    .map(([name, value]) => button(`Use “${optionText(name, value)}”`, () => {
      options[name] = value;
      again();
    }, { kind: "primary" }));
  return [
    failure(refusal, use !== "again"),
    h("div.actions", remedies, isPassing(refusal) && button("Try again", () => void again())),
  ];
}

/** @param {Problem | undefined} refusal */
export const canReadAgain = (refusal) => refusal?.code !== FILE_CHANGED;
