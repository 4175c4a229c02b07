// A model is trained again on its own data, this time with a limit on its genes.

import { formNamed } from "../core/forms.js";
import { tags } from "../core/view.js";
import { notice } from "../parts/basics.js";
import { modelScreen } from "../parts/model-frame.js";
import { filesOf } from "../parts/records.js";
import { formSentAs, trainingForm } from "../parts/training-form.js";

const { b, p } = tags;
const USUAL_SIZE = 20;

const asText = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value ?? "")]));

/** The form that made the model, or as much of it as the model records. */
function asTrained({ job_id: jobId, source, options }) {
  // Edits to classes go back word for word, since only the service knows which ones they mean.
  const sent = formSentAs(jobId) ?? { values: asText({ ...source, ...options }) };
  return { ...sent, values: { ...sent.values, name: "", max_genes: String(USUAL_SIZE) } };
}

export const panelScreen = (id) =>
  modelScreen(id, (model) => {
    const form = formNamed(`panel/${id}`, () => asTrained(model));
    return [
      p(
        { class: "lead" },
        "A panel is a new model that needs only a few genes, as for NanoString or qPCR. The genes are chosen without the samples that test them, so its estimate stays honest.",
      ),
      !form.files.data.length &&
        notice(
          "info",
          p(
            "Choose the training data again",
            filesOf(model) && [": ", b(filesOf(model))],
            ". This model's options are filled in.",
          ),
        ),
      trainingForm(form, { submit: "Make the panel", required: ["max_genes"] }),
    ];
  });
