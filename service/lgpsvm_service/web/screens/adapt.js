import { path } from "../core/address.js";
import { json } from "../core/api.js";
import { ownOptions, setValue } from "../core/forms.js";
import { bodyFor } from "../core/inspection.js";
import { tags } from "../core/view.js";
import { actionForm, card } from "../parts/basics.js";
import { dataCards } from "../parts/data-form.js";
import { fields, optionField } from "../parts/fields.js";
import { modelAddress, modelScreen } from "../parts/model-frame.js";
import { predict, samplesForm } from "../parts/samples.js";

const { p } = tags;
const ROUTE = "/models/{id}/adapt";

export const adaptScreen = (id) =>
  modelScreen(id, (model) => {
    const form = samplesForm();
    async function work() {
      const sent = { ...form };
      const body = await bodyFor(ROUTE, sent, { model });
      const adapted = await json(path`models/${id}/adapt`, { body });
      setValue(form, "name", "");
      // The new model exists by now, so a failure to call must not invite adapting twice.
      return predict(adapted, sent).catch(() => modelAddress(adapted.id));
    }
    return [
      p(
        { class: "lead" },
        "Samples from another lab or platform look unfamiliar to a model, so it withholds their calls. Adapting makes a new model for that lab, and calls these samples with it. Labels are not needed, but a few in each class help.",
      ),
      actionForm(
        { action: `adapt/${id}`, work, submit: "Adapt", busy: "Adapting…" },
        dataCards(form, { title: "The lab's samples", labels: "optional", model }),
        card("The new model", fields(ownOptions(ROUTE).map((option) => optionField(form, option)))),
      ),
    ];
  });
