"""The quick way to read plain rows gives what the general way does, or leaves them to it."""

import io

import numpy as np
import pytest

from lgpsvm import DataError, read_dataset
from lgpsvm.io.formats import plain_rows

pytest.importorskip("simdjson")

ODD_CELLS = ["", "NA", ".5", "5.", "+1", "007", "1e999", "[1]", "1]", "1,5", '"2"', "true", "null"]
ODD_CELLS += ["1NA", "NA1", "-NA", "NANA", " ", "NaN"]


def test_numbers_are_the_doubles_that_python_reads():
    cells = [*map(repr, np.random.default_rng(0).lognormal(0, 9, 200).tolist()), "-3", "1E-320"]
    line = "\t".join(['"Müller"', *cells])
    numbers, names = plain_rows.parse_plain_rows([line], "\t", [0], len(cells) + 1)
    assert (names, numbers[0, 1:].tolist()) == (["Müller"], list(map(float, cells)))


def test_gaps_and_a_last_column_of_text():
    lines = ["s1,,2,NA,a", "s2,1,,,b"]
    numbers, cells = plain_rows.parse_plain_rows(lines, ",", [0, 4], 5, {"", "NA"})
    np.testing.assert_array_equal(numbers[:, 1:4], [[np.nan, 2, np.nan], [1, np.nan, np.nan]])
    assert cells == ["s1", "a", "s2", "b"]


def test_a_long_row_does_not_make_up_for_a_short_one():
    assert plain_rows.parse_plain_rows(["s1,1,2,3", "s2,4"], ",", [0], 3) is None


@pytest.mark.parametrize(("mark", "gap"), [(",", "1"), (",", ""), ("\t", "NA"), (";", "")])
@pytest.mark.parametrize("column", [0, 1, 4, 5])
def test_an_odd_cell_is_read_or_refused_as_without_it(monkeypatch, mark, column, gap):
    def outcome(cell):
        rows = [[f"s{row}", *(f"{row}.{gene}5" for gene in range(4))] for row in range(12)]
        rows = [[*row, "ab"[place % 2]] for place, row in enumerate(rows)]
        rows[1][2] = rows[7][1] = rows[7][2] = rows[8][4] = gap
        rows[9][column] = cell
        lines = map(mark.join, [["sample", "TP53", "MYC", "EGFR", "ESR1", "label"], *rows])
        try:
            dataset = read_dataset(io.BytesIO("\n".join(lines).encode()))
        except DataError as error:
            return str(error)
        return dataset.samples, dataset.genes, dataset.labels, dataset.values.tobytes()

    quick = list(map(outcome, ODD_CELLS))
    monkeypatch.setattr(plain_rows, "_HAS_SIMDJSON", False)
    assert quick == list(map(outcome, ODD_CELLS))
