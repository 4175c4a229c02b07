"""Ids of one kind match a model's ids of another, through the human table or a gene map."""

import gzip
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tests import simulated
from tests.genes.test_matching import aligned
from tests.io.files import read, refusal, source, text, xlsx

from lgpsvm import DataError, Dataset, read_dataset
from lgpsvm.genes import human
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.genes.symbols import gene_symbols

SYMBOLS = ["TP53", "KMT2A", "HLA-DRA", "ERBB2"]
ENTREZ = ["7157", "4297", "3122", "2064"]
ENSEMBL = ["ENSG00000141510.18", "ENSG00000118058", "ENSG00000204287.2", "ENSG00000141736"]
KINDS = {
    "symbols": SYMBOLS,
    "entrez": ENTREZ,
    "ensembl": ENSEMBL,
    "old": ["TP53", "MLL", "HLA-DRA1", "HER2"],
    "pipes": [f"{s}|{n}" for s, n in zip(SYMBOLS, ENTREZ, strict=True)],
    "brackets": [f"{s} ({n})" for s, n in zip(SYMBOLS, ENTREZ, strict=True)],
    "joined": [f"{e}_{s}" for s, e in zip(SYMBOLS, ENSEMBL, strict=True)],
    "r entrez": [f"X{n}" for n in ENTREZ],
    "r pipes": ["TP53.7157", "KMT2A.4297", "HLA.DRA.3122", "ERBB2..2064."],
    "r symbols": ["TP53", "KMT2A", "HLA.DRA", "ERBB2"],
}


@pytest.mark.parametrize("model", KINDS)
def test_every_kind_of_id_matches_every_other(model):
    for sent in KINDS.values():
        assert aligned(KINDS[model], sent[::-1]) == [4, 3, 2, 1], sent


@pytest.mark.parametrize(
    ("model", "sent", "expected"),
    [
        # What R and spreadsheets make of names that the table does not know.
        (["200039_s_at", "ZQA-1", "AFFX-B/5"], ["AFFX.B.5", "X200039_s_at", "ZQA.1"], [2, 3, 1]),
        (["X200039_s_at", "ZQA.1"], ["ZQA-1", "200039_s_at"], [2, 1]),
        (["SEPTIN9", "MARCH7", "A", "B"], ["44262", "44448", "A", "B"], [2, 1, 3, 4]),
        (["SEPT9", "MARCH7", "A", "B"], ["39142", "40057", "A", "B"], [2, 1, 3, 4]),
        (["44448", "2-Sep", "A", "B"], ["SEPT2", "SEPT9", "A", "B"], [2, 1, 3, 4]),
        (["ZQA1", "ZQB2"], ["ZQB2 (501)", "ZQA1|500"], [2, 1]),
        # An ambiguous id matches nothing.
        (["ZQ-1", "ZQ/1", "A"], ["ZQ.1", "A"], [0, 0, 2]),
        (["ESR1", "EREG", "A"], ["ER", "A"], [0, 0, 2]),
        (["MARCHF1", "MTARC1", "A", "B"], ["44256", "A", "B"], [0, 0, 2, 3]),
        # A current symbol goes before an old one, and a word is no gene.
        (["ENSG00000118058"], ["MLL", "KMT2A", "MLL1"], [2]),
        (["MLL", "KMT2A"], ["4297"], [0, 1]),
        (["PLXNA3", "RENBP", "A"], ["sex", "Age", "A"], [0, 0, 3]),
        # GENCODE's transcripts add up to their gene. 7157 is a length here.
        (
            ["MYC", "TP53"],
            [f"ENST0000000000{n}.1|ENSG00000136997.1|-|-|MYC-20{n}|MYC|7157|coding|" for n in "12"],
            [3, 0],
        ),
        (["ENST00000000001.1|ENSG00000136997.1|"], ["MYC", "ENST00000000001.4"], [2]),
    ],
)
def test_respelled_and_ambiguous_ids(model, sent, expected):
    assert aligned(model, sent) == expected


@pytest.mark.parametrize("numbers", [range(20), range(1, 3000), range(5, 40000, 7)])
def test_numbers_that_are_not_entrez_ids_match_nothing(numbers):
    with pytest.raises(DataError, match="None of the model's genes"):
        aligned(list(human.load_table()[human.SYMBOL].values())[:3000], list(map(str, numbers)))


def test_the_note_counts_what_matched_and_how():
    sent = "gene,s1\nTP53,1\nMLL,2\nENSG00000141736,3\nZQA.1,4\nZQ.2,5\n"
    dataset = read(sent, known_genes=["TP53", "KMT2A", "ERBB2", "ZQA-1", "ZQ-2", "ZQ/2"])
    assert dataset.notes == [
        "Of the model's 6 genes, 4 are in the data: 1 by name, 1 by R's spelling, 1 by Ensembl id, "
        "1 by former symbol. Absent: 'ZQ-2', 'ZQ/2'. Ambiguous ids match nothing: 'ZQ.2'."
    ]
    assert read(sent, known_genes=["MLL", "TP53"]).notes == []


def test_the_table_is_not_loaded_where_names_suffice():
    script = (
        "from lgpsvm.genes import human, matching\n"
        "assert len(matching.GeneIndex(['A-1', 'b']).find(['C', 'A.1', 'B']).columns) == 2\n"
        "import io, lgpsvm\n"
        "file = io.BytesIO(b'sample,label,A,B\\ns1,x,1,2')\n"
        "lgpsvm.read_dataset(file, known_genes=['B', 'A', 'C'])\n"
        "print(human.load_table.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


def test_a_rekeyed_cohort_gets_the_same_calls():
    _, ensembl, entrez, former, _ = human.load_table()
    names = [{symbol: name for name, symbol in ids.items()} for ids in (ensembl, entrez, former)]
    symbols = sorted(set(names[0]).intersection(*names))[::40][:200]
    model = simulated.train(replace(simulated.cohort(), genes=symbols), validation="none")
    fresh = replace(simulated.cohort(seed=1), genes=symbols)
    for own in names:
        assert model.predict(replace(fresh, genes=[own[s] for s in symbols])) == model.predict(
            fresh
        )


PROBES = "probe,s1,s2\n1_at,1,8\n2_at,5,2\n3_at,3,3\n4_at,4,4\n5_at,9,9\n6_at,7,7\n"
PAIRS = [["1_at", "TP53"], ["2_at", "TP53"], ["3_at", "MYC"], ["4_at", "A /// B"], ["5_at", "---"]]
PLATFORM = (
    "^PLATFORM = GPL1\n!Platform_title = x\n#ID = the probe\n!platform_table_begin\n"
    "ID\tGB_ACC\tSPOT_ID\tGene Title\tGene Symbol\tENTREZ_GENE_ID\n"
    + "".join(f'{probe}\tU1\t\ta "title\t{gene}\t{len(gene)}\n' for probe, gene in PAIRS)
    + "!platform_table_end\n"
)
ASSIGNED = [
    [probe, " /// ".join(f"NM_{n} // {g} // a title" for g in gene.split(" /// ") for n in "12")]
    for probe, gene in PAIRS
]


@pytest.mark.parametrize(
    "gene_map",
    [
        source(text(PAIRS, "\t")),
        source(text([["symbol", "probe"], *(pair[::-1] for pair in PAIRS)])),
        source(pd.DataFrame(PAIRS, columns=["PROBEID", "SYMBOL"]).to_csv().encode("utf-16")),
        source(gzip.compress(PLATFORM.encode())),
        source(text([["ID", "gene_assignment"], *ASSIGNED], "\t")),
        source(xlsx(map=[["probe", "symbol"], *PAIRS])),
        dict(PAIRS),
        pd.Series(dict(PAIRS)),
        pd.DataFrame(PAIRS, columns=["probe", "gene"]),
    ],
)
def test_probes_take_their_largest_value(gene_map):
    dataset = read(PROBES, gene_map=gene_map)
    assert (dataset.genes, dataset.values.tolist()) == (["TP53", "MYC"], [[5, 3], [8, 3]])
    assert dataset.notes[-1] == (
        "gene_map turns 3 of 6 ids into 2 genes. A gene with several ids takes each sample's "
        "largest value. Left out are 2 ids that it gives no gene for, and 1 that it gives several "
        "for."
    )


def test_transcripts_add_up_unless_they_are_logarithms():
    sent = "Name,s1,s2\nENST00000000001.1,1,8\nENST00000000002.7,5,2\nENST00000000003,3,3\n"
    gene_map = {f"ENST0000000000{n}.2": gene for n, gene in enumerate(["TP53", "TP53", "MYC"], 1)}
    assert read(sent, gene_map=gene_map).values.tolist() == [[6, 3], [10, 3]]
    assert read(sent.replace(",3,3", ",-3,3"), gene_map=gene_map).values[:, 0].tolist() == [5, 8]


def test_a_models_genes_choose_the_maps_column():
    gene_map = "probe,symbol,id\n1_at,Trp53,m1\n2_at,Myc,m2\n"
    dataset = read(PROBES, gene_map=source(gene_map), known_genes=["m2", "m1"])
    assert dataset.genes == ["m1", "m2"]
    assert gene_symbols(dataset) == {"m1": "Trp53", "m2": "Myc"}
    assert read(PROBES, gene_map=source(gene_map), known_genes=["1_at", "2_at"]).genes[0] == "1_at"


def test_a_map_leaves_alone_the_cohort_that_has_its_genes():
    cohorts = [source(PROBES, "a.csv"), source("gene,t1,t2\nMYC,1,2\nESR1,3,4\n", "b.csv")]
    dataset = read_dataset(cohorts, gene_map=source(text(PAIRS)))
    assert dataset.genes == ["TP53", "MYC", "ESR1"]
    assert dataset.values[:, 1].tolist() == [3, 3, 1, 2]


@pytest.mark.parametrize("known", [None, ["7157", "MYC", "ESR1"]])
def test_a_map_may_list_just_the_ids_to_change(known):
    sent = "gene,s1\nTP53,1\nMYC,2\noestrogen receptor,3\nAFFX-1,4\n"
    dataset = read(sent, gene_map={"oestrogen receptor": "ESR1"}, known_genes=known)
    assert dataset.genes == ["TP53", "MYC", "ESR1"]


def test_a_map_that_does_nothing_is_refused():
    assert "translates none of the data's ids" in refusal(PROBES, gene_map={"9_at": "MYC"})
    assert "cannot be of the type list" in refusal(PROBES, gene_map=PAIRS)
    assert "could head" in refusal(PROBES, gene_map=source("title,symbol,note\n1_at,a,TP53,\n"))
    assert "needs two columns" in refusal(PROBES, gene_map=source("1_at\n2_at\n"))
    assert "damaged" in refusal(PROBES, gene_map=source(gzip.compress(PLATFORM.encode())[:-20]))


def test_symbols_come_from_the_file_or_the_table():
    def symbols(genes, **descriptions):
        return gene_symbols(Dataset(np.ones((1, 2)), ["s"], genes, descriptions=descriptions))

    assert symbols(ENSEMBL[:2]) == dict(zip(ENSEMBL, SYMBOLS[:2], strict=False))
    assert symbols(["p1", "p2"], Description=["MYC", "TP53"]) == {"p1": "MYC", "p2": "TP53"}
    assert symbols(["p1", "p2"], Description=["a protein", "na"], chr=["chr1", "chr2"]) == {}
    assert symbols(["TP53", "MYC"], gene_name=["TP53", "MYC"]) == symbols(["0", "1"]) == {}


def test_golubs_probes_predict_armstrongs_symbols(shared_data, shared_pipelines, shared_studies):
    golub = read_dataset(
        shared_data / "aml_all_golub.csv.gz", gene_map=shared_pipelines / "probes_HU6800.tsv"
    )
    model = simulated.train(golub, validation="none")
    armstrong = read_dataset(shared_studies / "aml_all__armstrong.csv.gz")
    assert model.evaluate(armstrong).metrics.auc.value > 0.95
    assert len(GeneIndex(model.genes).match(armstrong.genes)) > 4000


def test_a_file_with_two_columns_of_ids_is_translated_once(monkeypatch):
    rows = [["gene_id", "transcript_id", "TPM", "FPKM"]]
    rows += [[gene, f"ENST{number:011}", number, 9] for number, gene in enumerate(ENSEMBL, 1)]
    index, lists, find = GeneIndex(SYMBOLS), [], GeneIndex._find

    def counted(self, names, *, translate=True):
        lists.extend([names] * (translate and len(names) == len(ENSEMBL)))
        return find(self, names, translate=translate)

    monkeypatch.setattr(GeneIndex, "_find", counted)
    for _ in range(2):
        assert index.align(read(text(rows), known_genes=SYMBOLS)).tolist() == [[1, 2, 3, 4]]
    assert lists == [ENSEMBL]


@pytest.mark.parametrize(
    ("gene_map", "genes"),
    [
        ("probe  symbol\n1_at  TP53\n2_at   MYC\n", ["TP53", "MYC"]),
        ('probe, symbol\n1_at, "TP53"\n2_at, "MYC"\n', ["TP53", "MYC"]),
        ('probe,title,symbol\n1_at,"two\nlines",TP53\n2_at,,MYC\n', ["TP53", "MYC"]),
        ('ID\ttitle\tsymbol\n1_at\t"open\tTP53\n2_at\t\tMYC\n', ["MYC"]),
        ("probe,entrez\n1_at,7157.0\n2_at,4609.0\n3_at,\n", ["7157", "4609"]),
        ("# v2\n#probe,title,symbol\n1_at,a protein,TP53\n2_at,b,MYC\n", ["TP53", "MYC"]),
        ("# by id, v2, x\nprobe,title,symbol\n1_at,a,TP53\n2_at,b,MYC\n", ["TP53", "MYC"]),
        (xlsx(a=[["#affy_probe", "title", "symbol"], ["1_at", "a", "TP53"], ["x"] * 3]), ["TP53"]),
        ("probe,symbol,title\n1_at,TP53,a,\n2_at,MYC,b,\n", ["TP53", "MYC"]),
        ("#probe,title,symbol\n1_at,a,TP53,\n2_at,b,MYC,\n", ["TP53", "MYC"]),
        ("title,symbol,note\n1_at,a,TP53,\n2_at,b,MYC,new\n", ["TP53", "MYC"]),
        ("probe,symbol,note\n1,1_at,TP53,\n2,2_at,MYC,\n", ["TP53", "MYC"]),
        ("probe,symbol\n1_at,2-Sep\n2_at,1-Mar\n", ["SEPT2"]),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_a_map_reads_the_same_however_it_was_saved(gene_map, genes):
    assert read(PROBES, gene_map=source(gene_map)).genes == genes
