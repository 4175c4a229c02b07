// The part of a form that takes expression data, and shows how the service reads it.

import { readingOptions, reset, setFiles } from "../core/forms.js";
import { inspectionOf } from "../core/inspection.js";
import { tags } from "../core/view.js";
import { count, listed, sizeOf } from "../core/words.js";
import {
  actionButton,
  card,
  classSizes,
  errorBox,
  errorOf,
  facts,
  hint,
  notice,
  plainButton,
  sentences,
} from "./basics.js";
import { classTable } from "./classes.js";
import { choiceField, fields, folded, optionField } from "./fields.js";
import { dropZone, exampleFile } from "./files.js";
import { table } from "./table.js";

const { b, bdi, div, h3, p, span } = tags;
const MOST_BATCHES = 30;
const ABOUT_SAMPLES = ["label_column", "group_column", "batch_column"];
const LABELS = {
  needed: "Only if they are in a file of their own.",
  optional: "Optional. A few in each class are enough.",
  unused: "Optional, to see how many calls are right.",
};
const EXAMPLES = {
  train: [
    "No file at hand? ",
    "Use the example",
    ": childhood tumours of four types, from Khan et al. 2001.",
  ],
  test: ["Trained on the example? ", "Use its test samples", "."],
};

/**
 * `labels` is "needed", "optional" or "unused". `model` is the one that the samples are for.
 * `example` is "train" or "test", the bundled file to offer.
 */
export function dataCards(form, { title, labels, model, example }) {
  const inspection = inspectionOf(form, model);
  const hasData = form.files.data.length > 0;
  const formats =
    "Drop a matrix, several cohorts, or a file for each sample. Tables, Excel, GEO, GCT, h5ad, R objects and quantifier output are all read.";
  return div(
    card(
      title,
      div(
        { class: "zones" },
        dropZone(form, "data", "Expression data", formats, { many: true, folder: true }),
        dropZone(form, "labels", "Labels", LABELS[labels], { many: true }),
      ),
      p(
        { class: "hint spread" },
        span(example && !hasData && exampleOffer(form, example)),
        isUsed(form) && plainButton("Start again", () => reset(form), { class: "link" }),
      ),
      errorOf("example"),
    ),
    hasData && readingCard(form, inspection, labels, model),
  );
}

const isUsed = ({ files, values, classEdits }) =>
  [...Object.values(files).flat(), ...Object.values(values), ...classEdits].some(Boolean);

function exampleOffer(form, part) {
  const [before, text, after] = EXAMPLES[part];
  const use = async () => setFiles(form, { data: [await exampleFile(part)], labels: [] });
  return [before, actionButton(text, "example", use, { class: "link" }), after];
}

function readingCard(form, inspection, labels, model) {
  const { original, edited, error, isLoading, isUnreadable } = inspection;
  const isRead = edited && !isUnreadable;
  const hasClasses = isRead && Object.keys(original.classes).length > 0;
  const choices = choicesIn(original);
  const control = (option) =>
    choices[option[0]] ? choiceField(form, option, choices[option[0]]) : optionField(form, option);
  const isMain = ([name]) => labels !== "unused" && ABOUT_SAMPLES.includes(name);
  const { data, labels: labelFiles } = form.files;
  const swap = () => setFiles(form, { data: labelFiles, labels: data });
  const mayBeSwapped = isUnreadable && error.status === 422 && labelFiles.length > 0;

  return card(
    [
      "How it is read",
      span({ role: "status", class: isLoading && "working" }, isLoading && "Reading…"),
    ],
    errorBox(
      error,
      mayBeSwapped &&
        p(
          "Are the data and the labels the wrong way round? ",
          plainButton("Swap them", swap, { class: "link" }),
        ),
    ),
    div({ id: "reading" }, isRead && preview(edited)),
    fields(readingOptions().filter(isMain).map(control)),
    hasClasses && labels !== "unused" && classTable(form, inspection, model),
    isRead &&
      !hasClasses &&
      labels === "needed" &&
      notice(
        "warning",
        p(
          original.label_candidates.length
            ? "Choose the label column."
            : "No labels were found. Add a labels file, or type the label column's name.",
        ),
      ),
    isRead && batchTable(edited),
    folded(
      "More reading options",
      fields(
        readingOptions()
          .filter((option) => !isMain(option))
          .map(control),
      ),
      dropZone(
        form,
        "gene_map",
        "Gene map",
        "A table from your probe or transcript ids to gene symbols, such as a GEO platform file.",
      ),
    ),
  );
}

/** By option, `[value, text]` for what the file offers. The empty value lets the service choose. */
function choicesIn(found = {}) {
  const offer = (candidates = [], ...more) => [...candidates.map((name) => [name, name]), ...more];
  const detect = (taken) => ["", taken ? `Detect (now ${taken})` : "Detect (none found)"];
  const none = ["none", "None"];
  return {
    label_column: [detect(found.label_column), ...offer(found.label_candidates, none)],
    group_column: [detect(found.group_column), ...offer(found.group_candidates, none)],
    batch_column: [detect(found.batch_column), ...offer(found.batch_candidates, none)],
    measure: [
      ["", found.measure ? `Detect (now ${found.measure})` : "Detect"],
      ...offer(found.measures, ["ct", "qPCR cycles (Ct)"]),
    ],
  };
}

const layoutOf = ({ format, orientation }) => `${format}, ${orientation.replaceAll("_", " ")}`;

function preview(found) {
  const cohorts = found.cohorts ?? [];
  const columns = [
    { title: "Cohort", cell: (cohort) => [b(cohort.name), div(hint(layoutOf(cohort)))] },
    {
      title: "Size",
      cell: ({ samples, genes }) => `${count(samples, "sample")} · ${count(genes, "gene")}`,
    },
    { title: "Classes", cell: ({ classes }) => classSizes(classes) },
  ];
  return [
    p({ class: "size" }, b(sizeOf(found)), " ", hint(layoutOf(found))),
    facts([
      ["Samples", listed(found.first_samples, found.samples)],
      ["Genes", listed(found.first_genes, found.genes)],
      ["Measure", found.measure],
      [
        "Patients",
        found.patients > 0 &&
          `${count(found.patients, "patient")}. A patient's samples are tested together.`,
      ],
      [
        "Notes",
        found.notes.length ? sentences(found.notes) : "Nothing was merged, dropped or imputed.",
      ],
    ]),
    cohorts.length > 1 && table("Cohorts", columns, cohorts),
  ];
}

function batchTable({ batches = {}, cohorts = [] }) {
  const rows = Object.entries(batches);
  const areCohorts = rows.every(([name]) => cohorts.some((cohort) => cohort.name === name));
  if (rows.length < 2 || areCohorts) return null;
  const columns = [
    { title: "Batch", cell: ([name]) => bdi(name) },
    { title: "Classes", cell: ([, classes]) => classSizes(classes) },
  ];
  return div(
    h3(count(rows.length, "batch", "batches")),
    table("Batches", columns, rows.slice(0, MOST_BATCHES)),
    rows.length > MOST_BATCHES && p(hint(`The first ${MOST_BATCHES} are shown.`)),
  );
}
