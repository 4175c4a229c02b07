// Calls to the public routes. Paths are relative, so the page also works behind a path prefix.

import { askForKey, currentKey } from "./key.js";

class Unreachable extends Error {
  message = "The service cannot be reached, or a chosen file has changed since you chose it.";
}

/** Whether the same request may work later, as after a restart of the service. */
export const isOutage = (error) => error instanceof Unreachable || error.status >= 500;

/** Fetches with the key, asks again if it is refused, and throws errors in the API's own words. */
export async function request(path, options = {}) {
  const key = currentKey();
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Unreachable();
  });
  if (response.ok) return response;

  const problem = await response.json().catch(() => ({}));
  const detail =
    problem.detail ?? `The service answered ${response.status} ${response.statusText}.`;
  if (response.status !== 401) throw Object.assign(new Error(detail), { status: response.status });
  if (key === currentKey()) await askForKey(detail);
  return request(path, options);
}

export const json = async (path, options) => (await request(path, options)).json();

/** A multipart body of the fields that have a value, so that the service fills in its defaults. */
export function multipart(fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value !== null && value !== "") body.append(name, value);
  }
  return body;
}

/** Returns a function that aborts the last signal it gave and gives a new one. */
export function latestOnly() {
  let controller = null;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
