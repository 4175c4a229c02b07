// Form fields built from the OpenAPI schema, so that each option is defined in one place.

import { element, hint } from "./dom.js";

/** A labelled control for one property of a schema. Left empty, it means the default. */
export function optionField(name, property) {
  // An optional value is "this type or null".
  const type = property.anyOf?.find((choice) => choice.type !== "null") ?? property;
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const control = type.enum ? choice(type, property.default) : input(type, property.default);
  Object.assign(control, { name, ariaLabel: title, ariaDescription: property.description });
  return element("label", {}, title, control, hint(property.description));
}

function choice(type, standard) {
  const options = type.enum.map(
    (value) => new Option(value, value, value === standard, value === standard),
  );
  return element("select", {}, options);
}

function input(type, standard) {
  const field = element("input", { autocomplete: "off", placeholder: standard ?? "" });
  if (type.type === "string") return field;
  return Object.assign(field, {
    type: "number",
    step: type.type === "integer" ? 1 : "any",
    min: type.minimum ?? "",
    max: type.maximum ?? "",
  });
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));
