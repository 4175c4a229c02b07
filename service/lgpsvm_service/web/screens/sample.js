// One call explained: its probabilities, its checks, and the genes for and against it.

import { asHtml, openInTab } from "../core/downloads.js";
import { tags } from "../core/view.js";
import { capitalised, forThePage, number, percent } from "../core/words.js";
import {
  actionButton,
  badge,
  bar,
  card,
  className,
  colourOf,
  errorOf,
  hint,
  linkButton,
  notice,
  row,
  sentences,
} from "../parts/basics.js";
import { isWithheld } from "../parts/calls-table.js";
import { modelAddress } from "../parts/model-frame.js";
import { table } from "../parts/table.js";
import { callsFrame } from "./calls.js";

const { a, b, bdi, div, h2, h3, li, p, span, ul } = tags;

export const sampleScreen = (id, place) =>
  callsFrame(id, ({ answer }, calls, model) => {
    const call = calls[place - 1];
    if (!call)
      return card("No such sample", p(a({ href: modelAddress(id, "calls") }, "See all calls")));
    const { explanation } = call;
    const alone = { ...answer, predictions: [answer.predictions[place - 1]] };
    const step = (text, other) =>
      other && a({ key: text, href: modelAddress(id, `calls/${other.place}`) }, text);
    return [
      card(
        null,
        div(
          { class: "spread" },
          h2(
            { class: "verdict" },
            bdi(call.sample),
            ": ",
            isWithheld(call) ? "no call" : className(call.label, answer.classes),
          ),
          row(
            step("Previous", calls[place - 2]),
            step("Next", calls[place]),
            explanation &&
              actionButton("Printable page", "print", () => openInTab("calls", asHtml(alone))),
          ),
        ),
        errorOf("print"),
        isWithheld(call) &&
          notice(
            "warning",
            sentences(call.reasons),
            row(linkButton("Adapt the model to this lab", modelAddress(id, "adapt"))),
          ),
        probabilities(call, answer.classes),
      ),
      explanation
        ? [genesCard(call, answer.classes), card("Checks", checks(explanation))]
        : noExplanation(id, model),
    ];
  });

function noExplanation(id, model) {
  const again = [
    "These calls came without explanations, or had too many to keep through a reload. ",
    a({ href: modelAddress(id, "predict") }, "Get the calls again"),
    " to see the genes behind this one.",
  ];
  const tooOld =
    "This model is from an earlier release. Train it again to have its calls explained.";
  return card("No explanation", p(model?.is_format_1 ? tooOld : again));
}

function probabilities(call, classes) {
  if (!call.probabilities)
    return p(`This recipe gives no probabilities. The vote went to ${call.top_class}.`);
  const ranked = Object.entries(call.probabilities).sort((one, other) => other[1] - one[1]);
  return ul(
    { class: "probabilities", "aria-label": "Probabilities" },
    ranked.map(([name, share]) =>
      li(className(name, classes), bar(share, colourOf(name, classes)), span(percent(share))),
    ),
  );
}

function checks(explanation) {
  function range({ low, high }) {
    if (low === null) return high === null ? "Any" : `Up to ${number(high)}`;
    return high === null ? `${number(low)} or more` : `${number(low)} to ${number(high)}`;
  }
  const columns = [
    {
      title: "Check",
      cell: ({ name, meaning }) => [
        b(capitalised(name.replaceAll("_", " "))),
        div(hint(forThePage(meaning))),
      ],
      class: "wide",
    },
    { title: "This sample", cell: ({ value }) => number(value), class: "whole" },
    { title: "Allowed", cell: range, class: "whole" },
    {
      title: "Result",
      cell: ({ passed }) => (passed ? badge("Passed", "succeeded") : badge("Failed", "warning")),
      class: "whole",
    },
  ];
  return table("Checks", columns, explanation.checks);
}

function genesCard({ top_class: top, explanation }, classes) {
  const { runner_up: runnerUp, genes_for: genesFor, genes_against: genesAgainst } = explanation;
  const strongest = Math.max(
    ...[...genesFor, ...genesAgainst].map(({ weight }) => Math.abs(weight)),
  );
  const columns = [
    { title: "Gene", cell: ({ gene, symbol }) => [bdi(symbol ?? gene), symbol && div(hint(gene))] },
    {
      title: "Pull",
      cell: ({ weight }) =>
        span(
          { class: "measured" },
          bar(Math.abs(weight) / strongest),
          hint(Math.abs(weight).toPrecision(2)),
        ),
      class: "whole",
    },
    { title: "Level", cell: (gene) => levels(gene, [top, runnerUp], classes), class: "level" },
  ];
  const side = (name, genes) =>
    div(
      { class: "evidence" },
      h3("For ", className(name, classes)),
      genes.length ? table(`Genes for ${name}`, columns, genes) : p(hint("No gene.")),
    );
  return card(
    `Why ${top} rather than ${runnerUp}`,
    p(
      hint(
        "Under Level, the black line is this sample. The bands show where 90% of each class's training samples lie.",
      ),
    ),
    div({ class: "columns" }, side(top, genesFor), side(runnerUp, genesAgainst)),
  );
}

/** The sample's value as a line across two classes' ranges. */
function levels({ value, ranges }, pair, classes) {
  const ends = [value, ...pair.flatMap((name) => ranges[name])];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const at = (level) => (100 * (level - least)) / (most - least || 1);
  const band = (name) => {
    const [low, high] = ranges[name].map(at);
    return span({
      class: `band ${colourOf(name, classes)}`,
      style: `margin-left: ${low}%; width: ${high - low}%`,
    });
  };
  const words = pair.map((name) => `${name} ${ranges[name].map(number).join(" to ")}`);
  const label = `${number(value)}; ${words.join("; ")}`;
  return span(
    { class: "levels", role: "img", "aria-label": label, title: label },
    pair.map(band),
    span({ class: "mark", style: `left: ${at(value)}%` }),
  );
}
