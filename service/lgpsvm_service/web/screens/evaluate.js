// The forms that score a model on labelled samples, alone or against another model.

import { setValue } from "../core/forms.js";
import { watched } from "../core/remote.js";
import { resultOf } from "../core/results.js";
import { tags } from "../core/view.js";
import { titleOf } from "../core/words.js";
import { actionForm, card, loaded, notice } from "../parts/basics.js";
import { dataCards } from "../parts/data-form.js";
import { field, list } from "../parts/fields.js";
import { modelAddress, modelScreen } from "../parts/model-frame.js";
import { settingsOf } from "../parts/records.js";
import { evaluate, samplesForm } from "../parts/samples.js";

const { a, p } = tags;

const labelledSamples = (model) =>
  dataCards(samplesForm(), { title: "Labelled samples", labels: "needed", model, example: "test" });

function lastResult(kind, id) {
  const result = resultOf(kind, id);
  return (
    result &&
    notice(
      "info",
      p(a({ href: modelAddress(id, `${kind}/result`) }, `See the last result, on ${result.files}`)),
    )
  );
}

export const evaluateScreen = (id) =>
  modelScreen(id, (model) => [
    p(
      { class: "lead" },
      "Score this model on labelled samples that it was not trained on. Another lab's are the best test.",
    ),
    lastResult("evaluate", id),
    actionForm(
      {
        action: `evaluate/${id}`,
        work: () => evaluate(model),
        submit: "Evaluate",
        busy: "Scoring…",
      },
      labelledSamples(model),
    ),
  ]);

export const compareScreen = (id) =>
  modelScreen(id, (model) => [
    p(
      { class: "lead" },
      "Score this model and another on the same labelled samples, and see where they differ.",
    ),
    lastResult("compare", id),
    loaded(watched("models?limit=1000"), ({ models }) => {
      const others = models.filter((other) => other.id !== id);
      if (others.length) return compareForm(model, others);
      return card(
        null,
        p(
          "There is no other model yet. ",
          a({ href: "#/" }, "Train one"),
          " or ",
          a({ href: "#/import" }, "import one"),
          ".",
        ),
      );
    }),
  ]);

function compareForm(model, others) {
  const form = samplesForm();
  const against = others.find(({ id }) => id === form.values.against);
  const choices = others.map((other) => [
    other.id,
    [titleOf(other), settingsOf(other)].filter(Boolean).join(" · "),
  ]);
  const oninput = ({ target }) => setValue(form, "against", target.value);
  const control = (named) =>
    list({ ...named, required: true, value: against?.id ?? "", oninput }, [
      ["", "Choose a model"],
      ...choices,
    ]);
  return actionForm(
    {
      action: `compare/${model.id}`,
      work: () => evaluate(model, against),
      submit: "Compare",
      busy: "Scoring both…",
    },
    card(null, field("against", "Compare with", null, control)),
    labelledSamples(model),
  );
}
