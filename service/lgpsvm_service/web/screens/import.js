import { json, Problem } from "../core/api.js";
import { formNamed, multipart, optionsOf, reset, valuesFor } from "../core/forms.js";
import { tags } from "../core/view.js";
import { actionForm, card, heading } from "../parts/basics.js";
import { fields, optionField } from "../parts/fields.js";
import { dropZone } from "../parts/files.js";
import { modelAddress } from "../parts/model-frame.js";

const { p } = tags;

export function importScreen() {
  const form = formNamed("import");
  async function work() {
    if (!form.files.bundle.length) throw new Problem("Choose the model file first.");
    const model = await json("models", {
      body: multipart(form.files, valuesFor("/models", form.values)),
    });
    reset(form);
    return modelAddress(model.id);
  }
  return [
    heading("Import a model"),
    p(
      { class: "subtitle" },
      "Bring in a model that was saved from another server, or trained on the command line.",
    ),
    actionForm(
      { action: "import", work, submit: "Import", busy: "Checking the file…" },
      card(
        null,
        dropZone(form, "bundle", "Model file", "Drop a .joblib file that lgpsvm saved."),
        fields(Object.entries(optionsOf("/models")).map((option) => optionField(form, option))),
      ),
    ),
  ];
}
