// Controls drawn from the service's schema of each option, so that an option is defined once.

import { edit, setValue } from "../core/forms.js";
import { tags } from "../core/view.js";
import { forThePage, optionTitle } from "../core/words.js";

const { details, div, input, label, option, select, span, summary } = tags;
// No column can be called this, since names are trimmed.
const ANOTHER = " another";

/** A control under its title. `control(attributes)` draws it. */
export const field = (id, title, description, control) =>
  div(
    { class: "field", key: id },
    label({ for: id }, title),
    control({ id, "aria-describedby": description && `${id}-hint` }),
    description && span({ id: `${id}-hint`, class: "hint" }, forThePage(description)),
  );

export const fields = (...contents) => div({ class: "fields" }, contents);

/** `choices` are `[value, text]`. */
export const list = (attributes, choices) =>
  select(
    attributes,
    choices.map(([value, text]) => option({ value }, text)),
  );

/** Fields that most users leave alone. A browser can point at an invalid one only once it shows. */
export const folded = (title, ...contents) => details(summary(title), contents);
addEventListener(
  "invalid",
  ({ target }) => target.closest("details")?.toggleAttribute("open", true),
  true,
);

/** The control for one option of `form`. Left empty, it means the default. */
export function optionField(form, [name, schema], extra = {}) {
  const value = extra.value ?? form.values[name] ?? "";
  const oninput = ({ target }) => setValue(form, name, target.value);
  return field(name, optionTitle(name), schema.description, (named) => {
    const attributes = { ...named, value, oninput, ...extra };
    if (schema.type === "boolean") {
      const choices = [
        ["true", "Yes"],
        ["false", "No"],
      ];
      return list({ ...attributes, value: value || String(schema.default) }, choices);
    }
    if (schema.enum) {
      const choices = schema.enum.map((each) => [each, each.replaceAll("_", " ") || "Detect"]);
      return list({ ...attributes, value: value || (schema.default ?? "") }, choices);
    }
    return input({ autocomplete: "off", ...typeAttributes(schema), ...attributes });
  });
}

function typeAttributes({ type, minimum, maximum, maxLength, default: standard }) {
  if (type === "array") return { placeholder: "Names, with commas between" };
  if (type === "string") return { maxlength: maxLength };
  const step = type === "integer" ? 1 : "any";
  return { type: "number", step, min: minimum, max: maximum, placeholder: standard };
}

/** An option that names something in the file: one of `choices`, or else whatever is typed. */
export function choiceField(form, [name, schema], choices) {
  const value = form.values[name] ?? "";
  const isTyped = form.typed.includes(name);
  const title = optionTitle(name);
  function oninput({ target }) {
    const others = form.typed.filter((each) => each !== name);
    const isAnother = target.value === ANOTHER;
    edit(form, { typed: isAnother ? [...others, name] : others });
    setValue(form, name, isAnother ? "" : target.value);
  }
  // A choice stays, and stays visible, when the file that offered it is replaced.
  const isOffered = isTyped || choices.some(([each]) => each === value);
  const all = [...choices, ...(isOffered ? [] : [[value, value]]), [ANOTHER, "Type another…"]];
  return field(name, title, schema.description, (named) => [
    list({ ...named, value: isTyped ? ANOTHER : value, oninput }, all),
    isTyped &&
      input({
        "aria-label": `Another ${title.toLowerCase()}`,
        autocomplete: "off",
        value,
        oninput: ({ target }) => setValue(form, name, target.value),
      }),
  ]);
}
