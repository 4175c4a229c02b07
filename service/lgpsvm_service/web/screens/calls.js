// The latest calls of a model. They are drawn from the tab's own copy, so they outlast the input
// file and even the model.

import { setQuery } from "../core/address.js";
import { asHtml, download, openInTab } from "../core/downloads.js";
import { inspectionOf } from "../core/inspection.js";
import { remote } from "../core/remote.js";
import { resultOf, withoutExplanations } from "../core/results.js";
import { tags } from "../core/view.js";
import { count, forThePage, when } from "../core/words.js";
import {
  actionButton,
  card,
  errorOf,
  hint,
  linkButton,
  notice,
  plainButton,
  row,
  sentences,
} from "../parts/basics.js";
import { callsTable, gistOf, isWithheld, sampleLink } from "../parts/calls-table.js";
import { folded } from "../parts/fields.js";
import { modelAddress, modelHeading, modelNamed, modelScreen } from "../parts/model-frame.js";
import { evaluate, isFromForm, samplesForm } from "../parts/samples.js";

const { a, b, div, h2, p, span } = tags;
const MOST_REASONS = 3;
const MOST_NAMED = 10;
const MOST_PRINTED = 200;
// From this many calls on, it is remarkable if all are of one class.
const BATCH = 8;

/** Draws `draw(result, calls, model)`. `model` is missing while it loads, or if it was deleted. */
export function callsFrame(id, draw) {
  const result = resultOf("calls", id);
  if (!result) return modelScreen(id, () => noCalls(id));
  const { data, error } = modelNamed(id);
  const isDeleted = error?.status === 404;
  const model = isDeleted ? null : data;
  const calls = result.answer.predictions.map((call, index) => ({ ...call, place: index + 1 }));
  return [
    modelHeading(id, model, result.model),
    isDeleted &&
      notice("warning", p("This model has been deleted. Its calls can still be saved as CSV.")),
    div(draw(result, calls, model)),
  ];
}

const noCalls = (id) =>
  card(
    "No calls in this tab",
    p("Calls are kept in the browser tab that asked for them, and never on the server."),
    row(linkButton("Call new samples", modelAddress(id, "predict"), "primary")),
  );

export const callsScreen = (id) =>
  callsFrame(id, (result, calls, model) => {
    const { classes, notes } = result.answer;
    const withheld = calls.filter(isWithheld);
    const called = calls.length - withheld.length;
    return [
      card(
        null,
        div(
          { class: "spread" },
          div(
            h2(
              { class: "verdict" },
              `${count(calls.length, "sample")}: ${called.toLocaleString("en")} called, ${withheld.length.toLocaleString("en")} withheld`,
            ),
            hint(`${result.files} · ${when(result.time)}`),
          ),
          saveButtons(result),
        ),
        errorOf("save calls"),
        errorOf("print calls"),
        withheld.length > 0 && withheldNotice(id, withheld),
        oneClassNotice(id, calls),
        model && labelsNotice(model, result),
        notes.length > 0 &&
          folded(`${count(notes.length, "note")} on how the file was read`, sentences(notes)),
      ),
      card(null, callsTable(id, calls, classes), legend(calls)),
    ];
  });

function saveButtons({ answer, model }) {
  const asCsv = () => ({ body: withoutExplanations(answer), headers: { Accept: "text/csv" } });
  const isPrintable =
    answer.predictions.length <= MOST_PRINTED && answer.predictions[0].explanation;
  return row(
    isPrintable &&
      actionButton("Printable pages", "print calls", () => openInTab("calls", asHtml(answer))),
    actionButton(
      "Download CSV",
      "save calls",
      () => download(model, "calls.csv", "calls", asCsv()),
      { class: "primary" },
    ),
  );
}

const adaptLink = (id) => linkButton("Adapt the model to this lab", modelAddress(id, "adapt"));

function withheldNotice(id, withheld) {
  const groups = [
    ...Map.groupBy(withheld, (call) => gistOf(call).replace(/[\d.,]+/g, "")).values(),
  ].sort((one, other) => other.length - one.length);
  function group(calls) {
    const links = calls
      .slice(0, MOST_NAMED)
      .map((call, index) => [index > 0 && ", ", sampleLink(id, call)]);
    const more = calls.length > MOST_NAMED && ` and ${count(calls.length - MOST_NAMED, "other")}`;
    const example = calls.length > 1 && `For example, ${calls[0].sample}. `;
    return div(
      { class: "reason" },
      p(links, more),
      p(example, forThePage(calls[0].reasons.join(" "))),
    );
  }
  const showAll = () => setQuery({ show: "withheld", search: null, page: null });
  return notice(
    "warning",
    p(b(`No call for ${count(withheld.length, "sample")}`)),
    groups.slice(0, MOST_REASONS).map(group),
    row(
      adaptLink(id),
      withheld.length > 1 &&
        plainButton(`List all ${withheld.length.toLocaleString("en")} below`, showAll, {
          class: "link",
        }),
    ),
  );
}

function oneClassNotice(id, calls) {
  const labels = calls.filter((call) => !isWithheld(call)).map(({ label }) => label);
  if (labels.length < BATCH || new Set(labels).size > 1) return null;
  return notice(
    "warning",
    p(
      `Every call is ${labels[0]}. If you expected a mix, the samples may come from another lab or platform than the model knows.`,
    ),
    labels.length === calls.length && row(adaptLink(id)),
  );
}

/** Labels in the file are never ignored: the model is scored on them, or that is offered. */
function labelsNotice(model, result) {
  const say = (...text) => notice("info", p(text));
  const to = (tab, text) => [a({ href: modelAddress(model.id, tab) }, text), "."];
  const scored = resultOf("evaluate", model.id);
  if (scored?.fileIds === result.fileIds)
    return say(
      "This file carries labels. ",
      b(scored.answer.headline),
      scored.answer.withheld > 0 && " Withheld samples count by their likeliest class.",
      " ",
      to("evaluate/result", "See the evaluation"),
    );
  if (!isFromForm(result)) return null;

  const { edited: found, isLoading } = inspectionOf(samplesForm(), model);
  const classes = Object.keys(found?.classes ?? {});
  if (isLoading || !(classes.length || found?.label_candidates.length)) return null;
  const isScoring =
    classes.some((name) => model.classes.includes(name)) &&
    remote(`score/${model.id}`, result.time, () => evaluate(model)).isLoading;
  return isScoring
    ? say(span({ class: "working" }, "Scoring the calls against the file's labels…"))
    : say("This file may carry labels. ", to("evaluate", "Evaluate the model on it"));
}

const legend = ([{ novelty_percentile: percentile }]) =>
  p(
    hint(
      "Probabilities assume that the classes are equally common. ",
      percentile === null
        ? "Novelty is about 1 for a typical sample, and grows with the distance from every class. "
        : "Novelty is the share of the model's own held-out samples that were more typical. ",
      "Gene coverage is the share of the genes' influence that the file holds.",
    ),
  );
