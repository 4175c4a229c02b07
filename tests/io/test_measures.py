"""One sample in a file, several measures for each sample, and the long form."""

import gzip
import io
import random

import numpy as np
import pytest
import xlwt
from tests.io import pipelines as made
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    GENES,
    LABELS,
    SAMPLES,
    VALUES,
    assert_is_the_cohort,
    read,
    refusal,
    source,
    text,
    transposed,
    xlsx,
)
from tests.io.pipelines import COUNTS, IDS, SYMBOLS, TPM, TURNED, WELLS
from tests.io.test_properties import mutated

from lgpsvm import read_dataset
from lgpsvm.errors import DataError
from lgpsvm.io.reader import MatrixReader
from lgpsvm.options import ReadOptions

TABBED = [made.salmon, made.kallisto, made.rsem, made.star, made.htseq, made.gdc]
LONG = [
    [s, g, v]
    for s, row in zip(SAMPLES, VALUES, strict=True)
    for g, v in zip(GENES, row, strict=True)
]


@pytest.mark.parametrize("write", [*TABBED, made.rcc])
def test_a_quantifiers_file_is_one_sample_of_counts(write):
    dataset = read_dataset(source(write(), "biopsy.txt"))
    assert (dataset.samples, dataset.genes) == (["biopsy"], IDS)
    assert dataset.values.tolist() == [COUNTS]


@pytest.mark.parametrize("write", [made.salmon, made.kallisto, made.rsem, made.gdc, made.stringtie])
@pytest.mark.parametrize("option", ["measure", "preferred_measure"])
def test_a_measure_is_found_under_each_tools_name_for_it(write, option):
    dataset = read(write(), **{option: "TPM"})
    assert dataset.values.tolist() == [TPM]
    assert dataset.measure.casefold().startswith("tpm")


def test_the_user_overrules_the_model_and_an_absent_measure_lists_the_others():
    assert read(made.salmon(), measure="counts", preferred_measure="TPM").measure == "NumReads"
    assert "one of 'TPM', 'NumReads'" in refusal(made.salmon(), measure="FPKM")
    assert "one of 'counts'" in refusal(made.htseq(), measure="TPM")
    assert "the model knows 'TPM'" in " ".join(read(made.htseq(), preferred_measure="TPM").notes)


@pytest.mark.parametrize("strand", range(3))
def test_stars_totals_show_the_strand(strand):
    dataset = read(made.star(strand=strand), preferred_measure="stranded_first")
    assert dataset.measure == ["unstranded", "stranded_first", "stranded_second"][strand]
    assert dataset.values.tolist() == [COUNTS]


@pytest.mark.parametrize("write", [made.gdc, made.htseq, made.stringtie])
def test_a_models_symbols_choose_the_column_of_ids(write):
    assert read(write(), known_genes=SYMBOLS, labelled=False).genes == SYMBOLS


def test_a_geo_sample_has_its_accession_and_characteristics():
    dataset = read(made.geo_sample(), label_column="state")
    assert (dataset.samples, dataset.labels) == (["GSM7"], ["tumour"])
    assert dataset.values.tolist() == [COUNTS]
    assert "several GEO samples" in refusal(made.geo_sample() * 2)


@pytest.mark.parametrize("content", [made.rcc(), made.geo_sample()], ids=["rcc", "geo"])
def test_a_file_that_lacks_its_end_is_cut_short(content):
    assert "cut short" in refusal(content[: content.index(IDS[9])].rpartition("\n")[0])


@pytest.mark.parametrize(
    "name",
    [
        *("S1/quant.sf", "run/S1/salmon/quant.sf.gz", "S1\\abundance.tsv", "S1.genes.results"),
        *("S1ReadsPerGene.out.tab", "S1/ReadsPerGene.out.tab", "a/S1_counts.txt", "S1.RCC"),
        "S1.rna_seq.augmented_star_gene_counts.tsv",
    ],
)
def test_the_sample_is_named_after_its_file_or_folder(name):
    assert read_dataset(source(made.salmon(), name)).samples == ["S1"]


def side_by_side(heading, measures):
    """The cohort's values under the first measure, and other numbers under the rest."""
    header = ["id", *(heading.format(s=s, m=m) for s in SAMPLES for m in measures)]
    shifts = range(0, 100 * len(measures), 100)
    return [
        header,
        *([g, *(v + shift for v in row for shift in shifts)] for g, *row in BY_GENE[1:]),
    ]


@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize("heading", ["{s}_{m}", "{m}.{s}", "{s} ({m})"])
@pytest.mark.parametrize(
    "measures",
    [
        ["count", "FPKM"],
        ["raw", "norm"],
        ["Beta", "Pval"],
        ["FPKM", "conf_lo", "conf_hi"],
        ["AVG_Beta", "Signal CY3", "Detection Pval", "Odd Extra"],
    ],
)
def test_measures_side_by_side_are_not_samples(measures, heading, turn):
    content = text(turn(side_by_side(heading, measures)))
    dataset = read(content)
    assert_is_the_cohort(dataset, labels=None)
    assert dataset.measure == measures[0]
    assert np.array_equal(read(content, measure=measures[1]).values, np.add(VALUES, 100))


def test_measures_with_no_usual_one_are_listed():
    content = text(side_by_side("{s}.{m}", ["Signal_A", "Signal_B"]))
    assert "Set measure to one of 'Signal_A', 'Signal_B'" in refusal(content)


def test_a_measure_that_one_sample_lacks_is_refused():
    content = text(row[:-1] for row in side_by_side("{s}_{m}", ["TPM", "count"]))
    assert "'count' is missing for 'b2'" in refusal(content)


@pytest.mark.parametrize("parts", [["T", "N"], ["alpha", "beta"], ["CT", "SD"], ["upper", "lower"]])
def test_paired_samples_are_not_measures(parts):
    assert len(read(text(side_by_side("{s}_{m}", parts))).samples) == 8


@pytest.mark.parametrize("style", ["repeated", "merged", "measures on top"])
def test_measures_under_a_second_header_row(style):
    _, *body = side_by_side("{s}", ["raw_count", "FPKM"])
    samples = [
        "Hybridization REF",
        *(n for s in SAMPLES for n in (s, "" if style == "merged" else s)),
    ]
    measures = ["gene_id", *["raw_count", "FPKM"] * 4]
    headers = [measures, samples] if style == "measures on top" else [samples, measures]
    assert_is_the_cohort(read(text([*headers, *body])), labels=None)
    assert read(text([*headers, *body]), measure="fpkm").values[0, 0] == 101.5


def test_unknown_measures_under_a_second_header_row_are_listed():
    header, *body = side_by_side("{s}", ["red", "green"])
    assert "one of 'red', 'green'" in refusal(text([header, ["", *["red", "green"] * 4], *body]))


@pytest.mark.parametrize(
    "header",
    [["sample", "gene", "value"], ["variable", "gene", "x"], ["Var2", "Var1", "value"]],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_long_form(header, order):
    assert_is_the_cohort(read(text(row[::order] for row in [header, *LONG])), labels=None)


def test_the_long_form_keeps_what_it_says_of_samples_and_genes():
    labels = dict(zip(SAMPLES, LABELS, strict=True))
    rows = [[s, labels[s], g, f"the {g} gene", v, 1] for s, g, v in LONG]
    header = ["sample", "label", "gene", "description", "counts", "TPM"]
    dataset = read(text([header, *rows]))
    assert_is_the_cohort(dataset)
    assert dataset.descriptions["description"]["MYC"] == "the MYC gene"
    rows[0][1] = "normal"
    assert "two values of 'label'" in refusal(text([header, *rows]))


def test_the_long_form_with_a_pair_absent_a_word_or_every_pair_twice():
    header = ["sample", "gene", "value"]
    assert np.isnan(read(text([header, *LONG[:-1]])).values[-1, -1])
    assert "Row 3, column 3" in refusal(text([header, *LONG]).replace("20.0", "high"))
    assert "has 2 rows for the gene" in refusal(text([header, *LONG, *LONG]))


def test_patients_crossed_with_visits_are_not_the_long_form():
    keys = [["patient", "visit"], *([p, v] for p in ("ann", "bo") for v in ("pre", "post"))]
    rows = [[row[0], *key, *row[1:]] for key, row in zip(keys, BY_SAMPLE, strict=True)]
    assert_is_the_cohort(read(text(rows)))


def xls(**sheets):
    workbook = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.add_sheet(name)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def test_an_old_workbook():
    assert_is_the_cohort(read(xls(values=BY_SAMPLE)))
    assert "cannot be read" in refusal(xls(values=BY_SAMPLE)[:2000])


def workbook_of_a_run(write):
    results = [["Block Type", "96-Well"], [], *made.quantstudio_rows()]
    return write(Raw=[["Well", "Cycle", "Rn"], *[[1, 2, 3]] * 99], Results=results)


EXPORTS = {
    "plain": lambda: text([["Sample", "Target", "Ct"], *WELLS]),
    "quantstudio": made.quantstudio,
    "sds": made.sds,
    "biomark": made.biomark,
    "bio-rad": made.bio_rad,
    "xls": lambda: workbook_of_a_run(xls),
    "xlsx": lambda: workbook_of_a_run(xlsx),
}


@pytest.mark.parametrize("machine", EXPORTS)
def test_qpcr_wells_are_averaged_and_turned(machine):
    dataset = read(EXPORTS[machine]())
    assert (dataset.samples, dataset.genes) == (["s1", "s2"], ["TP53", "MYC"])
    assert (dataset.values.tolist(), dataset.measure) == (TURNED, "ct")


@pytest.mark.parametrize("options", [{}, {"orientation": "genes_in_rows"}])
def test_a_long_table_is_never_merged_into_one_sample(options):
    content = text([["lib", "gene", "value"], *LONG, LONG[0]])
    assert_is_the_cohort(read(content, **options), labels=None)


def test_a_sample_named_ct_does_not_turn_words_into_cycles():
    assert "holds 'n.d.'" in refusal(text(BY_GENE).replace("a1", "CT").replace("8.0", "n.d."))


def test_replicate_wells_side_by_side():
    rows = [[*first, second[2]] for first, second in zip(WELLS[::2], WELLS[1::2], strict=True)]
    assert read(text([["Sample", "Gene", "Ct 1", "Ct 2"], *rows])).values.tolist() == TURNED


def test_the_long_form_without_telling_names_is_settled_by_a_model_or_refused():
    rows = [["x", "y", "value"], *([s, g, 1.5] for s in ("ann", "bo") for g in ("foo", "bar"))]
    assert "Head the two columns sample and gene" in refusal(text(rows))
    assert read(text(rows), known_genes=["foo", "bar"], labelled=False).samples == ["ann", "bo"]


def test_the_wells_of_one_sample_that_is_not_named():
    dataset = read(
        text(
            [["Well", "Target", "Cq"], *([f"A{n}", *well[1:]] for n, well in enumerate(WELLS[:4]))]
        )
    )
    assert (dataset.samples, dataset.values.tolist()) == (["data"], TURNED[:1])


@pytest.mark.parametrize("gap", ["NA", ""])
def test_a_gap_does_not_turn_the_first_row_into_a_header(gap):
    dataset = read(made.htseq([gap, *COUNTS[1:]]))
    assert (dataset.genes, dataset.values[0, 1:].tolist()) == (IDS, COUNTS[1:])


def test_a_total_under_a_quantifiers_genes_is_no_gene():
    assert read(made.salmon() + "Total\t1\t1\t9\t9\n").genes == IDS


@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize("option", ["measure", "preferred_measure"])
def test_a_plain_matrix_of_cycles(option, turn):
    content = text(turn([["sample", "TP53", "MYC"], ["s1", 20.5, 30], ["s2", 25, "Undetermined"]]))
    dataset = read(content, **{option: "ct"})
    assert (dataset.values.tolist(), dataset.measure) == (TURNED, "ct")
    assert "set measure to ct" in refusal(content)


def test_a_plain_matrix_may_be_declared_to_hold_a_measure():
    dataset = read(text(BY_SAMPLE), measure="TPM")
    assert_is_the_cohort(dataset)
    assert dataset.measure == "TPM"


def outcome(reader, content):
    try:
        matrix = reader.read(source(content, "second.txt"))
    except DataError as error:
        return str(error)
    return matrix.samples, matrix.genes, matrix.values.tobytes()


@pytest.mark.parametrize("write", TABBED)
@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda b: b.replace(b"\n", b"\r\n")])
def test_files_like_the_first_share_its_genes(write, save):
    reader = MatrixReader(ReadOptions())
    first = reader.read(source(save(write().encode()), "S1.txt"))
    counts = [count * 1001 for count in COUNTS[::-1]]
    second = reader.read(source(save(write(counts).encode()), "S2.txt"))
    assert second.genes is first.genes
    assert (second.samples, second.values.tolist()) == (["S2"], [counts])


def test_each_star_file_has_its_own_strand():
    reader = MatrixReader(ReadOptions())
    values = [reader.read(source(made.star(strand=strand))).values for strand in range(3)]
    assert np.vstack(values).tolist() == [COUNTS] * 3


@pytest.mark.parametrize("write", TABBED)
def test_the_fast_way_gives_no_values_that_a_full_read_would_not(write):
    rng, fast = random.Random(0), MatrixReader(ReadOptions())
    fast.read(source(write()))
    for content in (mutated(write(), rng) for _ in range(100)):
        full = outcome(MatrixReader(ReadOptions()), content)
        assert outcome(fast, content) == full


def test_a_cycle_of_0_detected_nothing_and_numbered_controls_are_skipped():
    dataset = read(
        "Well,Target,Content,Sample,Cq\nA01,TP53,Unkn-01,s1,25\nA02,TP53,Unkn-01,s1,0.00\n"
        "A03,MYC,Unkn-02,s1,0.00\nA04,MYC,NTC-01,water,38\n"
    )
    assert (dataset.samples, dataset.values.tolist()) == (["s1"], [[15, 0]])
