"""Delimited text as people and programs save it."""

import csv
import gzip
import io

import numpy as np
import pytest
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    GENES,
    SAMPLES,
    assert_is_the_cohort,
    read,
    refusal,
    source,
    text,
    transposed,
)

from lgpsvm.errors import DataError
from lgpsvm.io.read import read_dataset

SAVED = {
    "plain": text,
    "tabs": lambda rows: text(rows, "\t"),
    "bars": lambda rows: text(rows, "|"),
    "semicolons": lambda rows: text(rows, ";"),
    "decimal commas": lambda rows: text(rows, ";").replace(".", ","),
    "tabs and decimal commas": lambda rows: text(rows, "\t").replace(".", ","),
    "quoted decimal commas": lambda rows: text(rows, quoting=csv.QUOTE_ALL).replace(".", ","),
    "aligned with spaces": lambda rows: text(rows, " ").replace(" ", "   "),
    "quoted with spaces": lambda rows: text(rows, " ", quoting=csv.QUOTE_NONNUMERIC),
    "spaces after commas": lambda rows: text(rows).replace(",", ", "),
    "windows": lambda rows: text(rows, lineterminator="\r\n").encode("utf-8-sig"),
    "old mac": lambda rows: text(rows, lineterminator="\r"),
    "doubled line ends": lambda rows: text(rows, lineterminator="\r\r\n"),
    "unicode text": lambda rows: text(rows, "\t").encode("utf-16"),
    "no last line end": lambda rows: text(rows).rstrip(),
    "trailing delimiters": lambda rows: text(rows, lineterminator=",,\n"),
    "only rows end in one": lambda rows: text(rows[:1]) + text(rows[1:], lineterminator=",\n"),
    "unicode minus": lambda rows: text(rows).replace("-", "\u2212"),
    "title": lambda rows: "Table S1, final\n\n" + text(rows),
    "keys and values": lambda rows: "Study,X\nDate,2020\n" + text(rows),
    "title of five words": lambda rows: "The table of all values\n" + text(rows, " "),
    "padded title": lambda rows: "Table S1,,,,\n,,,,\n" + text(rows),
    "separator hint": lambda rows: "sep=;\n" + text(rows, ";"),
    "comments": lambda rows: '# a "quote, tab\t\n' * 300 + text(rows) + "# the end\n",
    "empty rows": lambda rows: text([*rows[:3], [], [""] * 5, *rows[3:], [""] * 5]),
    "empty columns": lambda rows: text(["", *row[:3], "", *row[3:]] for row in rows),
    "footnote": lambda rows: text([*rows, ["Values are log2 intensities", "", "", "", ""]]),
    "header twice": lambda rows: text([*rows[:3], rows[0], *rows[3:]]),
    "blank corner": lambda rows: text([["", *rows[0][1:]], *rows[1:]]),
    "short header": lambda rows: text([rows[0][1:], *rows[1:]], "\t"),
    "row numbers": lambda rows: text([n or "", *row] for n, row in enumerate(rows)),
    "gzip in two parts": lambda rows: b"".join(
        gzip.compress(text(part).encode()) for part in (rows[:2], rows[2:])
    ),
}


@pytest.mark.parametrize("rows", [BY_SAMPLE, transposed(BY_SAMPLE)], ids=["samples", "genes"])
@pytest.mark.parametrize("style", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(style, rows):
    assert_is_the_cohort(read(SAVED[style](rows)))


def test_a_header_may_be_a_comment():
    assert_is_the_cohort(read("# from a script\n#" + text(BY_GENE, "\t")), labels=None)


def test_paths_and_open_files_are_read_and_named(tmp_path):
    path = tmp_path / "cohort.csv"
    path.write_text(text(BY_SAMPLE))
    with path.open("rb") as file:
        for data in (path, str(path), file, file):
            dataset = read_dataset(data, label_column="label")
            assert_is_the_cohort(dataset)
            assert dataset.source == {"data": "cohort.csv", "label_column": "label"}
    assert_is_the_cohort(read_dataset(io.BytesIO(path.read_bytes())))
    with pytest.raises(DataError, match=r"'absent\.csv': .*No such file"):
        read_dataset(tmp_path / "absent.csv")


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", "?", "#N/A", "-", ".", "None"])
def test_spellings_of_missing(gap):
    dataset = read(text(BY_SAMPLE).replace("20.0", gap))
    assert np.argwhere(np.isnan(dataset.values)).tolist() == [[0, 1]]
    assert dataset.notes == ["1 missing value is imputed from the training samples."]


def test_ids_stay_as_written():
    dataset = read("gene,007,1.10,#3\nNA,1,2,3\n1e5,4,5,6\n#N,7,8,9\n1_0,1,1,1\n")
    assert (dataset.samples, dataset.genes) == (["007", "1.10", "#3"], ["NA", "1e5", "#N", "1_0"])


def test_a_quoted_cell_may_hold_the_delimiter_and_line_ends():
    rows = [[row[0], 'a "b",\nc', *row[1:]] for row in BY_GENE]
    rows[0][1] = "Gene\ndescription"
    assert_is_the_cohort(read(text(rows)), labels=None)


def test_a_stray_quote_does_not_swallow_rows():
    content = 'gene\tdescription\ts1\nA\t"one\t1\nB\ttwo\t2\nC\tthree"\t3\nD\tfour\t4\n'
    assert "Row 2 opens a quote" in refusal(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("block", range(30, 36))
def test_an_accent_is_read_wherever_it_falls(encoding, block, monkeypatch):
    monkeypatch.setattr("lgpsvm.io.formats.text._BLOCK", 2 * block)
    dataset = read(text(BY_SAMPLE).replace("a2", "Müller\u2019s µé").encode(encoding))
    assert_is_the_cohort(dataset, samples=["a1", "Müller\u2019s µé", "b1", "b2"])


def test_accents_are_one_spelling_and_invisible_characters_go():
    content = text(BY_SAMPLE).replace("a1", "Mu\u0308ller\u00a0腫瘍").replace("MYC", "MYC\u200b")
    assert_is_the_cohort(read(content), samples=["Müller 腫瘍", *SAMPLES[1:]])


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('gene,s1,s2\nA,"1,234.5","2,000"\n', [1234.5, 2000]),
        ("gene;s1;s2\nA;1 234,5;7,125\n", [1234.5, 7.125]),
        ("gene;s1;s2\nA;1.234,5;7,125\n", [1234.5, 7.125]),
        ("gene;s1;s2\nA;1,250;7,125\n", [1.25, 7.125]),
    ],
)
def test_thousands_separators_where_they_are_certain(content, values):
    assert read(content).values[:, 0].tolist() == values


@pytest.mark.parametrize(
    "content",
    [
        "gene\ts1\ts2\nA\t1,234\t12\nB\t2,500\t7\n",
        "gene;s1;s2\nA;1.234;12\nB;2.500;7\n",
        "gene;s1;s2\nA;1,5;2,5\nB;2.500;7,5\n",
    ],
)
def test_a_number_that_could_be_two_is_refused(content):
    assert "thousands separator" in refusal(content)


@pytest.mark.parametrize("cell", ["high", "<0.5", "12%", "Inf", "-inf", "1e999", "1_0", "#DIV/0!"])
def test_text_among_the_numbers_is_located(cell):
    message = refusal("A title\n" + text(BY_SAMPLE).replace("8.0", cell))
    assert message.startswith(f"'data.csv': Row 5, column 4 ('ESR1') holds '{cell}' for 'b1'")


def test_an_absurd_value_is_located():
    assert "'b1' has 1e+300 for the gene 'ESR1'" in refusal(text(BY_SAMPLE).replace("8.0", "1e300"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (text(BY_SAMPLE[:1]), "no rows"),
        (text(BY_SAMPLE)[:-10], "Row 5 ('b2') has 4 cells where the header has 5"),
        (text(BY_SAMPLE).replace("8.0", "8,5"), "Row 4 ('b1') has 6 cells"),
        (text(BY_SAMPLE).replace(",MYC", ""), "has 5 cells where the header has 4"),
        (text(BY_GENE[1:]), "Add a header"),
        (text(BY_SAMPLE).replace("a2", "a1"), "repeated: 'a1'"),
        (text(BY_GENE).replace("a2", ""), "Sample 2, after 'a1', has no id"),
        (gzip.compress(text(BY_SAMPLE).encode())[:-9], "gzip data is damaged or cut short"),
        (b"%PDF-1.7", "a PDF, not a table. The formats that can be read are delimited text"),
        (bytes(range(256)), "GCT, RES, CLS"),
        ("TP53\nESR1\n", "not a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content)


def test_one_sample_without_a_header_is_named_by_its_file():
    dataset = read_dataset(source("TP53\t1\nESR1\t2\nMYC\t3\n__no_feature\t9\n", "biopsy.txt"))
    assert (dataset.samples, dataset.genes) == (["biopsy"], GENES)
    assert dataset.values.tolist() == [[1, 2, 3]]


def test_one_sample_as_r_writes_it():
    dataset = read('"x"\n"TP53" 1\n"ESR1" 2\n"MYC" 3\n')
    assert (dataset.samples, dataset.genes) == (["x"], GENES)


@pytest.mark.parametrize(
    "content", ["7SK\t5\nA1BG\t3\n", "7SK\t5\nA1BG\t3.0\n", "7SK;5,0\nA1BG;3,0\n"]
)
def test_one_sample_without_a_header_keeps_its_first_gene(content):
    dataset = read(content)
    assert (dataset.genes, dataset.values.tolist()) == (["7SK", "A1BG"], [[5, 3]])


def test_a_file_may_start_with_the_gene_par1():
    assert read("PAR1,TP53,label\n1,2,a\n3,4,b\n").genes == ["PAR1", "TP53"]


COUNTS = "1007_s_at,4,5,6\n1053_at,7,8,9\n"


@pytest.mark.parametrize("first", ["5S_rRNA,3,10,25", "Xist,9,0,4", "wingless,0,7,0"])
def test_a_first_row_of_counts_is_not_the_header(first):
    assert "Add a header" in refusal(f"{first}\n{COUNTS}", orientation="genes_in_rows")


@pytest.mark.parametrize("gene", ["5S_rRNA", "wingless", "7157"])
def test_a_first_row_of_counts_stays_under_a_commented_header(gene):
    dataset = read(f"#tag,s1,s2,s3\n{gene},3,10,25\n{COUNTS}")
    assert (dataset.samples, dataset.genes[0]) == (["s1", "s2", "s3"], gene)
    assert dataset.values[:, 0].tolist() == [3, 10, 25]


@pytest.mark.parametrize("header", ["Tag,12,7,9", "V1,12,7,9", "OTU ID,12,7,9", "GPL96,1,2,3"])
def test_numbered_samples_are_still_a_header(header):
    assert read(f"{header}\n{COUNTS}").samples == header.split(",")[1:]


@pytest.mark.parametrize(
    "content",
    [
        "s1,s2,s3\nTP53,1.5,2,\nMYC,3,4,\n",
        "#control,T1,T2\nTP53,1.5,2,\nMYC,3,4,\n",
        "sample_a,sample_b,sample_c\nTP53,1.5,2,\nMYC,3,4,\n",
        "TP53,ESR1,MYC\ns1,1.5,2,\ns2,3,4,\n",
        "gene,s1,s2\n1,TP53,2.5,\n2,MYC,4,\n",
        "patient,TP53,MYC\ns1,p1,2.5,\ns2,p1,4,\n",
    ],
)
def test_a_short_header_over_an_empty_last_column_is_not_shifted(content):
    assert "could head the first column or the second" in refusal(content)


def test_ids_and_one_field_of_labels_cannot_be_shifted():
    labels = "label,notes\na1,x,\na2,x,\nb1,y,\nb2,y,\n"
    assert read(text(BY_GENE), labels).labels == list("xxyy")


def test_points_among_counts_are_refused_but_three_decimals_are_not():
    counts = "gene\ta\tb\tc\nTP53\t1.217\t748\t28\nMYC\t86\t1.426\t5\nESR1\t7\t40\t12.003\n"
    assert "decimals or thousands" in refusal(counts)
    cycles = "gene\ta\tb\tc\nTP53\t21.217\t40\t40\nMYC\t40\t31.426\t0\nage\t51\t62\t47\n"
    assert read(cycles).values[0, 0] == 21.217
