// A model's verdict, files, name and lineage.

import { path } from "../core/address.js";
import { download, openInTab } from "../core/downloads.js";
import { formNamed, reset, setValue } from "../core/forms.js";
import { fetched } from "../core/remote.js";
import { tags } from "../core/view.js";
import {
  count,
  forThePage,
  listed,
  number,
  percent,
  sizeOf,
  titleOf,
  when,
} from "../core/words.js";
import {
  actionButton,
  actionForm,
  card,
  classSizes,
  errorOf,
  facts,
  hint,
  linkButton,
  notice,
  row,
  sentences,
} from "../parts/basics.js";
import {
  classRates,
  decimal,
  estimateText,
  estimateTile,
  tile,
  tiles,
  verdict,
} from "../parts/estimates.js";
import { field } from "../parts/fields.js";
import { modelAddress, modelScreen, nameButton, pointName } from "../parts/model-frame.js";
import { deleteButton, filesOf, settingsOf } from "../parts/records.js";
import { table } from "../parts/table.js";

const { a, bdi, div, input, li, p, ul } = tags;
const MOST_NAMED = 5;

export const overviewScreen = (id) =>
  modelScreen(id, (model) => [
    nameNotice(model),
    verdictCard(model),
    model.result.metrics &&
      card("Each class, on held-out samples", classRates(model.result.per_class, model.classes)),
    model.result.batches && batchCard(model.result.batches),
    div({ class: "columns" }, filesCard(model), nameCard(model)),
    lineageCard(model),
  ]);

function nameNotice({ id, names, naming }) {
  const { name, moved, message } = naming ?? {};
  if (moved !== false || names.includes(name)) return null;
  return notice(
    "warning",
    p(forThePage(message)),
    row(nameButton(`Move “${name}” to this model`, name, id)),
    errorOf("names"),
  );
}

function verdictCard(model) {
  const { result, id, adaptation } = model;
  const report = path`models/${id}/report`;
  const warnings = warningsOf(result);
  return card(
    null,
    verdict(result),
    result.metrics
      ? figures(model)
      : p(
          adaptation && "It is adapted to one lab, so its parent's estimate does not apply. ",
          "To learn how often it is right, ",
          a({ href: modelAddress(id, "evaluate") }, "evaluate it on labelled samples"),
          ".",
        ),
    warnings.length > 0 && notice("warning", sentences(warnings)),
    row(
      linkButton("Call new samples", modelAddress(id, "predict"), "primary"),
      actionButton("Read the report", "report", () => openInTab(report)),
    ),
    errorOf("report"),
  );
}

function figures({ classes, result }) {
  const { metrics, batches, withheld, accuracy_when_called: rest, permutation_test: test } = result;
  // Not the number of predictions, which a shareable model leaves out.
  const tested = Object.values(result.per_class).reduce((sum, { samples }) => sum + samples, 0);
  return div(
    tiles(
      estimateTile("Balanced accuracy", metrics.balanced_accuracy),
      estimateTile("At a new lab", batches?.new_lab),
      estimateTile("AUC", metrics.auc, decimal),
      tile("Chance", percent(result.chance ?? 1 / classes.length), "What guessing scores"),
      test && tile("p-value", number(test.p_value), `From ${count(test.permutations, "shuffle")}`),
    ),
    p(
      hint(
        `Measured on ${count(tested, "sample")} that the model had not seen.`,
        withheld > 0 &&
          rest &&
          ` It would have withheld ${withheld}, and called ${percent(rest.value)} of the rest rightly.`,
      ),
    ),
  );
}

function warningsOf({ possible_label_errors: doubted, odd_samples: odd, batches }) {
  const named = (items) =>
    listed(
      items.slice(0, MOST_NAMED).map(({ sample }) => `“${sample}”`),
      items.length,
    );
  return [
    batches?.adjusted &&
      `Batch predicts class: alone, it would score ${percent(batches.batch_alone)}. The estimate leaves that out.`,
    odd.length && `Samples kept out of the fit, as unlike the others: ${named(odd)}.`,
    doubted.length && `Samples that may have the wrong label: ${named(doubted)}.`,
  ].filter(Boolean);
}

function batchCard({ rows }) {
  const columns = [
    { title: "Batch", cell: ([name]) => bdi(name) },
    { title: "Classes", cell: ([, { classes }]) => classSizes(classes) },
    { title: "Balanced accuracy", cell: ([, batch]) => estimateText(batch.balanced_accuracy) },
    { title: "As a new lab", cell: ([, batch]) => estimateText(batch.left_out) },
  ];
  return card(
    "Each batch or cohort",
    table("Batches", columns, Object.entries(rows)),
    p(hint("As a new lab, it is called by a model that has seen none of it.")),
  );
}

function filesCard(model) {
  const { id, result, is_shareable: isShareable } = model;
  const file = (title, route, ending, description) => {
    const save = () => download(titleOf(model), ending, path`models/${id}/` + route);
    const action = `save/${ending}`;
    return li(
      actionButton(title, action, save, { class: "link file" }),
      div(hint(description)),
      errorOf(action),
    );
  };
  return card(
    "Downloads",
    ul(
      { class: "files" },
      file("Save the report", "report", "report.html", "One file that opens offline and prints."),
      result.predictions.length > 0 &&
        file(
          "Held-out predictions",
          "predictions.csv",
          "held-out.csv",
          "Each training sample, as called by a model that had not seen it.",
        ),
      !isShareable &&
        file(
          "Model file",
          "bundle",
          "model.joblib",
          "It holds patient data. Guard it as you would the cohort.",
        ),
      !model.is_format_1 &&
        file(
          "Model file for sharing",
          "bundle?share=true",
          "shareable.joblib",
          "It holds no sample's name or profile.",
        ),
    ),
  );
}

function nameCard({ id, names }) {
  const form = formNamed(`name/${id}`);
  const { data: all } = fetched("names");
  async function work() {
    const name = form.values.name.trim();
    const holder = all?.names.find((each) => each.name === name)?.model_id;
    const isTaken = holder && holder !== id;
    if (isTaken && !confirm(`“${name}” is the name of another model. Move it to this one?`)) return;
    await pointName(name, id);
    reset(form);
  }
  const control = (named) =>
    input({
      ...named,
      required: true,
      pattern: ".*\\S.*",
      autocomplete: "off",
      value: form.values.name ?? "",
      oninput: ({ target }) => setValue(form, "name", target.value),
    });
  return card(
    "Name",
    p(
      names?.length
        ? [
            `It answers to ${listed(names.map((name) => `“${name}”`))}. `,
            a({ href: "#/names" }, "See the history"),
            ".",
          ]
        : "No name points at this model.",
    ),
    actionForm(
      { action: "name", work, submit: "Give it this name", busy: "Saving…", kind: "" },
      field(
        "name",
        "New name",
        "A name that is in use moves here, and can be rolled back.",
        control,
      ),
    ),
  );
}

function lineageCard(model) {
  const { adaptation, parent_id: parentId, job_id: jobId } = model;
  const { data: known } = fetched("models?limit=1000");
  const { notes } = (adaptation ?? model).dataset;
  const linkTo = (other) => a({ href: modelAddress(other.id) }, titleOf(other));
  const parent =
    known?.models.find(({ id }) => id === parentId) ??
    known?.models.find(({ identity }) => identity && identity === adaptation?.parent);
  const children = known?.models.filter((other) => other.parent_id === model.id) ?? [];
  return card(
    "Where it came from",
    facts([
      [
        "Adapted from",
        adaptation &&
          (parent
            ? linkTo(parent)
            : `${adaptation.parent_name ?? adaptation.parent}, which is not on this server`),
      ],
      [
        "Adapted on",
        adaptation &&
          [
            filesOf(adaptation),
            `${count(adaptation.dataset.samples, "sample")}, ${adaptation.labelled} of them labelled`,
          ]
            .filter(Boolean)
            .join(" · "),
      ],
      [
        "Trained on",
        [!adaptation && filesOf(model), sizeOf(model.dataset)].filter(Boolean).join(" · "),
      ],
      ["Options", settingsOf(model) || "The defaults"],
      [
        model.origin === "imported" ? "Imported" : "Made",
        [
          when(model.created_at),
          jobId && [", by ", a({ href: path`#/jobs/${jobId}` }, "this job")],
        ],
      ],
      ["Adaptations", children.length > 0 && ul(children.map((child) => li(linkTo(child))))],
      ["Identity", model.identity],
      ["Notes", notes.length > 0 && sentences(notes)],
    ]),
    row(deleteButton("models", model, { class: "danger" })),
    errorOf("models"),
  );
}
