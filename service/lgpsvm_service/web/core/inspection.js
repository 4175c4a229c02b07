// How the service reads a form's files. It follows from the form, so it is never out of date.

import { json, Problem } from "./api.js";
import { classValues, multipart, valuesFor } from "./forms.js";
import { remote } from "./remote.js";
import { state } from "./state.js";

const TYPING_MILLISECONDS = 250;

const readingValues = (form, model) => [
  ...valuesFor("/inspect", form.values),
  ...(model ? [["model", model.id]] : []),
];

const idsOf = (files) => files.map(({ id }) => id);

const versionOf = (form, values) =>
  JSON.stringify([Object.values(form.files).map(idsOf), values, state.key]);

const inspect = (form, values, signal) =>
  json("inspect", { body: multipart(form.files, values), signal });

function inspected(form, stage, values) {
  const load = (signal) => inspect(form, values, signal);
  // Another matrix starts afresh. Any other change leaves the last preview up meanwhile.
  const options = { subject: String(idsOf(form.files.data)), delay: TYPING_MILLISECONDS };
  return remote(`inspect/${stage}/${form.name}`, versionOf(form, values), load, options);
}

/**
 * `original` is the reading before classes are left out or merged, and `edited` the one after.
 * `error` and `isLoading` are about both. With a `model`, its genes guide the reading.
 */
export function inspectionOf(form, model) {
  if (!form.files.data.length) return {};
  const values = readingValues(form, model);
  const first = inspected(form, "original", values);
  const edits = first.data && !first.error ? classValues(form, first.data.classes) : [];
  const second = edits.length ? inspected(form, "edited", [...values, ...edits]) : first;
  return {
    original: first.data,
    edited: second.data ?? first.data,
    error: second.error,
    isUnreadable: Boolean(first.error),
    isLoading: first.isLoading || second.isLoading,
  };
}

/** The form as a request to `route`. `values` overrule its own. It does not wait for a preview. */
export async function bodyFor(route, form, { model, values, withClasses = true } = {}) {
  if (!form.files.data.length) throw new Problem("Choose the expression data first.");
  const { files } = form;
  const options = valuesFor(route, { ...form.values, ...values });
  if (!withClasses || !classValues(form).length) return multipart(files, options);
  const { original, isLoading, isUnreadable } = inspectionOf(form, model);
  const isCurrent = !isLoading && !isUnreadable;
  const { classes } = isCurrent ? original : await inspect(form, readingValues(form, model));
  return multipart(files, [...options, ...classValues(form, classes)]);
}
