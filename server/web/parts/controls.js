// Buttons and fields. A form's values live in an object that its view keeps.

import { go } from "../lib/address.js";
import { remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { named } from "../lib/format.js";
import { act, isWorking, redraw } from "../lib/live.js";
import { canWrite } from "../lib/session.js";

/**
 * @param {string} text
 * @param {() => unknown} work
 * @param {{kind?: string, about?: string}} options `about` tells a list's buttons apart.
 */
export function button(text, work, { kind, about } = {}) {
  const name = about ? `${text} ${about}` : text;
  return h("button", {
    type: "button",
    key: name,
    class: kind,
    "aria-label": about && name,
    "aria-busy": String(isWorking(name)),
    onclick: () => act(name, work),
  }, text);
}

/**
 * @param {string} section
 * @param {string} id
 * @param {string} question
 */
export const deleteButton = (section, id, question) =>
  canWrite() && button("Delete", async () => {
    if (!confirm(question)) return;
    await remove(`${section}/${id}`);
    go(section);
  }, { kind: "danger" });

/**
 * @param {string} verb On its button.
 * @param {() => unknown} work
 * @param {...Child} content
 */
export function form(verb, work, ...content) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    act(verb, work);
  };
  return h("form", { onsubmit }, content,
    h("div.actions", h("button.primary", { "aria-busy": String(isWorking(verb)) }, verb)));
}

/**
 * @param {Values} values
 * @param {string} name
 * @param {Props} props Its `changed` is called after the value has been stored.
 * @returns {Props}
 */
function bound(values, name, { changed, ...props } = {}) {
  /** @param {{target: HTMLInputElement}} event */
  const store = ({ target }) => {
    values[name] = target.type === "checkbox" ? target.checked : target.value;
    changed?.();
    redraw();
  };
  return { name, value: values[name] ?? "", oninput: store, onchange: store, ...props };
}

/** @type {(label: string, control: Child, note?: Child) => Shape} */
export const field = (label, control, note) =>
  h("label.field", h("span", label), control, note && h("small", note));

/** @type {(values: Values, name: string, props?: Props) => Shape} */
export const input = (values, name, props) =>
  h("input", bound(values, name, { autocomplete: "off", ...props }));

/** @type {(values: Values, name: string) => Shape} */
export const textArea = (values, name) =>
  h("textarea", bound(values, name, { rows: 4, spellcheck: "false" }));

/** A decimal number that a double can hold. */
const NUMBER = String.raw` *([+\-]?(\d+\.?\d*|\.\d+)([eE](-\d+|\+?[0-2]?\d?\d))?)? *`;

/** @param {{target: HTMLElement}} event A browser cannot point at a field that is folded away. */
const unfold = ({ target }) => target.closest("details")?.setAttribute("open", "");

/**
 * A text field, since one of the type "number" drops keys: it reads 1,5 as 15.
 * @type {(values: Values, name: string, props?: Props) => Shape}
 */
export const numberInput = (values, name, props) =>
  input(values, name, {
    pattern: NUMBER, title: "A number, such as -1234.5 or 1e-3", oninvalid: unfold, ...props,
  });

/** @type {(values: Values, name: string, label: string, note?: string) => Shape} */
export const checkbox = (values, name, label, note) =>
  h("label.check",
    h("input", bound(values, name, { type: "checkbox", checked: Boolean(values[name]) })),
    h("span", label, note && h("small", note)));

/** @type {(keys: string[]) => Choice[]} */
export const namedChoices = (keys) => keys.map((key) => [key, named(key)]);

/**
 * @param {Choice[]} choices
 * @param {Props} props
 */
const menu = (choices, props) =>
  h("select", props, choices.map((choice) => {
    const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { value, key: value }, text);
  }));

/** @type {(values: Values, name: string, choices: Choice[], props?: Props) => Shape} */
export const select = (values, name, choices, props) => menu(choices, bound(values, name, props));

/**
 * A menu whose choice is part of the view's address.
 * @type {(place: Place, name: string, label: string, choices: Choice[]) => Shape}
 */
export const addressMenu = ({ section, id, query }, name, label, choices) =>
  menu(choices, {
    "aria-label": label,
    name,
    value: query[name] ?? "",
    onchange: (/** @type {{target: HTMLSelectElement}} */ { target }) =>
      go(section, id, { ...query, page: null, [name]: target.value }),
  });

/** @type {(title: string, ...content: Child[]) => Shape} */
export const folded = (title, ...content) => h("details", h("summary", title), content);

/**
 * Takes a file that is dropped on it, or chosen by mouse or keyboard.
 * @param {string} label
 * @param {string} note
 * @param {(file: File) => unknown} take
 */
export function dropZone(label, note, take) {
  /** @param {FileList | null | undefined} files */
  const chosen = (files) => {
    const file = files?.[0];
    if (file) act(label, () => take(file));
  };
  /** @param {DragEvent} event */
  const drag = (event) => {
    event.preventDefault();
    const zone = /** @type {HTMLElement} */ (event.currentTarget);
    zone.toggleAttribute("data-over", event.type === "dragover");
    if (event.type === "drop") chosen(event.dataTransfer?.files);
  };
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => {
    chosen(target.files);
    target.value = ""; // or the same file, once mended, could not be chosen again
  };
  const busy = String(isWorking(label));
  return h("label.drop", { ondragover: drag, ondragleave: drag, ondrop: drag, "aria-busy": busy },
    h("input.unseen", { type: "file", onchange }), h("strong", label), h("small", note));
}
