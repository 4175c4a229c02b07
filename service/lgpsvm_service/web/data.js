// Step 1: the training files, and how the service reads them.

import { json, latestOnly, multipart } from "./api.js";
import { attempt, bullets, byId, element, hint, sizeOf } from "./dom.js";
import { dropZone, exampleFile } from "./files.js";
import { valuesOf } from "./options.js";

const MOST_CLASSES = 30;
const form = byId("read-options");
const labelColumn = form.elements.label_column;
const reading = byId("reading");
const nextSignal = latestOnly();

/** Calls `onChange` with the fields that send the data, or null while there is nothing to train on. */
export function setUpData(onChange) {
  let hadData = false;
  const data = dropZone(byId("data-drop"), () => {
    // Labels chosen for another matrix must not be carried over to this one.
    if (hadData) labels.set(null);
    filesChanged();
  });
  const labels = dropZone(byId("labels-drop"), filesChanged);

  function filesChanged() {
    hadData = data.file !== null;
    form.reset();
    form.hidden = !hadData;
    offerLabelColumns([], null);
    inspect();
  }

  function inspect() {
    const signal = nextSignal();
    onChange(null);
    reading.replaceChildren();
    return attempt(byId("data-error"), async () => {
      if (!data.file) return;
      reading.replaceChildren(hint("Reading…"));
      const fields = { data: data.file, labels: labels.file, ...valuesOf(form) };
      try {
        const found = await json("inspect", { method: "POST", body: multipart(fields), signal });
        if (!labelColumn.value) offerLabelColumns(found.label_candidates, found.label_column);
        reading.replaceChildren(describe(found));
        if (Object.keys(found.classes).length) onChange(fields);
      } catch (error) {
        if (!signal.aborted) reading.replaceChildren();
        throw error;
      }
    });
  }

  form.onchange = inspect;
  form.onsubmit = (event) => event.preventDefault();
  byId("train-example").onclick = () =>
    attempt(byId("data-error"), async () => {
      data.set(await exampleFile("train"));
      labels.set(null);
      filesChanged();
    });
}

function offerLabelColumns(candidates, detected) {
  const standard = detected ?? (candidates.length ? "Choose one" : "Detect");
  const others = candidates.filter((name) => name !== detected);
  labelColumn.replaceChildren(
    new Option(standard, ""),
    ...others.map((name) => new Option(name, name)),
  );
}

function describe(found) {
  const facts = [
    [
      "Read as",
      [
        element("b", {}, sizeOf(found)),
        " ",
        hint(`${found.format}, ${found.orientation.replaceAll("_", " ")}`),
      ],
    ],
    ["Classes", classSizes(found)],
    ["Samples", firstNames(found.first_samples, found.samples)],
    ["Genes", firstNames(found.first_genes, found.genes)],
    [
      "Changes",
      found.notes.length ? bullets(found.notes) : "Nothing was merged, dropped or imputed.",
    ],
  ];
  const rows = facts.flatMap(([term, value]) => [
    element("dt", {}, term),
    element("dd", {}, value),
  ]);
  return element("dl", { className: "facts" }, rows);
}

function classSizes({ classes, label_candidates: candidates }) {
  const sizes = Object.entries(classes);
  if (!sizes.length) {
    const remedy = candidates.length
      ? "Choose the label column above."
      : "None found. Add a labels file.";
    return element("b", { className: "warning" }, remedy);
  }
  const chips = sizes
    .slice(0, MOST_CLASSES)
    .map(([name, size]) =>
      element("span", { className: "chip" }, element("bdi", {}, name), " ", element("b", {}, size)),
    );
  return [...chips, sizes.length > MOST_CLASSES && hint(`and ${sizes.length - MOST_CLASSES} more`)];
}

const firstNames = (names, total) => names.join(", ") + (total > names.length ? ", …" : "");
