// The small pieces that every screen is made of.

import { act, actionNamed } from "../core/actions.js";
import { tags } from "../core/view.js";
import { forThePage } from "../core/words.js";

const { a, b, bdi, button, dd, div, dl, dt, h1, h2, li, p, section, span, ul } = tags;
const COLOURS = 8;

export const hint = (...text) => span({ class: "hint" }, text);

export const badge = (text, kind = "") => span({ class: `badge ${kind}` }, text);

export const heading = (title, ...more) =>
  div({ class: "heading" }, h1({ tabindex: -1 }, title), more);

export const card = (title, ...contents) =>
  section({ class: "card" }, title && h2(title), contents);

export const row = (...contents) => div({ class: "row" }, contents);

export const notice = (kind, ...contents) => div({ class: `notice ${kind}` }, contents);

export const sentences = (texts) => ul(texts.map((text) => li(forThePage(text))));

/** `pairs` are `[term, value]`. Those without a value are left out. */
export const facts = (pairs) =>
  dl(
    { class: "facts" },
    pairs.map(([term, value]) => value && div({ key: term }, dt(term), dd(value))),
  );

/** A class has the same colour on every screen of a model. One that the model lacks has none. */
export const colourOf = (name, classes) => `colour-${classes.indexOf(name) % COLOURS}`;

export const className = (name, classes) =>
  span({ class: `class-name ${colourOf(name, classes)}` }, bdi(name));

export const classSizes = (classes) =>
  Object.entries(classes).map(([name, size]) =>
    span({ class: "chip" }, bdi(name || "No label"), " ", b(size)),
  );

export const bar = (share, kind = "") =>
  span({ class: `bar ${kind}`, "aria-hidden": "true" }, span({ style: `width: ${100 * share}%` }));

/** Always there, so that a screen reader announces what appears in it. */
export const errorBox = (error, ...remedies) =>
  div({ role: "alert" }, error && notice("error", p(error.message), remedies));

export const errorOf = (action) => errorBox(actionNamed(action).error);

export const linkButton = (text, href, kind = "") => a({ class: `button ${kind}`, href }, text);

export const plainButton = (text, onclick, attributes = {}) =>
  button({ type: "button", onclick, ...attributes }, text);

/** Runs `work` as the action named. It is never disabled, which would lose the focus or a click. */
export const actionButton = (text, action, work, attributes = {}) =>
  plainButton(text, () => act(action, work), {
    ...attributes,
    "aria-disabled": actionNamed(action).isBusy && "true",
  });

/** A form that runs `work` as the action named. `busy` is what it says meanwhile. */
export function actionForm({ action, work, submit, busy, kind = "primary" }, ...contents) {
  const { isBusy, error } = actionNamed(action);
  const onsubmit = (event) => {
    event.preventDefault();
    act(action, work);
  };
  return tags.form(
    { onsubmit },
    div(contents),
    row(
      button({ class: kind, "aria-disabled": isBusy && "true" }, submit),
      span({ role: "status", class: isBusy && "working" }, isBusy && busy),
    ),
    errorBox(error),
  );
}

/** Draws `draw(data)` once there is data, and says why where there is none. */
export function loaded({ data, error }, draw) {
  const isUsable = data && (!error || error.isOutage);
  return div(
    errorBox(error?.isOutage ? { message: `${error.message} Trying again…` } : error),
    isUsable ? div(draw(data)) : !error && p({ class: "working" }, "Loading…"),
  );
}
