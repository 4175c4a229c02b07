"""Telling the rows or columns that hold values from those that describe them.

A line is annotation if its name says so, or if it stands at an edge of the table and is unlike the
lines in the middle. Words anywhere else are left to be reported as errors.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.io import names
from lgpsvm.io.cells import is_missing, resembles_number
from lgpsvm.io.detect.ids import Hints
from lgpsvm.io.measures import measure_kind
from lgpsvm.io.table import Table

_GAP = 5
"""So many ordinary lines in a row end the annotation at an edge."""
_ENOUGH = 10
"""Lines, or cells of a line, that it takes to know what is usual."""
_LONGEST_SYMBOL = 7
"""Mouse and fly genes have names like Gapdh and white, but seldom longer ones."""
_LARGEST_PANEL = 1000
_CODES = (-1, 0, 1, 2, 3, 4)
"""What a status, a score or a stage is written as."""
_FEWEST_CODED = 6
"""Samples that it takes to tell codes from measurements."""


class Axis:
    """The rows or the columns of a table: its lines, judged by their cells in the `others`."""

    def __init__(
        self,
        table: Table,
        kind: Literal["rows", "columns"],
        line_names: list[str],
        lines: list[int],
        others: list[int],
        other_names: list[str],
    ) -> None:
        self.other_names = [other_names[line] for line in others]
        self.kind, self.names, self._others = kind, line_names, np.array(others, np.intp)
        texts, by_row = table.texts, kind == "rows"
        self.all_cells = table.row if by_row else table.column
        self._grid = table.numbers if by_row else table.numbers.T
        along, across = (texts.rows, texts.columns) if by_row else (texts.columns, texts.rows)
        counted = along[texts.is_word & np.isin(across, self._others)]
        words = np.bincount(counted, minlength=len(self._grid)).tolist()
        numbers = {n: len(self.numbers(n)) for n in lines if words[n] or not line_names[n]}
        self.lines = [line for line in lines if line_names[line] or words[line] or numbers[line]]
        """Those that have a name or some content."""
        self.text_lines = {line for line, count in numbers.items() if words[line] > count}
        """Those that hold more words than numbers."""

    def values(self, line: int) -> Floats:
        return self._grid[line][self._others]  # type: ignore[no-any-return]

    def numbers(self, line: int) -> Floats:
        """The values that are not missing."""
        values = self.values(line)
        return values[~np.isnan(values)]

    def coded_lines(self) -> set[int]:
        """The lines of a few small codes, such as 0 and 1, among measurements that are not such."""
        if len(self._others) < _FEWEST_CODED or not self.lines:
            return set()
        start = self._grid[np.ix_(np.array(self.lines), self._others[:_ENOUGH])]
        could_be = np.asarray((np.isin(start, _CODES) | np.isnan(start)).all(axis=1))
        # Low counts, and their logarithms, are codes too. They show in the other lines.
        usual = start[~could_be]
        small = usual[(usual > 0.5) & (usual < _CODES[-1] + 0.5)]
        if 2 * could_be.sum() > len(could_be) or np.isin(small, _CODES).sum() > len(small) / 5:
            return set()
        most = len(_CODES) if (np.nan_to_num(usual) % 1).any() else 2
        return {
            line
            for line in np.compress(could_be, self.lines).tolist()
            if np.isin(numbers := self.numbers(line), _CODES).all()
            if 1 < len(np.unique(numbers)) <= most and np.count_nonzero(numbers) > 1
        }

    def is_unrelated(self, line: int) -> bool:
        """Whether a line is distinct whole numbers that do not rise and fall as the samples do."""
        values = self.values(line)[:1000]
        if self.has_usual_name(line) or len(values) < 2 * _ENOUGH or len(self._middle) < 2:
            return False
        if (np.nan_to_num(values) % 1).any() or len(np.unique(values)) < 0.9 * len(values):
            return False
        three = [values, *(self.values(other)[:1000] for other in self._middle[:2])]
        agreement = np.asarray(np.corrcoef(np.argsort(np.argsort(three))))
        return bool(agreement[1, 2] > 0.5 and max(agreement[0, 1:]) < agreement[1, 2] / 2)

    def is_in_panel(self, line: int) -> bool:
        """Whether a line is measured like the others of a panel of named markers."""
        numbers = self.numbers(line)
        if len(self.lines) > _LARGEST_PANEL or line in self.text_lines or self._has_numbered_ids:
            return False
        if np.isin(numbers, _CODES).all():
            return False
        usual = np.concatenate(self._usual)
        return len(self.lines) < _ENOUGH or _places(numbers) == _places(usual)

    def has_usual_name(self, line: int) -> bool:
        """Whether the name is built like those in the middle of the table."""
        return self._shapes[names.shape(self.names[line])] > self._shapes.total() // 100

    def is_named_by_phrases(self) -> bool:
        """Whether the usual name is a phrase, whose words then tell nothing."""
        phrases = sum(" " in self.names[line] for line in self._middle)
        return 3 * phrases > len(self._middle) >= _ENOUGH

    def is_word_among_ids(self, line: int) -> bool:
        """As creatinine is among TP53 and MYC, and LDH among ENSG numbers."""
        name = self.names[line]
        if 2 * len(self._middle) < _ENOUGH or self.has_usual_name(line) or names.is_like_gene(name):
            return False
        if len(name) > _LONGEST_SYMBOL or not name.isalpha():
            return names.is_plain_words(name)
        if self._has_numbered_ids:  # among which no symbol belongs
            return len(name) > 1
        return names.is_plain_words(name) and names.shape(name) not in map(names.shape, self._stems)

    def is_whole_among_decimals(self, line: int) -> bool:
        """As ids, lengths and codes are among measurements. A constant is none of those."""
        if line in self.text_lines or self.has_usual_name(line) or not self._has_decimals:
            return False
        numbers = self.numbers(line)
        return len(numbers) >= _ENOUGH and bool(np.ptp(numbers)) and not (numbers % 1).any()

    def blends_in(self, line: int) -> bool:
        """Whether the numbers have the range and the decimal places of those in the middle."""
        numbers = self.numbers(line)
        if line in self.text_lines or not len(numbers) or not self._has_decimals:
            return False
        usual = np.concatenate(self._usual)
        low, high = np.quantile(usual, [0.01, 0.99])
        return bool(low <= np.median(numbers) <= high) and _places(numbers) == _places(usual)

    def is_continuous(self, line: int) -> bool:
        """Whether a line has too many different numbers to be classes."""
        numbers = self.numbers(line)
        return len(np.unique(numbers)) > max(len(numbers) // 2, 2)

    def holds_text(self, line: int) -> bool:
        """Whether a line is words by design, as opposed to values that went wrong."""
        if line not in self.text_lines:
            return False
        cells = self._filled(line)
        numbers = sum(map(resembles_number, cells))
        if not self.has_usual_name(line):
            return 2 * numbers < len(cells)
        return not numbers and len(set(cells)) > 1 and not any(map(str.isdigit, self.names[line]))

    def holds_classes(self, line: int) -> bool:
        times = Counter(self._filled(line) if line in self.text_lines else [])
        words = [cell for cell in times if not resembles_number(cell)]
        return len(words) > 1 and 2 * len(times) <= times.total()

    def at_edges(self, is_odd: Callable[[int], bool]) -> set[int]:
        """The odd lines near either end, and any stranger that text cuts off from the values."""
        found = set()
        for lines in (self.lines, self.lines[::-1]):
            depth = text_depth = 0
            for step, line in enumerate(lines, 1):
                if step - depth > _GAP:
                    break
                if is_odd(line) or self.holds_text(line):
                    found.add(line)
                    depth, text_depth = step, step if line in self.text_lines else text_depth
            if len(lines) - depth >= _ENOUGH:
                outside = (line for line in lines[:text_depth] if line not in self.text_lines)
                found.update(line for line in outside if not self.has_usual_name(line))
        return found

    def _filled(self, line: int) -> list[str]:
        cells = self.all_cells(line)
        return [cells[place] for place in self._others[:1000] if not is_missing(cells[place])]

    @cached_property
    def _middle(self) -> list[int]:
        plain = [line for line in self.lines if line not in self.text_lines]
        middle = plain[len(plain) // 4 : len(plain) - len(plain) // 4]
        return middle[:: len(middle) // 500 + 1]

    @cached_property
    def _stems(self) -> set[str]:
        return {"".join(filter(str.isalpha, self.names[line])) for line in self._middle}

    @cached_property
    def _has_numbered_ids(self) -> bool:
        """Sorted symbols can have a run of LOC numbers in the middle, so all the names count."""
        some = self.lines[:: len(self.lines) // 500 + 1]
        stems = Counter("".join(filter(str.isalpha, self.names[line])) for line in some)
        return 4 * len(self._stems) <= len(self._middle) and 5 * sum(
            n == 1 for n in stems.values()
        ) < len(some)

    @cached_property
    def _shapes(self) -> Counter[str]:
        return Counter(names.shape(self.names[line]) for line in self._middle)

    @cached_property
    def _usual(self) -> list[Floats]:
        return [self.numbers(line)[:1000] for line in self._middle[:: len(self._middle) // 20 + 1]]

    @cached_property
    def _has_decimals(self) -> bool:
        decimal = [2 * np.count_nonzero(line % 1) > len(line) for line in self._usual]
        return bool(decimal) and all(decimal)


def _places(numbers: Floats) -> int:
    """How many decimal places most of the numbers need. Any more than 5 count as 6."""
    fits = (2 * np.count_nonzero(numbers.round(n) == numbers) > len(numbers) for n in range(6))
    return [*fits, True].index(True)


def about_genes(axis: Axis, hints: Hints) -> set[int]:
    """The lines that describe genes. A sample may have any name, so only sure signs count."""
    named = {
        line
        for line in axis.lines
        if names.is_gene_fact(axis.names[line])
        and (line in axis.text_lines or not names.is_sample_or_patient_id(axis.names[line]))
    }
    # Lengths and ids stand before the samples. Whole numbers after them are a sample's counts.
    leading = takewhile(
        lambda n: n in named or n in axis.text_lines or _is_code(axis, n), axis.lines
    )
    named.update(line for line in list(leading) if line not in axis.text_lines)
    found = named | axis.at_edges(named.__contains__)
    return {line for line in found if not hints.keeps(axis.names[line])}


def _is_code(axis: Axis, line: int) -> bool:
    if names.is_like_sample(axis.names[line]) or measure_kind(axis.names[line]):
        return False
    return axis.is_whole_among_decimals(line) or axis.is_unrelated(line)


def about_samples(axis: Axis, hints: Hints) -> set[int]:
    """The lines that describe samples: ids, classes and clinical variables."""
    phrases, model = axis.is_named_by_phrases(), hints.known
    sure = axis.coded_lines() | set(filter(axis.holds_classes, axis.text_lines))
    # These count only at an edge: EFS is a gene as well as a clinical variable.
    doubtful: set[int] = set()
    for line in axis.lines:
        name, is_text = axis.names[line], line in axis.text_lines
        if (model and name in model.places) or names.is_count_summary(name):
            continue
        if hints.asks(name) or (model and is_text and not model.match([name])):
            sure.add(line)
        elif names.is_sample_fact(name):
            if not _is_gene_after_all(axis, line):
                short = len(name) < 4 and name.casefold() not in ("age", "sex", "id")
                (doubtful if short and not is_text else sure).add(line)
        elif not phrases and names.mentions_sample_fact(name):
            numbered = not is_text and ("-" in name or any(map(str.isdigit, name)))
            if not (numbered and axis.has_usual_name(line)) and not _is_gene_after_all(axis, line):
                (doubtful if numbered else sure).add(line)

    def is_odd(line: int) -> bool:
        if line in sure or line in doubtful:
            return True
        if names.is_marker(axis.names[line]):
            return False
        if axis.is_whole_among_decimals(line):
            return True
        return axis.is_word_among_ids(line) and not axis.blends_in(line)

    found = sure | axis.at_edges(is_odd)
    return {
        line
        for line in found
        if not (hints.keeps(axis.names[line]) or _is_in_model(axis, line, hints))
    }


def _is_gene_after_all(axis: Axis, line: int) -> bool:
    """Whether the values overrule a name that has two meanings."""
    name = axis.names[line]
    if name in ("y", "Y"):
        return axis.is_continuous(line)
    if names.is_marker(name):
        return axis.is_in_panel(line)
    return names.could_be_gene(name) and axis.blends_in(line)


def _is_in_model(axis: Axis, line: int, hints: Hints) -> bool:
    name, model = axis.names[line], hints.known
    if not model or name in model.places:
        return bool(model)
    return line not in axis.text_lines and not hints.asks(name) and bool(model.match([name]))
