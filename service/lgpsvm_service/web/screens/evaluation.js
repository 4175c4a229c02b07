// How a model did on labelled samples, alone or against another model.

import { path, redirect } from "../core/address.js";
import { asHtml, download, openInTab } from "../core/downloads.js";
import { resultOf } from "../core/results.js";
import { tags } from "../core/view.js";
import { count, percent, sizeOf, when } from "../core/words.js";
import {
  actionButton,
  badge,
  card,
  className,
  errorOf,
  hint,
  notice,
  row,
  sentences,
} from "../parts/basics.js";
import { classRates, decimal, estimateTile, tile, tiles, verdict } from "../parts/estimates.js";
import { folded } from "../parts/fields.js";
import { modelAddress, modelScreen } from "../parts/model-frame.js";
import { pageOffset, pager, table } from "../parts/table.js";

const { bdi, div, h2, p } = tags;
const PAGE = 20;

/** `kind` is "evaluate" or "compare". */
export const resultScreen = (kind) => (id) =>
  modelScreen(id, (model) => {
    const result = resultOf(kind, id);
    if (!result) return redirect(modelAddress(id, kind));
    const { answer } = result;
    const { notes } = answer.dataset;
    const report = [path`models/${id}/evaluation-report`, asHtml(answer)];
    const cautions = cautionsOf(answer);
    return [
      card(
        null,
        answer.comparison ? comparisonSummary(answer.comparison, result.other) : summary(answer),
        p(hint(`${result.files} · ${sizeOf(answer.dataset)} · ${when(result.time)}`)),
        cautions.length > 0 && notice("warning", sentences(cautions)),
        notes.length > 0 &&
          folded(`${count(notes.length, "note")} on how the file was read`, sentences(notes)),
        row(
          actionButton("Read the report", "report", () => openInTab(...report), {
            class: "primary",
          }),
          actionButton(
            "Save the report",
            "report",
            () => download(result.model, "evaluation.html", ...report),
            { class: "file" },
          ),
        ),
        errorOf("report"),
      ),
      answer.comparison
        ? disagreements(answer.comparison, model.classes)
        : [
            card("Each class", classRates(answer.per_class, model.classes)),
            mistakes(answer, model.classes),
          ],
    ];
  });

function summary(answer) {
  const { metrics, withheld, accuracy_when_called: rest } = answer;
  return div(
    verdict(answer),
    tiles(
      estimateTile("Balanced accuracy", metrics.balanced_accuracy),
      estimateTile("AUC", metrics.auc, decimal),
      tile("Chance", percent(answer.chance), "What guessing scores"),
      tile(
        "Withheld",
        withheld,
        withheld > 0 && rest && `${percent(rest.value)} of the rest are right`,
      ),
    ),
    withheld > 0 && p(hint("A withheld sample is scored by its likeliest class.")),
  );
}

function cautionsOf({ training_samples: seen, other_classes: others, claim }) {
  return [
    seen.length &&
      claim !== "untested" &&
      `Left out of the score, because the model was trained on them: ${count(seen.length, "sample")}.`,
    ...Object.entries(others).map(
      ([name, { samples, withheld }]) =>
        `The model has no class ${name}, so its ${count(samples, "sample")} cannot be scored. It withheld ${withheld} of them.`,
    ),
  ].filter(Boolean);
}

function comparisonSummary(comparison, other) {
  const { difference, metrics, other_metrics: others } = comparison;

  const points = (value) => `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}`;
  const winner = (difference.low > 0 && "This model") || (difference.high < 0 && "The other model");
  return div(
    h2(
      { class: "verdict" },
      winner ? `${winner} did better on these samples.` : "These samples show no clear difference.",
    ),
    tiles(
      estimateTile("Difference, in points", difference, points),
      estimateTile("This model", metrics.balanced_accuracy),
      estimateTile(other, others.balanced_accuracy),
    ),
    comparison.trained_on &&
      notice("warning", p("One of the models was trained on these samples, which flatters it.")),
    p(
      `These are balanced accuracies on ${count(comparison.samples, "sample")}. Only this model was right on ${comparison.only_this_right}, and only the other on ${comparison.only_other_right}.`,
    ),
  );
}

function samplesCard(title, samples, classes, more) {
  const offset = pageOffset(PAGE, samples.length);
  const columns = [
    { title: "Sample", cell: ({ sample }) => bdi(sample) },
    { title: "Label", cell: (each) => className(each.true_class, classes) },
    {
      title: "This model",
      cell: (each) => [
        className(each.top_class, classes),
        each.withheld && badge("Withheld", "warning"),
      ],
    },
    more,
  ];
  return card(
    title,
    samples.length
      ? table(title, columns, samples.slice(offset, offset + PAGE))
      : p("There are none."),
    pager(PAGE, samples.length),
  );
}

const mistakes = ({ predictions }, classes) =>
  samplesCard(
    "Samples that it got wrong",
    predictions.filter((each) => each.top_class !== each.true_class),
    classes,
    {
      title: "Probability",
      cell: ({ probabilities, top_class: top }) =>
        probabilities ? percent(probabilities[top]) : hint("None"),
    },
  );

const disagreements = (comparison, classes) =>
  samplesCard("Samples on which they differ", comparison.disagreements, classes, {
    title: "The other model",
    cell: (each) => className(each.other_top_class, classes),
  });
