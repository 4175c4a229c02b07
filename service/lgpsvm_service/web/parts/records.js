// What jobs and models have in common: where they came from, and how they are listed and deleted.

import { path, setQuery } from "../core/address.js";
import { request } from "../core/api.js";
import { optionsOf } from "../core/forms.js";
import { fetched, LIST_MILLISECONDS } from "../core/remote.js";
import { tags } from "../core/view.js";
import { filesText, optionTitle, sizeOf, titleOf } from "../core/words.js";
import { actionButton, card, errorOf, hint, loaded } from "./basics.js";
import { pageOffset, pager, table } from "./table.js";

const { a, div, p } = tags;
const PAGE = 20;
const QUESTIONS = {
  models: (title) => `Delete the model “${title}” for good?`,
  jobs: (title) => `Delete the job “${title}” and its uploaded data? Its model stays.`,
};

/** The reading options, and the training options that differ from the defaults, in words. */
export function settingsOf({ source, options }) {
  const schemas = optionsOf("/train");
  return Object.entries({ ...source, ...options })
    .filter(([name]) => name in schemas && !["name", "orientation"].includes(name))
    .filter(([name, value]) => value !== null && value !== schemas[name].default)
    .map(([name, value]) => `${settingTitle(name)}: ${value}`)
    .join(" · ");
}

const settingTitle = (name) => (name === "drop_classes" ? "Left out" : optionTitle(name));

export const filesOf = ({ source }) =>
  [source.data, source.labels, source.gene_map]
    .filter(Boolean)
    .map((lines) => filesText(lines.split("\n")))
    .join(" with ");

/** A list's first cell: the title, and what tells this one from others. */
export const described = (record, href, ...badges) => [
  a({ class: "title", href }, titleOf(record)),
  badges,
  div(
    { class: "clamped" },
    hint([filesOf(record), sizeOf(record.dataset)].filter(Boolean).join(" · ")),
  ),
  div(hint(settingsOf(record))),
];

/** `kind` is "models" or "jobs". It leads to their list. */
export function deleteButton(kind, record, attributes) {
  async function work() {
    if (!confirm(QUESTIONS[kind](titleOf(record)))) return;
    // What someone else has deleted is just as gone.
    await request(path`${kind}/${record.id}`, { method: "DELETE", allow: [404] });
    return location.hash.startsWith(`#/${kind}/`) && `#/${kind}`;
  }
  const label = `Delete ${titleOf(record)}`;
  return actionButton("Delete", kind, work, { "aria-label": label, ...attributes });
}

/** One page of all models or all jobs, kept up with what others do. */
export function recordList(kind, title, columns, every = () => LIST_MILLISECONDS) {
  const offset = pageOffset(PAGE);
  const page = fetched(`${kind}?limit=${PAGE}&offset=${offset}`, every);
  return loaded(page, ({ [kind]: records, total }) => {
    if (offset && offset >= total && !page.isLoading) setQuery({ page: Math.ceil(total / PAGE) });
    if (!total)
      return card(null, p(`No ${kind} yet. `, a({ href: "#/" }, "Train your first model"), "."));
    return card(
      null,
      errorOf(kind),
      table(title, columns, records, ({ id }) => id),
      pager(PAGE, total),
    );
  });
}
