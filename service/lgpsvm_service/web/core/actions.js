// What a button starts: one run at a time, and its error until the user changes something.

import { currentPath, go } from "./address.js";
import { redraw, refresh, state } from "./state.js";

export const actionNamed = (name) => state.actions.get(name) ?? {};

/** Runs `work`. If that returns an address, goes there, unless the user has moved on. */
export async function act(name, work) {
  if (actionNamed(name).isBusy) return;
  const from = currentPath();
  state.actions.set(name, { isBusy: true });
  redraw();
  try {
    const address = await work();
    state.actions.delete(name);
    if (typeof address === "string" && currentPath() === from) go(address);
  } catch (error) {
    state.actions.set(name, { error });
  }
  refresh();
}

export function clearErrors() {
  for (const [name, { error }] of state.actions) if (error) state.actions.delete(name);
}
