// The paged lists of models and jobs.

import { json, latestOnly, request } from "./api.js";
import {
  attempt,
  byId,
  element,
  hint,
  interval,
  linkButton,
  nameOf,
  percent,
  sizeOf,
  table,
  when,
} from "./dom.js";
import { cancelJob, isActive } from "./training.js";

const PAGE = 10;

/**
 * The list of `kind` ("models" or "jobs"). `cells(record, action)` gives a row, where
 * `action(title, run)` makes a button that runs and then calls `onChange`.
 * Returns the function that reloads the list and resolves to the records shown.
 */
function pagedList(kind, headings, cells, onChange) {
  const section = byId(kind);
  const list = section.querySelector(".list");
  const alert = section.querySelector(".error");
  const nextSignal = latestOnly();
  let offset = 0;

  function row(record) {
    const action = (title, run) =>
      linkButton(title, () => attempt(alert, () => run().then(onChange)), {
        id: `${kind}-${title}-${record.id}`,
        ariaLabel: `${title} ${nameOf(record)}`,
      });
    return cells(record, action);
  }

  function pager(shown, total) {
    const turn = (title, step, disabled) =>
      linkButton(title, () => attempt(alert, () => turnBy(step)), {
        id: `${kind}-${title}`,
        disabled,
      });
    const place = hint(`${offset + 1} to ${offset + shown} of ${total}`);
    return element(
      "p",
      { className: "actions" },
      turn("Newer", -PAGE, offset === 0),
      place,
      turn("Older", PAGE, offset + shown >= total),
    );
  }

  function turnBy(step) {
    offset = Math.max(offset + step, 0);
    return reload();
  }

  async function reload() {
    const page = await json(`${kind}?limit=${PAGE}&offset=${offset}`, { signal: nextSignal() });
    const records = page[kind];
    if (!records.length && offset > 0) return turnBy(-PAGE);

    const focused = list.contains(document.activeElement) && document.activeElement.id;
    list.replaceChildren(
      records.length ? table(headings, records.map(row)) : hint(`No ${kind} yet.`),
    );
    if (page.total > PAGE) list.append(pager(records.length, page.total));
    // Redrawing must not throw a keyboard user back to the top of the page.
    if (focused)
      (list.querySelector(`[id="${focused}"]:enabled`) ?? section.querySelector("h2")).focus({
        preventScroll: true,
      });
    return records;
  }
  return reload;
}

async function remove(kind, record, question) {
  return confirm(question) && request(`${kind}/${record.id}`, { method: "DELETE" });
}

const described = (record) => [
  element("b", {}, nameOf(record)),
  element("br"),
  hint(sizeOf(record.dataset)),
];

/** `chosen` has the `id` of the model in use, `use(id)` and `set(model)`. */
export function modelList(chosen, onChange) {
  const cells = (model, action) => {
    const score = model.metrics?.balanced_accuracy;
    return [
      described(model),
      score ? [percent(score.value), " ", hint(interval(score))] : hint("Not validated"),
      when(model.created_at),
      [
        model.id === chosen.id
          ? element("span", { className: "badge" }, "In use")
          : action("Use", () => chosen.use(model.id)),
        action("Delete", async () => {
          const deleted = await remove(
            "models",
            model,
            `Delete the model “${nameOf(model)}” for good?`,
          );
          if (deleted && model.id === chosen.id) chosen.set(null);
        }),
      ],
    ];
  };
  return pagedList("models", ["Model", "Balanced accuracy", "Trained", "Actions"], cells, onChange);
}

export function jobList(onChange) {
  const cells = (job, action) => [
    described(job),
    [
      element("span", { className: `badge ${job.status}` }, job.status),
      job.status === "running" && hint(` ${Math.floor(100 * job.progress.fraction)}%`),
      job.error && element("p", { className: "hint" }, job.error),
    ],
    when(job.created_at),
    isActive(job)
      ? action("Cancel", () => cancelJob(job))
      : action("Delete", () =>
          remove("jobs", job, `Delete the job “${nameOf(job)}” and its uploaded data?`),
        ),
  ];
  return pagedList("jobs", ["Job", "Status", "Submitted", "Actions"], cells, onChange);
}
