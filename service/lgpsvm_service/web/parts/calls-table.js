// The table of calls. Its search, filter, order and page are in the address. Only one page of rows
// is in the document, so thousands of calls stay quick.

import { currentQuery, setQuery } from "../core/address.js";
import { tags } from "../core/view.js";
import { count, forThePage, percent } from "../core/words.js";
import { badge, bar, className, colourOf, hint, plainButton } from "./basics.js";
import { field, list } from "./fields.js";
import { modelAddress } from "./model-frame.js";
import { pageOffset, pager, table } from "./table.js";

const { a, b, div, input, p, span } = tags;
const PAGE = 50;
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

const topProbability = (call) => call.probabilities?.[call.top_class] ?? 0;
const novelty = (call) => call.novelty_percentile ?? call.novelty;

const ORDERS = new Map([
  ["sample", (one, other) => byText(one.sample, other.sample)],
  ["call", (one, other) => byText(one.label ?? "", other.label ?? "")],
  ["probability", (one, other) => topProbability(one) - topProbability(other)],
  ["novelty", (one, other) => novelty(one) - novelty(other)],
  ["coverage", (one, other) => one.gene_coverage - other.gene_coverage],
]);

export const isWithheld = (call) => call.label === null;

/** Why a call is withheld, without the figures and the advice that follow. */
export const gistOf = ({ reasons }) =>
  reasons.map((reason) => forThePage(reason).split(/[:.] |\.$/)[0]).join(". ");

/** A sample is addressed by its place in the file, which keeps its name out of the history. */
export const sampleLink = (modelId, call) =>
  a({ href: modelAddress(modelId, `calls/${call.place}`) }, call.sample);

/** The value of `show` in the address that leaves only calls like this one. */
const groupOf = (call) => (isWithheld(call) ? "withheld" : `class:${call.label}`);

/** `calls` are the service's predictions, each with its `place`, counted from 1. */
export function callsTable(modelId, calls, classes) {
  const { search = "", show = "", sort = "" } = Object.fromEntries(currentQuery());
  const sought = search.trim().toLowerCase();
  const shown = calls.filter(
    (call) => (!show || groupOf(call) === show) && call.sample.toLowerCase().includes(sought),
  );
  const order = ORDERS.get(sort.replace("-", ""));
  if (order) shown.sort(sort.startsWith("-") ? (one, other) => order(other, one) : order);

  const offset = pageOffset(PAGE, shown.length);
  const columns = columnsFor(modelId, classes).map((column) => sortable(column, sort));
  const oninput = ({ target }) => setQuery({ search: target.value, page: null });
  return div(
    filters(calls, classes, show),
    div(
      { class: "tools" },
      field("search", "Find a sample", null, (named) =>
        input({ ...named, type: "search", autocomplete: "off", value: search, oninput }),
      ),
      sortList(columns, sort),
      p(
        { role: "status", class: "hint" },
        shown.length < calls.length && `${count(shown.length, "sample")} found`,
      ),
    ),
    shown.length > 0 &&
      table("Calls", columns, shown.slice(offset, offset + PAGE), ({ place }) => place),
    pager(PAGE, shown.length),
  );
}

function filters(calls, classes, show) {
  const groups = Map.groupBy(calls, groupOf);
  const filter = (value, text, size = groups.get(value)?.length ?? 0) =>
    plainButton(
      [text, " ", b(size.toLocaleString("en"))],
      () => setQuery({ show: value, page: null }),
      { "aria-pressed": String(show === value) },
    );
  return div(
    { class: "filters", role: "group", "aria-label": "Show" },
    filter("", "All", calls.length),
    classes.map((name) => filter(`class:${name}`, className(name, classes))),
    filter("withheld", "Withheld"),
  );
}

function sortable(column, sort) {
  const order = { [column.sort]: "ascending", [`-${column.sort}`]: "descending" }[sort];
  const turn = () =>
    setQuery({ sort: sort === column.sort ? `-${sort}` : column.sort, page: null });
  return { ...column, order, head: plainButton(column.title, turn, { class: "sort" }) };
}

/** On a narrow screen the table has no heads to click. */
function sortList(columns, sort) {
  const choices = columns.flatMap(({ title, sort: by }) => [
    [by, `${title}, rising`],
    [`-${by}`, `${title}, falling`],
  ]);
  const oninput = ({ target }) => setQuery({ sort: target.value, page: null });
  const control = (named) =>
    list({ ...named, value: sort, oninput }, [["", "As in the file"], ...choices]);
  return div({ class: "narrow-only" }, field("sort", "Order", null, control));
}

function columnsFor(modelId, classes) {
  const label = (call) =>
    isWithheld(call)
      ? [badge("Withheld", "warning"), " ", hint(gistOf(call))]
      : b(className(call.label, classes));
  function probability(call) {
    if (!call.probabilities) return hint("None under this recipe");
    const text = percent(topProbability(call));
    if (isWithheld(call)) return hint(`${text} ${call.top_class}`);
    return span(
      { class: "measured" },
      bar(topProbability(call), colourOf(call.label, classes)),
      text,
    );
  }
  return [
    { title: "Sample", sort: "sample", cell: (call) => sampleLink(modelId, call), class: "sample" },
    { title: "Call", sort: "call", cell: label, class: "call" },
    { title: "Probability", sort: "probability", cell: probability, class: "whole" },
    { title: "Novelty", sort: "novelty", cell: noveltyText, class: "figure" },
    {
      title: "Gene coverage",
      sort: "coverage",
      cell: (call) => percent(call.gene_coverage),
      class: "figure",
    },
  ];
}

const noveltyText = ({ novelty: distance, novelty_percentile: percentile }) =>
  percentile === null ? distance.toFixed(2) : `${Math.round(percentile)}%`;
