// Each name, the model that answers to it, and those that did before.

import { path } from "../core/address.js";
import { request } from "../core/api.js";
import { watched } from "../core/remote.js";
import { tags } from "../core/view.js";
import { when } from "../core/words.js";
import { actionButton, badge, card, errorOf, heading, hint, loaded, row } from "../parts/basics.js";
import { estimateText } from "../parts/estimates.js";
import { modelAddress, nameButton } from "../parts/model-frame.js";
import { described } from "../parts/records.js";
import { table } from "../parts/table.js";

const { a, div, p } = tags;
const CAUSES = {
  trained: "Trained under this name",
  imported: "Imported under this name",
  adapted: "Adapted under this name",
  promoted: "Chosen by hand",
  fallback: "Its successor was deleted",
  deleted: "Its model was deleted",
};

export function namesScreen() {
  const { data: known } = watched("models?limit=1000");
  return [
    heading("Names"),
    p(
      { class: "subtitle" },
      "A name points at one model, and programs can ask for the model by it. To promote a model, give it the name on its Overview.",
    ),
    errorOf("names"),
    loaded(watched("names"), ({ names }) =>
      names.length
        ? names.map((entry) => nameCard(entry, known))
        : card(null, p("No model has a name yet.")),
    ),
  ];
}

function nameCard({ name, model_id: current, history }, known) {
  const modelOf = (step) => known?.models.find(({ id }) => id === step.model_id);
  const isDeleted = (step) => known && known.total === known.models.length && !modelOf(step);

  function model(step) {
    if (!step.model_id) return hint("No model");
    const href = modelAddress(step.model_id);
    if (modelOf(step)) return described(modelOf(step), href);
    return isDeleted(step) ? hint("A deleted model") : a({ href }, step.model_id.slice(0, 6));
  }
  function action(step) {
    if (!step.model_id) return null;
    if (step.model_id === current) return step === history[0] && badge("Current", "succeeded");
    return (
      !isDeleted(step) && nameButton("Roll back to this", name, step.model_id, { class: "link" })
    );
  }
  const release = () =>
    confirm(`Stop using the name “${name}”? Its models stay.`) &&
    request(path`names/${name}`, { method: "DELETE", allow: [404] });

  const columns = [
    { title: "Model", cell: model, class: "wide" },
    {
      title: "Balanced accuracy",
      cell: (step) => estimateText(modelOf(step)?.metrics?.balanced_accuracy),
      class: "whole",
    },
    {
      title: "Since",
      cell: ({ at, cause }) => [when(at), div(hint(CAUSES[cause]))],
      class: "whole",
    },
    { title: "Actions", cell: action, class: "actions" },
  ];
  return div(
    { key: name },
    card(
      name,
      table(`History of ${name}`, columns, history),
      row(
        actionButton("Remove the name", "names", release, {
          class: "link",
          "aria-label": `Remove the name ${name}`,
        }),
      ),
    ),
  );
}
