// Step 3: the chosen model's estimate, report and files.

import { attempt, byId, element, hint, interval, nameOf, percent, sizeOf, when } from "./dom.js";
import { download, localAddress } from "./files.js";
import { currentKey } from "./key.js";

const alert = byId("model-error");

/** Shows a model's detail, or a prompt for null. */
export function showModel(model) {
  const parts = model
    ? [heading(model), estimates(model), links(model)]
    : [hint("Train a model first.")];
  byId("model-summary").replaceChildren(...parts);
}

function heading(model) {
  const { recipe, kernel } = model.options;
  const facts = `${sizeOf(model.dataset)} · recipe ${recipe} · ${kernel} kernel · ${when(model.created_at)}`;
  return element("div", {}, element("h3", {}, nameOf(model)), hint(facts));
}

function estimates({ classes, result: { metrics, baselines } }) {
  const warning = (text) => element("p", { className: "warning" }, text);
  if (!metrics)
    return warning(
      "It was trained without validation, so there is no estimate of how often it is right.",
    );

  const chance = 1 / classes.length;
  const tiles = [
    ["This model", metrics.balanced_accuracy],
    ["Linear SVM", baselines.linear_svm.balanced_accuracy],
  ].map(([title, estimate]) => tile(title, estimate.value, `95% interval ${interval(estimate)}`));
  return element(
    "div",
    {},
    element("p", {}, "Balanced accuracy on held-out samples:"),
    element("dl", { className: "tiles" }, tiles, tile("Chance", chance, "What guessing scores")),
    metrics.balanced_accuracy.low <= chance &&
      warning("These data do not show it to be better than chance."),
  );
}

function tile(title, share, detail) {
  const value = element("dd", {}, element("b", {}, percent(share)), hint(detail));
  return element("div", {}, element("dt", {}, title), value);
}

function links(model) {
  const files = [
    ["Save the report", "report", "report.html"],
    ...(model.result.metrics ? [["Held-out predictions", "predictions.csv", "held-out.csv"]] : []),
    ["Driving genes", "genes.csv", "genes.csv"],
    ["Model file", "bundle", "model.joblib"],
  ].map(([title, route, ending]) => {
    const save = () => download(`${fileStem(model)}-${ending}`, `models/${model.id}/${route}`);
    return element("button", { className: "file", onclick: () => attempt(alert, save) }, title);
  });
  return element("div", { className: "actions" }, reportLink(model), files);
}

export const fileStem = (model) =>
  nameOf(model)
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .slice(0, 50);

function reportLink(model) {
  const href = `models/${model.id}/report`;
  const onclick = (event) => {
    if (!currentKey()) return;
    event.preventDefault();
    // Opened now: after the wait, a browser would block the tab as a pop-up.
    const tab = open();
    attempt(alert, async () => {
      try {
        tab.location = await localAddress(href);
      } catch (error) {
        tab?.close();
        throw error;
      }
    });
  };
  return element(
    "a",
    { className: "button primary", href, target: "_blank", onclick },
    "Read the report",
  );
}
