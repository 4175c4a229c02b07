// What a screen needs from the service. It asks while it is drawn, and is drawn again on an answer.

import { json } from "./api.js";
import { redraw, state } from "./state.js";

const RETRY_MILLISECONDS = 2000;
export const LIST_MILLISECONDS = 3000;

/**
 * The `data`, `error` and `isLoading` of `load(signal)`, which runs again when `version` changes.
 * The last data stays through an outage and until the next is there, unless `subject` has changed.
 * `every(data)` gives the milliseconds until it is due again; `delay` waits for typing to pause.
 */
export function remote(name, version, load, { every = () => null, delay = 0, subject } = {}) {
  if (!state.remote.has(name)) state.remote.set(name, {});
  const entry = state.remote.get(name);
  if (entry.version === version && !entry.isDue) return entry;

  if (entry.version !== version) entry.error = null;
  if (entry.subject !== subject) entry.data = undefined;
  entry.controller?.abort();
  clearTimeout(entry.timer);
  const controller = new AbortController();
  Object.assign(entry, { version, subject, controller, isLoading: true, isDue: false });

  function settle(outcome, wait) {
    if (controller.signal.aborted) return;
    Object.assign(entry, outcome, { isLoading: false });
    if (wait) entry.timer = setTimeout(fallDue, wait);
    redraw();
  }
  // Only a screen that is still shown asks again, so the others stop polling by themselves.
  function fallDue() {
    entry.isDue = true;
    redraw();
  }
  function start() {
    load(controller.signal).then(
      (data) => settle({ data, error: null }, every(data)),
      (error) => settle({ error }, error.isOutage && RETRY_MILLISECONDS),
    );
  }
  entry.timer = setTimeout(start, delay);
  return entry;
}

/** The answer of a GET route, asked for again on each visit and after each change. */
export const fetched = (path, every) =>
  remote(path, state.revision, (signal) => json(path, { signal }), { every });

/** As `fetched`, and kept up with what others do. */
export const watched = (path) => fetched(path, () => LIST_MILLISECONDS);

/** /health answers 503 when a part is down, and still says which. */
export const health = () =>
  remote("health", 0, (signal) => json("health", { signal, allow: [503] }), {
    every: ({ status }) => (status === "ok" ? 10 : 1) * LIST_MILLISECONDS,
  });

export const apiDocument = () => remote("openapi", 0, (signal) => json("openapi.json", { signal }));
