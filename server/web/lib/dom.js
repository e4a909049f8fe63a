// Views describe the page with h(), and render() changes only what differs, so that focus, typing
// and selections outlast a poll. Strings become text nodes: nothing here ever parses markup.

/**
 * What a user can change is compared with the element, so that a field shows what is stored.
 * @type {(element: Element, name: string) => boolean}
 */
const isHeld = (element, name) =>
  (name === "value" || name === "checked") && element.matches("input, select, textarea");

/** @type {WeakMap<Node, Map<string, {node: Node, props: Props}>>} */
const rendered = new WeakMap();

/**
 * h("a.button", {href}, "Text"). The properties are optional, and are attributes, except for:
 * `key`, which identifies an item of a list; `on...`; `value` and `checked`; `style`, an object;
 * and `after`, which is called with the element once the page is up to date.
 * @param {string} selector
 * @param {...(Props | Child)} rest
 * @returns {Shape}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const first = rest[0];
  const hasProps = first?.constructor === Object && !("tag" in /** @type {object} */ (first));
  const props = /** @type {Props} */ (hasProps ? rest.shift() : {});
  const className = [...classes, props.class].filter(Boolean).join(" ") || null;
  return { tag, props: { ...props, class: className }, children: /** @type {Child[]} */ (rest) };
}

/**
 * A child without a key is identified by its position, counting absent siblings too.
 * @param {Child} child
 * @param {string} place
 * @returns {[string, Shape | string][]}
 */
function flatten(child, place) {
  if (child === null || child === undefined || typeof child === "boolean") return [];
  if (Array.isArray(child)) return child.flatMap((item, i) => flatten(item, `${place}.${i}`));
  if (typeof child !== "object") return [[place, String(child)]];
  return [[`${child.tag} ${child.props.key ?? place}`, child]];
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {any} value
 */
function setProperty(element, name, value) {
  if (name === "key" || name === "after") return;
  if (name === "style") {
    for (const key in value) element.style.setProperty(key, value[key]);
  } else if (name.startsWith("on")) {
    Reflect.set(element, name, value);
  } else if (isHeld(element, name)) {
    // Writing back what a field already holds would move its caret.
    if (Reflect.get(element, name) !== (value ?? "")) Reflect.set(element, name, value ?? "");
  } else if (value === null || value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * @param {HTMLElement} element
 * @param {Props} before
 * @param {Shape} shape
 */
function update(element, before, { props, children }) {
  render(element, children); // first, since a select's value needs its options
  for (const name in { ...before, ...props }) {
    const differs = before[name] !== props[name] || isHeld(element, name);
    if (differs) setProperty(element, name, props[name]);
  }
  if (props.after) queueMicrotask(() => props.after(element));
}

/**
 * @param {Element} parent
 * @param {Child} content
 */
export function render(parent, content) {
  const wanted = new Map(flatten(content, ""));
  const present = rendered.get(parent) ?? new Map();
  rendered.set(parent, present);
  for (const [key, { node }] of present) {
    if (wanted.has(key)) continue;
    present.delete(key);
    node.remove();
  }

  let next = parent.firstChild;
  for (const [key, shape] of wanted) {
    const isText = typeof shape === "string";
    const old = present.get(key);
    const node = old?.node ?? (isText ? new Text() : document.createElement(shape.tag));
    if (!isText) update(node, old?.props ?? {}, shape);
    else if (node.data !== shape) node.data = shape;
    present.set(key, { node, props: isText ? {} : shape.props });
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
