// Buttons and fields. A form's values live in an object that its view keeps.

import { filtered, go } from "../lib/address.js";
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
    onclick: (/** @type {MouseEvent} */ { detail: clicks }) => clicks > 1 || act(name, work),
  }, text);
}

/** A double click's first half may put another control under the pointer. That gets no click. */
export function guardDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  addEventListener("click", (event) => {
    const control = /** @type {Element} */ (event.target).closest("a, button");
    if (event.detail < 2) {
      first = control;
    } else if (control && control !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, { capture: true });
}

/**
 * @param {string} section
 * @param {string} id
 * @param {string} question
 * @param {string | false} [obstacle] Why it cannot be deleted now.
 */
export function deleteButton(section, id, question, obstacle) {
  const work = async () => {
    if (!confirm(question)) return;
    await remove(`${section}/${id}`);
    go(section);
  };
  return canWrite() &&
    (obstacle ? h("small", obstacle) : button("Delete", work, { kind: "danger" }));
}

/**
 * @param {string} verb On its button.
 * @param {(() => unknown) | Shape} work Or the reason that it would fail, in the button's place.
 * @param {...Child} content
 */
export function form(verb, work, ...content) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    if (typeof work === "function") act(verb, work);
  };
  const submit = h("button.primary", { "aria-busy": String(isWorking(verb)) }, verb);
  return h("form", { onsubmit }, content,
    typeof work === "function" ? h("div.actions", submit) : work);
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
    const value = target.type === "checkbox" ? target.checked : target.value;
    if (value === (values[name] ?? "")) return;
    values[name] = value;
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
const NUMBER = String.raw`[+\-]?(\d+\.?\d*|\.\d+)([eE](-\d+|\+?[0-2]?\d?\d))?`;

/** @param {{target: HTMLElement}} event A browser cannot point at a field that is folded away. */
const unfold = ({ target }) => target.closest("details")?.setAttribute("open", "");

/**
 * A text field, since one of the type "number" drops keys: it reads 1,5 as 15.
 * @param {Values} values
 * @param {string} name
 * @param {Props} props Its `words` may stand in place of a number.
 */
export const numberInput = (values, name, { words = [], ...props } = {}) =>
  input(values, name, {
    pattern: ` *(${[NUMBER, ...words].join("|")})? *`,
    title: ["A number, such as -1234.5 or 1e-3", ...words].join(", or "),
    oninvalid: unfold,
    ...props,
  });

/** @type {(values: Values, name: string, label: string, note?: string) => Shape} */
export const checkbox = (values, name, label, note) =>
  h("label.check",
    h("input", bound(values, name, { type: "checkbox", checked: Boolean(values[name]) })),
    h("span", label, note && h("small", note)));

/** @type {(keys: string[]) => Choice[]} */
export const namedChoices = (keys) => keys.map((key) => [key, named(key)]);

/** @type {(choice: Choice) => [value: string, text: string]} */
export const pairOf = (choice) => (typeof choice === "string" ? [choice, choice] : choice);

/**
 * @param {Choice[]} choices The first is shown if the value is none of them.
 * @param {Props} props
 */
function menu(choices, props) {
  const pairs = choices.map(pairOf);
  const chosen = pairs.find(([value]) => value === props.value) ?? pairs[0];
  return h("select", { ...props, value: chosen?.[0] },
    pairs.map(([value, text]) => h("option", { value, key: value }, text)));
}

/** @type {(values: Values, name: string, choices: Choice[], props?: Props) => Shape} */
export const select = (values, name, choices, props) => menu(choices, bound(values, name, props));

/**
 * A menu whose choice is part of the view's address.
 * @type {(place: Place, name: string, label: string, choices: Choice[]) => Shape}
 */
export const addressMenu = (place, name, label, choices) =>
  select({ ...place.query }, name, choices, {
    "aria-label": label,
    oninput: null,
    onchange: (/** @type {{target: HTMLSelectElement}} */ { target }) =>
      location.assign(filtered(place, { [name]: target.value })),
  });

/** @type {(title: Child, ...content: Child[]) => Shape} */
export const folded = (title, ...content) => h("details", h("summary", title), content);
