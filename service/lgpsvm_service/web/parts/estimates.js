// Figures with their intervals, for a model's own estimate and for an evaluation.

import { tags } from "../core/view.js";
import { interval, percent } from "../core/words.js";
import { bar, className, colourOf, hint } from "./basics.js";
import { table } from "./table.js";

const { b, dd, div, dl, dt, h2, span } = tags;

export const decimal = (value) => value.toFixed(2);

/** The service's own headline, so that the page never claims more than the report does. */
export const verdict = ({ claim, headline }) =>
  h2({ class: claim === "better_than_chance" ? "verdict" : "verdict doubtful" }, headline);

export const tiles = (...contents) => dl({ class: "tiles" }, contents);

export const tile = (title, value, detail) => div(dt(title), dd(b(value), hint(detail)));

export const estimateTile = (title, estimate, format = percent) =>
  estimate && tile(title, format(estimate.value), `95% interval ${interval(estimate, format)}`);

export const estimateText = (estimate, format = percent) =>
  estimate
    ? [format(estimate.value), " ", hint(`(${interval(estimate, format)})`)]
    : hint("Unknown");

export function classRates(perClass, classes) {
  const sensitivity = ([name, { sensitivity: rate }]) =>
    span(
      { class: "measured" },
      rate && bar(rate.value, colourOf(name, classes)),
      span(estimateText(rate)),
    );
  const columns = [
    { title: "Class", cell: ([name]) => className(name, classes) },
    { title: "Samples", cell: ([, { samples }]) => samples },
    { title: "Sensitivity", cell: sensitivity },
    { title: "Specificity", cell: ([, { specificity }]) => estimateText(specificity) },
  ];
  return table("Each class", columns, Object.entries(perClass));
}
