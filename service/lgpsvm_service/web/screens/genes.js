// The genes that a model leans on.

import { path } from "../core/address.js";
import { download } from "../core/downloads.js";
import { tags } from "../core/view.js";
import { count, percent, titleOf } from "../core/words.js";
import { actionButton, bar, card, className, errorOf, hint, row } from "../parts/basics.js";
import { modelAddress, modelScreen } from "../parts/model-frame.js";
import { table } from "../parts/table.js";

const { a, bdi, div, h3, li, ol, p, span } = tags;
const GENES_SHOWN = 10;
const MOST_PANEL_GENES = 200;

export const genesScreen = (id) =>
  modelScreen(id, (model) => [model.result.panel && panelCard(model), drivingCard(model)]);

function geneName(gene, { symbols = {} }) {
  return Object.hasOwn(symbols, gene) ? span(bdi(symbols[gene]), " ", hint(gene)) : bdi(gene);
}

function saveButton(model, text, file) {
  const save = () => download(titleOf(model), file, path`models/${model.id}/${file}`);
  return actionButton(text, "genes", save, { class: "file" });
}

function drivingCard(model) {
  const gene = ({ gene: name, direction, weight }) =>
    li(
      geneName(name, model),
      bar(weight, direction),
      hint(direction === "up" ? "higher" : "lower"),
    );
  const ofClass = ([name, genes]) =>
    div(h3(className(name, model.classes)), ol(genes.slice(0, GENES_SHOWN).map(gene)));
  return card(
    "The genes that drive each class",
    p(
      "A bar shows how hard a gene pulls toward the class. For a small set of genes with an honest estimate, ",
      a({ href: modelAddress(model.id, "panel") }, "make a panel"),
      ". Training again on these genes alone would flatter it.",
    ),
    div({ class: "genes" }, Object.entries(model.result.driving_genes).map(ofClass)),
    row(
      saveButton(model, "Driving genes", "genes.csv"),
      !model.is_format_1 && saveButton(model, "Every gene's weight", "weights.csv"),
      saveButton(model, "The genes it needs", "panel.csv"),
    ),
    errorOf("genes"),
  );
}

function panelCard(model) {
  const { genes, accuracy_by_size: sizes } = model.result.panel;
  const hasFolds = model.result.folds > 0;
  const measured = ([, share]) => span({ class: "measured" }, bar(share), percent(share));
  const bySize = [
    { title: "Genes", cell: ([size]) => size },
    { title: "Balanced accuracy", cell: measured },
  ];
  // In the model's order: an object would put numeric ids first.
  const chip = (gene) =>
    span(
      { class: "chip" },
      geneName(gene, model),
      " ",
      hasFolds && Object.hasOwn(genes, gene) && hint(`${Math.round(100 * genes[gene])}%`),
    );
  return card(
    `A panel of ${count(model.genes.length, "gene")}`,
    div(
      { class: "columns" },
      div(
        p(
          model.genes.slice(0, MOST_PANEL_GENES).map(chip),
          model.genes.length > MOST_PANEL_GENES && "…",
        ),
        hasFolds &&
          p(
            hint(
              "Beside each gene is how often it was chosen again when some samples were held out.",
            ),
          ),
      ),
      Object.keys(sizes).length > 0 && table("Accuracy by size", bySize, Object.entries(sizes)),
    ),
  );
}
