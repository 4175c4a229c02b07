import { formNamed } from "../core/forms.js";
import { tags } from "../core/view.js";
import { heading } from "../parts/basics.js";
import { trainingForm } from "../parts/training-form.js";

const { p } = tags;

export const newModelScreen = () => [
  heading("New model"),
  p(
    { class: "subtitle" },
    "Turn labelled gene-expression data into a tested classifier, then call new samples.",
  ),
  trainingForm(formNamed("training"), { submit: "Train", example: "train" }),
];
