// What surrounds every screen of one model: its title and its tabs.

import { currentPath, path, redirect } from "../core/address.js";
import { json } from "../core/api.js";
import { fetched } from "../core/remote.js";
import { resultOf } from "../core/results.js";
import { tags } from "../core/view.js";
import { count, titleOf } from "../core/words.js";
import { actionButton, badge, className, heading, loaded } from "./basics.js";

const { a, div, nav, p } = tags;
const MOST_CLASSES = 12;
const TABS = {
  "": "Overview",
  genes: "Genes",
  predict: "Predict",
  calls: "Calls",
  evaluate: "Evaluate",
  compare: "Compare",
  adapt: "Adapt",
  panel: "Make a panel",
};

export const modelAddress = (id, tab = "") => path`#/models/${id}` + (tab && `/${tab}`);

export const modelNamed = (id) => fetched(path`models/${id}`);

export const modelBadges = ({ origin, options, is_shareable: isShareable }) => [
  origin === "adapted" && badge("Adapted"),
  origin === "imported" && badge("Imported"),
  options.max_genes && badge("Panel"),
  isShareable && badge("Shareable"),
];

/** Points `name` at a model, which both promotes and rolls back. */
export const pointName = (name, modelId) =>
  json(path`names/${name}`, { method: "PUT", body: { model_id: modelId } });

export const nameButton = (text, name, modelId, attributes) =>
  actionButton(
    text,
    "names",
    () =>
      confirm(`From now on, “${name}” will answer with this model.`) && pointName(name, modelId),
    attributes,
  );

/** Draws `draw(model)` under the model's title. `id` may be a name. */
export function modelScreen(id, draw) {
  const entry = modelNamed(id);
  const { data: model, error, isLoading } = entry;
  if (error && !error.isOutage)
    return [
      heading(error.status === 404 ? "No such model" : "This model cannot be opened"),
      loaded(entry, draw),
      p(a({ href: "#/models" }, "See all models")),
    ];
  // A name may move. What is done from here on must stay with the model that is on the screen.
  if (model && model.id !== id) {
    if (!isLoading) redirect(location.hash.replace(/^#\/models\/[^/?]+/, modelAddress(model.id)));
    return [heading("Model"), loaded({}, draw)];
  }
  return [modelHeading(id, model), loaded(entry, draw)];
}

/** `model` is missing while it loads, and once it has been deleted. */
export function modelHeading(id, model, title = "Model") {
  const current = currentPath().split("/")[2] ?? "";
  const tab = ([name, text]) =>
    a(
      { key: text, href: modelAddress(id, name), "aria-current": name === current && "page" },
      text,
    );
  const tabs = Object.entries(TABS).filter(([name]) => name !== "calls" || resultOf("calls", id));
  return div(
    heading(model ? titleOf(model) : title, model && modelBadges(model)),
    p({ class: "subtitle" }, model && classesOf(model)),
    nav({ class: "tabs", "aria-label": "This model" }, tabs.map(tab)),
  );
}

const classesOf = ({ classes, genes }) => [
  classes.length > MOST_CLASSES
    ? count(classes.length, "class", "classes")
    : classes.map((name) => className(name, classes)),
  ` from ${count(genes.length, "gene")}`,
];
