"""Seeded properties: matrices survive a round trip, and damage gives only a `DataError`."""

import csv
import gzip
import io
import random
import zipfile
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from tests.io import pipelines
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    arff,
    gct,
    h5ad,
    read,
    res,
    series_matrix,
    text,
    transposed,
    xlsx,
)

from lgpsvm.errors import DataError
from lgpsvm.io.formats import delimited
from lgpsvm.io.formats import text as text_module

PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#,-.;0159e{}%!@\\\xff"),
    b"NA",
    b"9" * 30,
    b"\xc2\xb2",
]
TEXT_FILES = {
    "csv": (text(BY_SAMPLE), None),
    "transposed": (text(transposed(BY_SAMPLE), ";", quoting=csv.QUOTE_NONNUMERIC), None),
    "spaces": (text(BY_GENE, " "), text(row[:2] for row in BY_SAMPLE)),
    "gzip": (gzip.compress(text(BY_SAMPLE).encode(), mtime=0), None),
    "gct": (gct(), "4 2 1\n# tumour normal\n0 0 1 1\n"),
    "res": (res(), series_matrix([])),
    "geo": (series_matrix(), None),
    "salmon": (pipelines.salmon(), None),
    "star": (pipelines.star(), None),
    "rcc": (pipelines.rcc(), None),
    "geo sample": (pipelines.geo_sample(), None),
    "quantstudio": (pipelines.quantstudio(), None),
    "biomark": (pipelines.biomark(), None),
    "long": (text([["sample", "gene", "value"], *pipelines.WELLS[::2]]), None),
    "two headers": ("id,a,a,b,b\ngene,count,TPM,count,TPM\nTP53,1,2,3,4\nMYC,5,6,7,8\n", None),
    "arff": (arff(), None),
    "sparse arff": (arff("{0 1.5, 2 3}\n{1 4, 3 normal}\n"), None),
}


def use_small_blocks(monkeypatch):
    """Sends small files the way of large ones."""
    monkeypatch.setattr(text_module, "_BLOCK", 48)


def mutated(content, rng):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 3)):
        at, span = rng.randrange(len(data) + 1), rng.choice([0, 1, 1, 3, 20, len(data)])
        data[at : at + span] = rng.choice([b"", rng.choice(PIECES), data[at : at + span] * 2])
    return bytes(data)


def overwritten(content, rng):
    """Binary formats hold offsets, so changing the length would only ever break their start."""
    data = bytearray(content)
    used = [at for at, byte in enumerate(data) if byte]
    for at in rng.sample(used, rng.randint(1, 4)):
        data[at] = rng.randrange(256)
    return bytes(data)


def with_mutated_part(workbook, rng):
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        victim = rng.choice([name for name in old.namelist() if "sheet" in name or "book" in name])
        for name in old.namelist():
            new.writestr(name, mutated(old.read(name), rng) if name == victim else old.read(name))
    return out.getvalue()


def assert_sound_or_refused(content, labels=None, **options):
    with suppress(DataError):
        dataset = read(content, labels, **options)
        assert dataset.values.shape == (len(set(dataset.samples)), len(set(dataset.genes)))
        assert dataset.values.size and not np.isinf(dataset.values).any()
        assert dataset.labels is None or len(dataset.labels) == len(dataset.samples)


def outcome(content):
    try:
        dataset = read(content)
    except DataError as error:
        return str(error)
    return dataset.checksum(), dataset.notes


@pytest.mark.parametrize("seed", range(60))
def test_a_random_matrix_survives_a_round_trip(seed, monkeypatch):
    rng, choose = np.random.default_rng(seed), random.Random(seed).choice
    shape = rng.integers(2, 30), rng.integers(2, 40)
    values = choose(
        [rng.normal(0, 5, shape), rng.lognormal(0, 6, shape), rng.poisson(3, shape) * 1.0]
    )
    values[1:, 1:][rng.random(values[1:, 1:].shape) < choose([0, 0.2])] = np.nan
    sample, gene = (
        choose(["S{}", "Müller {}", 'a,"{}";', "{:03}"]),
        choose(["{}", "G{}", "{}_s_at"]),
    )
    samples, genes = (
        [sample.format(n) for n in range(shape[0])],
        [gene.format(n) for n in range(shape[1])],
    )
    labels = [choose(["ER+", "Luminal B", "腫瘍", "2"]) for _ in samples]
    delimiter = choose(",\t; ")
    decimal, gap = choose(".,") if delimiter == ";" else ".", choose(["NA", "NaN", "?"])
    cells = [
        [repr(v).replace(".", decimal).replace("nan", gap) for v in row] for row in values.tolist()
    ]
    rows = [
        ["sample", "label", *genes],
        *([s, c, *row] for s, c, row in zip(samples, labels, cells, strict=True)),
    ]
    style = {
        "lineterminator": choose(["\n", "\r\n"]),
        "quoting": choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    content = text(choose([list, transposed])(rows), delimiter, **style)
    if seed % 2:
        use_small_blocks(monkeypatch)

    dataset = read(choose([bytes, gzip.compress])(content.encode(choose(["utf-8", "utf-16"]))))

    assert (dataset.samples, dataset.genes, dataset.labels) == (samples, genes, labels)
    assert np.array_equal(dataset.values, values, equal_nan=True)


@pytest.mark.parametrize("turn", [list, transposed])
def test_a_matrix_large_enough_to_be_compacted_in_place(turn):
    values = np.random.default_rng(0).integers(0, 99, (60, 2500))
    genes = [f"G{n % 2490}" for n in range(2500)]
    rows = [["sample", "label", *genes]]
    rows += [[f"s{n}", "AB "[n % 3], *row] for n, row in enumerate(values.tolist())]
    dataset = read(text(turn(rows)), labelled=True)
    values[:, :10] = np.maximum(values[:, :10], values[:, 2490:])
    assert np.array_equal(dataset.values, values[np.arange(60) % 3 < 2, :2490])


def test_blocks_give_exactly_the_doubles_of_float(monkeypatch):
    monkeypatch.setattr(text_module, "_BLOCK", 4096)
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=8000) * 10.0 ** rng.integers(-25, 14, 8000)).tolist()
    cells = [style % n for n in numbers for style in ("%r", "%.18e", "%.4f", "%.22f", "%.15g")]
    # Halfway between two doubles, as nearly as 19 digits can say, is where rounding goes wrong.
    cells += [f"{(Decimal(n) + Decimal(np.nextafter(n, 0))) / 2:.18e}" for n in numbers]
    cells += ["-0", "+1", ".5", "5.", "1E+2", "1e-320", "0" * 30 + "1", "0.0"]
    rows = [["gene", *(f"s{n}" for n in range(8))]]
    rows += [[f"g{at}", *cells[at : at + 8]] for at in range(0, len(cells), 8)]
    assert read(text(rows)).values.T.tobytes() == np.array(list(map(float, cells))).tobytes()


@pytest.mark.parametrize("delimiter", ",\t ")
def test_reading_in_blocks_changes_no_result_and_no_message(delimiter, monkeypatch):
    rng = random.Random(0)
    rows = [[f"G{n}", n / 8, "NA", -n, "1e-3"] for n in range(30)]
    start = text([BY_GENE[0], *rows[:15]], delimiter).encode()
    files = [start + mutated(text(rows[15:], delimiter), rng) for _ in range(150)]
    use_small_blocks(monkeypatch)
    in_blocks = list(map(outcome, files))
    monkeypatch.setattr(delimited, "_FIRST_ROWS", 999)
    assert list(map(outcome, files)) == in_blocks


@pytest.mark.parametrize("kind", TEXT_FILES)
def test_damaged_text_is_read_soundly_or_refused(kind):
    rng = random.Random(kind)
    content, labels = TEXT_FILES[kind]
    for _ in range(120):
        assert_sound_or_refused(mutated(content, rng), labels, labelled=rng.choice([None, False]))
        assert_sound_or_refused(text(BY_GENE), mutated(labels or content, rng))


@pytest.mark.parametrize("seed", range(4))
def test_damaged_binary_files_are_read_soundly_or_refused(seed):
    rng = random.Random(seed)
    assert_sound_or_refused(overwritten(h5ad(rng.choice(["dense", "csr"])), rng))
    assert_sound_or_refused(overwritten(xlsx(values=BY_SAMPLE), rng))
    assert_sound_or_refused(with_mutated_part(xlsx(values=BY_SAMPLE), rng))
