// Step 4: new samples in, calls out.

import { json, latestOnly, multipart } from "./api.js";
import {
  attempt,
  bullets,
  byId,
  count,
  element,
  hint,
  linkButton,
  nameOf,
  percent,
  table,
} from "./dom.js";
import { download, dropZone, exampleFile } from "./files.js";
import { fileStem } from "./model.js";
import { valuesOf } from "./options.js";

const PAGE = 100;
const MOST_PROBABILITIES = 4;
const HEADINGS = ["Sample", "Call", "Probabilities", "Gene coverage", "Novelty"];

const form = byId("predict-options");
const status = byId("predict-status");
const alert = byId("predict-error");
const downloadButton = byId("download-calls");
const calls = byId("calls");
const nextSignal = latestOnly();

/** Returns the function that is told which model to use. */
export function setUpPredicting() {
  let model = null;
  const samples = dropZone(byId("samples-drop"), predict);

  async function predict() {
    const signal = nextSignal();
    status.textContent = alert.textContent = "";
    downloadButton.hidden = true;
    calls.replaceChildren();
    if (!samples.file || !form.reportValidity()) return;

    const body = multipart({ data: samples.file, model: model.id, ...valuesOf(form) });
    status.textContent = "Calling…";
    await attempt(alert, async () => {
      showCalls(await json("predict", { method: "POST", body, signal }), PAGE);
      // The service writes the CSV, so it is the file that every other client gets.
      const asCsv = { method: "POST", body, headers: { Accept: "text/csv" } };
      const save = () => download(`${fileStem(model)}-predictions.csv`, "predict", asCsv);
      downloadButton.onclick = () => attempt(alert, save);
      downloadButton.hidden = false;
    });
    if (alert.textContent) status.textContent = "";
  }

  form.onchange = predict;
  form.onsubmit = (event) => event.preventDefault();
  byId("predict-example").onclick = () =>
    attempt(alert, async () => {
      samples.set(await exampleFile("test"));
      await predict();
    });

  return (chosen) => {
    model = chosen;
    byId("predict-controls").hidden = !model;
    byId("predict-model").replaceChildren(
      ...(model ? ["With ", element("b", {}, nameOf(model)), "."] : ["Train a model first."]),
    );
    // One model's calls must never stand under another's name.
    samples.set(null);
    predict();
  };
}

function showCalls({ predictions, notes }, shown) {
  const withheld = predictions.filter((call) => call.label === null).length;
  status.textContent = `${count(predictions.length, "sample")}: ${predictions.length - withheld} called, ${withheld} withheld.`;
  const more = linkButton(`Show more (${predictions.length - shown} left)`, () => {
    showCalls({ predictions, notes }, shown + 5 * PAGE);
    calls.querySelector("p > button")?.focus({ preventScroll: true });
  });
  calls.replaceChildren(
    ...(notes.length ? [bullets(notes)] : []),
    table(HEADINGS, predictions.slice(0, shown).map(cells)),
    element("p", {}, shown < predictions.length && more),
    hint(
      "Probabilities assume that the classes are equally common. Gene coverage is the share of the " +
        "genes' influence that was sent. Novelty is about 1 for a typical sample, and grows with " +
        "the distance from every training class.",
    ),
  );
}

function cells(call) {
  const label = call.label === null ? withheldCall(call) : element("b", {}, call.label);
  return [
    call.sample,
    label,
    probabilities(call),
    percent(call.gene_coverage),
    call.novelty.toFixed(2),
  ];
}

function withheldCall({ reasons }) {
  const why = reasons.map((reason) => element("p", { className: "hint" }, reason));
  return [element("span", { className: "badge withheld" }, "Withheld"), ...why];
}

function probabilities(call) {
  if (!call.probabilities)
    return hint(`None under this recipe. The vote went to ${call.top_class}.`);
  const ranked = Object.entries(call.probabilities).sort((a, b) => b[1] - a[1]);
  const rows = ranked.map(([name, value]) =>
    element(
      "span",
      { className: "probability" },
      element("bdi", {}, name),
      " ",
      element("span", {}, percent(value)),
    ),
  );
  const rest = rows.splice(MOST_PROBABILITIES);
  return [
    element("meter", { value: ranked[0][1], ariaHidden: "true" }),
    ...rows,
    rest.length > 0 && element("details", {}, element("summary", {}, `${rest.length} more`), rest),
  ];
}
