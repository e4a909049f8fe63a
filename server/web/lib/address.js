// A view's address is in the fragment: #/jobs/ID?state=failed.

/** @param {Query} values Of a form, where an empty field asks for the default. */
export const filledIn = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));

/**
 * The parameters that have a value, with their question mark.
 * @param {Query} query
 */
export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return given.length ? `?${new URLSearchParams(given.map(([k, v]) => [k, String(v)]))}` : "";
}

/**
 * @param {string} section
 * @param {string | null} [id]
 * @param {Query} [query]
 */
export function address(section, id, query = {}) {
  return `#/${section}${id ? `/${encodeURIComponent(id)}` : ""}${queryText(filledIn(query))}`;
}

/** @type {(...parts: Parameters<typeof address>) => void} */
export const go = (...parts) => location.assign(address(...parts));

/** @returns {Place} The id stays encoded, ready to be part of a request's path. */
export function currentPlace() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id = ""] = path.split("/");
  return { section: section || "jobs", id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @type {(place: Place, changes: Query) => string} The view's first page, with another filter. */
export const filtered = ({ section, id, query }, changes) =>
  address(section, id, { ...query, page: null, ...changes });
