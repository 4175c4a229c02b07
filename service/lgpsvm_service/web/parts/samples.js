// The samples that are given to a model. Predicting, evaluating, comparing and adapting share one
// form, so that a user goes from one to the next without choosing the files again.

import { path } from "../core/address.js";
import { json } from "../core/api.js";
import { formNamed } from "../core/forms.js";
import { bodyFor } from "../core/inspection.js";
import { setResult } from "../core/results.js";
import { filesText, titleOf } from "../core/words.js";
import { modelAddress } from "./model-frame.js";

export const samplesForm = () => formNamed("samples");

/** Whether a result came from the files that the form now holds. */
export const isFromForm = ({ fileIds }) => fileIds === fileIdsOf(samplesForm());

const fileIdsOf = ({ files }) => String([...files.data, ...files.labels].map(({ id }) => id));

const resultFor = (model, form, answer) => ({
  answer,
  model: titleOf(model),
  files: filesText(form.files.data.map((file) => file.path)),
  fileIds: fileIdsOf(form),
  time: Date.now(),
});

/** Explanations come with the calls, so that nothing later needs the file again. */
export const explains = (form, model) => form.values.explain || String(!model.is_format_1);

/** Each of these stores its result, and returns the address that shows it. */
export async function predict(model, form = { ...samplesForm() }) {
  async function ask(explain) {
    const body = await bodyFor("/predict", form, {
      model,
      values: { explain },
      withClasses: false,
    });
    body.append("model", model.id);
    return json("predict", { body });
  }
  const answer = await ask(explains(form, model)).catch((error) => {
    // The service explains fewer samples than it calls, and the user asked only for calls.
    if (error.code === "limit" && !form.values.explain) return ask("false");
    throw error;
  });
  setResult("calls", model.id, resultFor(model, form, answer));
  return modelAddress(model.id, "calls");
}

export async function evaluate(model, other) {
  const form = { ...samplesForm() };
  const against = other?.id;
  const body = await bodyFor("/models/{id}/evaluate", form, { model, values: { against } });
  const answer = await json(path`models/${model.id}/evaluate`, { body });
  const kind = against ? "compare" : "evaluate";
  setResult(kind, model.id, { ...resultFor(model, form, answer), other: other && titleOf(other) });
  return modelAddress(model.id, `${kind}/result`);
}
