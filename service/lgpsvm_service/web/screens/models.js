import { tags } from "../core/view.js";
import { interval, percent, when } from "../core/words.js";
import { badge, heading, hint, linkButton } from "../parts/basics.js";
import { modelAddress, modelBadges } from "../parts/model-frame.js";
import { deleteButton, described, recordList } from "../parts/records.js";

const { a, b, div } = tags;
const DOUBTS = {
  no_better_than_chance: "No better than chance",
  too_few_samples: "Too few samples",
  confounded: "Class follows batch",
};

function estimate({ metrics, claim }) {
  const score = metrics?.balanced_accuracy;
  const doubt = DOUBTS[claim] && div(badge(DOUBTS[claim], "warning"));
  if (!score) return doubt || hint("Not tested");
  return [b(percent(score.value)), div(hint(interval(score))), doubt];
}

const actions = (model) => [
  a({ href: modelAddress(model.id, "predict") }, "Predict"),
  deleteButton("models", model, { class: "link" }),
];

const COLUMNS = [
  {
    title: "Model",
    cell: (model) => described(model, modelAddress(model.id), modelBadges(model)),
    class: "wide",
  },
  { title: "Balanced accuracy", cell: estimate, class: "whole" },
  { title: "Made", cell: (model) => when(model.created_at), class: "whole" },
  { title: "Actions", cell: actions, class: "actions" },
];

export const modelsScreen = () => [
  heading("Models", linkButton("Import a model", "#/import")),
  recordList("models", "Models", COLUMNS),
];
