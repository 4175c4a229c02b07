// The address after the #, which names the screen: #/models/ID/calls?show=withheld.

import { redraw } from "./state.js";

/** A template tag that escapes what is put into a path: path`models/${id}`. */
export const path = (texts, ...values) => String.raw(texts, ...values.map(encodeURIComponent));

export const currentPath = () => location.hash.replace(/^#\/?/, "").split("?")[0];

export const currentQuery = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));

export function go(address) {
  location.hash = address;
}

/** As `go`, but Back does not return to the address that is left. */
export const redirect = (address) => location.replace(address);

/** The current address with other values in its query. An empty value is left out. */
function withQuery(changes) {
  const entries = Object.entries({ ...Object.fromEntries(currentQuery()), ...changes });
  const query = String(new URLSearchParams(entries.filter(([, value]) => value)));
  return `#/${currentPath()}${query && "?"}${query}`;
}

/** For searching, sorting and paging, which Back should not have to step through. */
export function setQuery(changes) {
  history.replaceState(null, "", withQuery(changes));
  redraw();
}

/** What stands for each * of `pattern` in the current path, or null if it does not fit. */
export function match(pattern) {
  const found = currentPath().match(`^${pattern.replaceAll("*", "([^/]+)")}$`);
  try {
    return found && found.slice(1).map(decodeURIComponent);
  } catch {
    return null;
  }
}
