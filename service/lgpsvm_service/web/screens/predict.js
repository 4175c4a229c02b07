import { ownOptions } from "../core/forms.js";
import { actionForm, card } from "../parts/basics.js";
import { dataCards } from "../parts/data-form.js";
import { fields, optionField } from "../parts/fields.js";
import { modelScreen } from "../parts/model-frame.js";
import { explains, predict, samplesForm } from "../parts/samples.js";

export const predictScreen = (id) =>
  modelScreen(id, (model) => {
    const form = samplesForm();
    const control = (option) =>
      optionField(form, option, option[0] === "explain" ? { value: explains(form, model) } : {});
    return actionForm(
      {
        action: `predict/${id}`,
        work: () => predict(model),
        submit: "Get calls",
        busy: "Calling…",
      },
      dataCards(form, { title: "New samples", labels: "unused", model, example: "test" }),
      card("Calling", fields(ownOptions("/predict").map(control))),
    );
  });
