"""The quick way to read plain rows gives what the general way does, or leaves them to it."""

import io

import numpy as np
import pytest

from lgpsvm import DataError, read_dataset
from lgpsvm.io.formats import plain_rows

pytest.importorskip("simdjson")

ODD_CELLS = ["", "NA", ".5", "5.", "+1", "007", "1e999", "[1]", "1]", "1,5", '"2"', "true", "null"]


def test_numbers_are_the_doubles_that_python_reads():
    cells = [*map(repr, np.random.default_rng(0).lognormal(0, 9, 200).tolist()), "-3", "1E-320"]
    line = "\t".join(['"Müller"', *cells])
    numbers, names = plain_rows.parse_plain_rows([line], "\t", 1, len(cells) + 1)
    assert (names, numbers[0, 1:].tolist()) == (["Müller"], list(map(float, cells)))


@pytest.mark.parametrize("mark", [",", "\t", ";"])
@pytest.mark.parametrize("column", [0, 2, 4])
def test_an_odd_cell_is_read_or_refused_as_without_it(monkeypatch, mark, column):
    def outcome(cell):
        rows = [[f"s{row}", *(f"{row}.{gene}5" for gene in range(4))] for row in range(12)]
        rows[9][column] = cell
        lines = map(mark.join, [["sample", "TP53", "MYC", "EGFR", "ESR1"], *rows])
        try:
            dataset = read_dataset(io.BytesIO("\n".join(lines).encode()))
        except DataError as error:
            return str(error)
        return dataset.samples, dataset.genes, dataset.values.tobytes()

    quick = list(map(outcome, ODD_CELLS))
    monkeypatch.setattr(plain_rows, "_HAS_SIMDJSON", False)
    assert quick == list(map(outcome, ODD_CELLS))
