// All that the page knows, apart from its address. Screens are drawn from this and nothing else.

const PREFIX = "lgpsvm-";

/** What `keep` stored for this tab, if anything. */
export const kept = (name) => JSON.parse(sessionStorage.getItem(PREFIX + name));

export const state = {
  key: kept("key"),
  /** Whether the service has refused a request for want of the right key. */
  isRefused: false,
  /** By name: the files and choices of each form. See forms.js. */
  forms: new Map(),
  /** By name: the latest calls or evaluation of each model. See results.js. */
  results: new Map(),
  /** By name: what screens have asked the service for. See remote.js. */
  remote: new Map(),
  /** By name: what a button has started, until it succeeds. See actions.js. */
  actions: new Map(),
  /** Counts the events after which the service's answers may be out of date. */
  revision: 0,
};

let draw = null;
let isScheduled = false;
let isClicking = false;

// An answer that arrives between press and release could move the button from under the pointer.
addEventListener("pointerdown", ({ button, target }) => {
  isClicking = button === 0 && target.closest("a, button, label, summary") !== null;
});
for (const type of ["pointerup", "pointercancel", "contextmenu"])
  addEventListener(type, () => {
    isClicking = false;
    setTimeout(redraw); // After the click that follows.
  });

export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** Call this after any change to `state`. */
export function redraw() {
  if (isScheduled || isClicking) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    draw();
  });
}

/** Makes the screen ask the service again. */
export function refresh() {
  state.revision += 1;
  redraw();
}

/** Stores `value` through reloads, until the tab is closed. Returns whether there was room. */
export function keep(name, value) {
  sessionStorage.removeItem(PREFIX + name);
  try {
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
