// A model is trained again on its own data, this time with a limit on its genes.

import { choicesOf, formNamed } from "../core/forms.js";
import { tags } from "../core/view.js";
import { notice } from "../parts/basics.js";
import { modelScreen } from "../parts/model-frame.js";
import { filesOf } from "../parts/records.js";
import { formSentAs, trainingForm } from "../parts/training-form.js";

const { b, p } = tags;
const USUAL_SIZE = 20;

/** The form that made the model, or as much of it as the model records. */
function asTrained({ job_id: jobId, source, options }) {
  const sent = formSentAs(jobId) ?? choicesOf({ ...source, ...options });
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
