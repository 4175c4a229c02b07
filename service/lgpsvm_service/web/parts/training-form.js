// The form that starts a job, for a new model or a panel.

import { path } from "../core/address.js";
import { json } from "../core/api.js";
import { edit, formNamed, ownOptions, reset } from "../core/forms.js";
import { bodyFor } from "../core/inspection.js";
import { state } from "../core/state.js";
import { actionForm, card } from "./basics.js";
import { dataCards } from "./data-form.js";
import { fields, folded, optionField } from "./fields.js";

const MAIN_OPTIONS = ["name", "max_genes", "validation"];

/** The form that a job was sent from, with its files, if this tab sent it since the last reload. */
export const formSentAs = (jobId) => state.forms.get(`job/${jobId}`);

/** `required` names the options that must be filled in. */
export function trainingForm(form, { submit, example, required = [] }) {
  async function work() {
    const sent = { ...form };
    // If the answer is lost, sending the same form again gives the same job.
    const headers = { "Idempotency-Key": sent.requestKey };
    const job = await json("train", { body: await bodyFor("/train", sent), headers });
    edit(formNamed(`job/${job.id}`), sent);
    if (form.requestKey === sent.requestKey) reset(form);
    return path`#/jobs/${job.id}?follow=1`;
  }
  const options = ownOptions("/train");
  const control = (option) => optionField(form, option, { required: required.includes(option[0]) });
  const isMain = ([name]) => MAIN_OPTIONS.includes(name);
  return actionForm(
    { action: `train/${form.name}`, work, submit, busy: "Sending the data…" },
    dataCards(form, { title: "Labelled samples", labels: "needed", example }),
    card(
      "Training",
      fields(options.filter(isMain).map(control)),
      folded("More training options", fields(options.filter((each) => !isMain(each)).map(control))),
    ),
  );
}
