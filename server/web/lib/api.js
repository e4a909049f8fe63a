// The public API, as schema/openapi.yaml describes it. Paths are relative, to work behind a proxy.

import { queryText } from "./address.js";
import { token } from "./session.js";

const POLL_TIMEOUT_MS = 10000;

/** A refusal by the server. The status is 0 if it gave no answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {Partial<Failure>} [failure]
   */
  constructor(status, failure = {}) {
    super(failure.detail ?? `The server ${status ? `answered ${status}` : "does not answer"}`);
    this.status = status;
    this.detail = this.message;
    this.advice = failure.advice;
    this.code = failure.code ?? "";
    this.pointer = failure.pointer;
  }
}

/**
 * @param {number} status
 * @param {string} body Which a proxy may have written.
 */
function refusal(status, body) {
  try {
    return new Problem(status, JSON.parse(body));
  } catch {
    return new Problem(status);
  }
}

export const FILE_CHANGED = "file_changed";

/**
 * A browser will not read a file that has changed since it was chosen, and reports that as it does
 * a lost server.
 * @param {unknown} [body]
 * @returns {Promise<never>}
 */
async function unanswered(body) {
  const isReadable = !(body instanceof Blob) ||
    await body.slice(0, 1).arrayBuffer().then(() => true, () => false);
  throw isReadable ? new Problem(0) : new Problem(400, {
    code: FILE_CHANGED,
    detail: "The file has changed since you chose it",
    advice: "Choose it again",
  });
}

/** @type {(path: string, query: Query) => string} */
const url = (path, query) => `v1/${path}${queryText(query)}`;

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 * @returns {Promise<Blob>}
 */
async function send(path, query, options) {
  const headers = { Authorization: `Bearer ${token()}`, ...options.headers };
  const response = await fetch(url(path, query), { ...options, headers, cache: "no-store" })
    .catch(() => unanswered(options.body));
  const body = await response.blob().catch(() => unanswered());
  if (!response.ok) throw refusal(response.status, await body.text());
  return body;
}

/** @param {Problem} problem Whether asking again may well succeed. */
export const isPassing = ({ status, code }) =>
  !status || (status >= 500 && !code.endsWith("_corrupt"));

/** @type {(body: Blob) => Promise<any>} */
const parse = async (body) => JSON.parse(await body.text() || "null");

/** @type {(path: string, query?: Query) => Promise<any>} */
export const get = (path, query = {}) =>
  // @ts-ignore: TypeScript 4.8 does not know of AbortSignal.timeout
  send(path, query, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) }).then(parse);

/** @type {(path: string) => Promise<unknown>} */
export const remove = (path) => send(path, {}, { method: "DELETE" });

/**
 * @param {string} path
 * @param {Blob | object | null} [content] A file as it is, and anything else as JSON.
 * @param {Query} [query]
 */
export function post(path, content = null, query = {}) {
  return send(path, query, { method: "POST", body: content && bodyOf(content) }).then(parse);
}

/** @param {Blob | object} content */
const bodyOf = (content) => (content instanceof Blob ? untyped(content) : asJson(content));

/** @param {object} value */
const asJson = (value) => new Blob([JSON.stringify(value)], { type: "application/json" });

/**
 * Browsers guess a file's type from its name, and often wrongly. The server looks inside.
 * @param {Blob} file
 */
const untyped = (file) => file.slice(0, file.size, "application/octet-stream");

/**
 * Like post(), but reports how much has been sent.
 * @param {string} path
 * @param {File} file
 * @param {Query} query
 * @param {{progress: (share: number) => void, signal: AbortSignal}} watch
 * @returns {Promise<any>} Null if it was cancelled.
 */
export function upload(path, file, query, { progress, signal }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url(path, query));
    request.setRequestHeader("Authorization", `Bearer ${token()}`);
    request.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    request.onerror = () => unanswered(file).catch(reject);
    request.onabort = () => resolve(null);
    request.onload = () => {
      if (request.status === 201) resolve(JSON.parse(request.responseText));
      else reject(refusal(request.status, request.responseText));
    };
    signal.onabort = () => request.abort();
    request.send(untyped(file));
  });
}

/**
 * Saves an answer as a file. A plain link could not carry the token.
 * @param {string} name
 * @param {string} path
 * @param {Query} [query]
 * @param {Blob | object} [rows] To be posted, and answered in CSV.
 */
export async function download(name, path, query = {}, rows = undefined) {
  const options = rows && { method: "POST", body: bodyOf(rows), headers: { Accept: "text/csv" } };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await send(path, query, options ?? {}));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @type {(path: string, content: object, query?: Query) => Promise<any>} */
export const put = (path, content, query = {}) =>
  send(path, query, { method: "PUT", body: asJson(content) }).then(parse);
