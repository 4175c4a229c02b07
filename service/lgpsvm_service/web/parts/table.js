// Tables, and the buttons that page through a long one.

import { currentQuery, setQuery } from "../core/address.js";
import { tags } from "../core/view.js";
import { hint, plainButton } from "./basics.js";

const { div, nav, tbody, td, th, thead, tr } = tags;

/**
 * Each of `columns` has a `title` and `cell(item)`, and may have a `class`, or a `head` and its
 * `order` for sorting. On a narrow screen each row is a block, with the titles beside the values.
 */
export function table(name, columns, items, keyOf = () => null) {
  const head = (column) =>
    th(
      { scope: "col", class: column.class, "aria-sort": column.order },
      column.head ?? column.title,
    );
  const cell = (item) => (column) =>
    td({ class: column.class, "data-title": column.title }, div(column.cell(item)));
  return tags.table(
    { class: "list", "aria-label": name },
    thead(tr(columns.map(head))),
    tbody(items.map((item) => tr({ key: keyOf(item) }, columns.map(cell(item))))),
  );
}

/** How many items lie before the page that the address names. */
export function pageOffset(size, total = Infinity) {
  const page = Math.min(parseInt(currentQuery().get("page")) || 1, Math.ceil(total / size));
  return size * Math.max(page - 1, 0);
}

export function pager(size, total) {
  if (total <= size) return null;
  const offset = pageOffset(size, total);
  const turn = (text, step, isAtEnd) =>
    plainButton(text, () => isAtEnd || setQuery({ page: offset / size + 1 + step }), {
      "aria-disabled": isAtEnd && "true",
    });
  const [first, last, all] = [offset + 1, Math.min(offset + size, total), total].map((place) =>
    place.toLocaleString("en"),
  );
  return nav(
    { class: "row pager", "aria-label": "Pages" },
    turn("Previous", -1, offset === 0),
    hint(`${first} to ${last} of ${all}`),
    turn("Next", 1, offset + size >= total),
  );
}
