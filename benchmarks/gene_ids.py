"""Whether a cohort under other gene ids gets the same calls, and whether probes reach symbols.

The Ensembl ids come from an nf-core count table, so they test the shipped table too. The Entrez
ids and former symbols are that table's own, so they test only the matching.
"""

import csv
from dataclasses import replace
from pathlib import Path

import lgpsvm
from benchmarks import cohorts
from lgpsvm.genes import human
from lgpsvm.genes.matching import GeneIndex

PAIRS = [("aml_all__golub", "aml_all__armstrong"), ("all_lineage__chiaretti", "all_lineage__golub")]


def ids_by_symbol(path: Path, symbol: str, other: str) -> dict[str, str]:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {row[symbol]: row[other] for row in reversed(rows) if row[other]}


def main() -> None:
    shared = cohorts.parser(__doc__).parse_args().shared
    kinds = {
        "Ensembl": ids_by_symbol(
            shared / "pipelines/salmon.merged.gene_counts.tsv", "gene_name", "gene_id"
        ),
        "Entrez": {now: number for number, now in human.load_table()[human.ENTREZ].items()},
        "Former symbols": {now: old for old, now in human.load_table()[human.FORMER].items()},
    }
    print("| Model | Cohort | Ids | Changed | Matched rightly | Wrongly | Same call |")
    print("|---|---|---|---|---|---|---|")
    for trained, tested in PAIRS:
        first, second = (
            lgpsvm.read_dataset(shared / f"studies/{n}.csv.gz") for n in (trained, tested)
        )
        model = lgpsvm.train(first, validation="none")
        calls = [(each.label, each.top_class) for each in model.predict(second)]
        for kind, ids in kinds.items():
            rekeyed = replace(second, genes=[ids.get(gene, gene) for gene in second.genes])
            pairs = GeneIndex(second.genes).find([ids.get(g, g) for g in second.genes]).pairs()
            changed = [(column, gene) for column, gene in pairs if second.genes[column] in ids]
            right = sum(column == gene for column, gene in changed)
            again = [(each.label, each.top_class) for each in model.predict(rekeyed)]
            same = sum(a == b for a, b in zip(calls, again, strict=True))
            print(
                f"| {trained} | {tested} | {kind} | {len(ids.keys() & second.genes):,} | {right:,} "
                f"| {len(changed) - right} | {same} of {len(calls)} |"
            )
    probes = lgpsvm.read_dataset(
        shared / "data/aml_all_golub.csv.gz", gene_map=shared / "pipelines/probes_HU6800.tsv"
    )
    found = lgpsvm.train(probes, validation="none").evaluate(
        shared / "studies/aml_all__armstrong.csv.gz"
    )
    print(f"\nGolub's probes, mapped, on Armstrong's symbols: {found.headline}")
    print(f"Withheld: {found.withheld} of {found.dataset.samples}.", *found.dataset.notes)


if __name__ == "__main__":
    main()
