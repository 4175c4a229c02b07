// The files and choices of a form, and the request that they make.

import { clearErrors } from "./actions.js";
import { apiDocument } from "./remote.js";
import { keep, kept, redraw, state } from "./state.js";

const FILE_PARTS = ["data", "labels", "gene_map", "bundle"];
const CLASS_OPTIONS = ["drop_classes", "rename_classes"];

/** Unlike `crypto.randomUUID`, this also works on a page that is served over plain HTTP. */
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const blank = () => ({
  /** By part: a list of `{ file, path, id }`. */
  files: Object.fromEntries(FILE_PARTS.map((part) => [part, []])),
  /** By option: what its control holds. */
  values: {},
  /** The options that are typed, because their list lacks what the user wants. */
  typed: [],
  /** For each class that was edited, `{ name, isDropped, newName }`. */
  classEdits: [],
  /** Changes with every edit, so that only the very same request counts as a repeat. */
  requestKey: randomId(),
});

/** By a form's name: a function that gives what it holds at first, and after a reset. */
const initials = new Map();

/** The form of this name. Its choices outlast a reload; a browser does not let its files. */
export function formNamed(name, initial = () => ({})) {
  initials.set(name, initial);
  if (!state.forms.has(name))
    state.forms.set(name, { ...blank(), ...(kept(`form/${name}`) ?? initial()), name });
  return state.forms.get(name);
}

export function edit(form, changes) {
  Object.assign(form, changes, { name: form.name, requestKey: randomId() });
  const { values, typed, classEdits } = form;
  keep(`form/${form.name}`, { values, typed, classEdits });
  clearErrors();
  redraw();
}

export const reset = (form) => edit(form, { ...blank(), ...initials.get(form.name)() });

export const setValue = (form, option, value) =>
  edit(form, { values: { ...form.values, [option]: value } });

export const setFiles = (form, parts) => edit(form, { files: { ...form.files, ...parts } });

/** A file in a form. Inside a folder its path is its name, since that can name the sample. */
export const chosenFile = (file, path) => ({ file, path: path || file.name, id: randomId() });

/** The JSON schema of each option of a POST route. The service defines them; the page lists none. */
export function optionsOf(route) {
  const { content } = apiDocument().data.paths[route].post.requestBody;
  const { properties } = content["multipart/form-data"].schema;
  return Object.fromEntries(
    Object.entries(properties).filter(([name]) => !FILE_PARTS.includes(name) && name !== "model"),
  );
}

/** The options that say how a file is read, apart from those that the table of classes sets. */
export const readingOptions = () =>
  Object.entries(optionsOf("/inspect")).filter(([name]) => !CLASS_OPTIONS.includes(name));

/** The options that a route has besides those of reading. */
export function ownOptions(route) {
  const reading = optionsOf("/inspect");
  return Object.entries(optionsOf(route)).filter(([name]) => !(name in reading));
}

/** `[option, value]` for each option of `route` that is set. The service fills in the rest. */
export const valuesFor = (route, values) =>
  Object.keys(optionsOf(route))
    .map((option) => [option, String(values[option] ?? "").trim()])
    .filter(([, value]) => value !== "");

/** `[option, value]` for the edits to `classes`. An edit to a class of another file lies idle. */
export function classValues(form, classes) {
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  return form.classEdits.flatMap(({ name, isDropped, newName = "" }) => {
    if (classes && !Object.hasOwn(classes, name)) return [];
    if (isDropped) return [["drop_classes", quoted(name)]];
    return newName.trim() ? [["rename_classes", quoted(`${name}=${newName.trim()}`)]] : [];
  });
}

export function multipart(files, values) {
  const body = new FormData();
  for (const [option, value] of values) body.append(option, value);
  for (const [part, chosen] of Object.entries(files))
    for (const { file, path } of chosen) body.append(part, file, path);
  return body;
}
