"""Telling the rows or columns that hold values from those that describe them.

A line is annotation if its name says so, or if it stands at an edge of the table, is unlike its
neighbours in name, and holds words. Words anywhere else are left to be reported as errors.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from lgpsvm.data import names
from lgpsvm.data.cells import is_missing, resembles_number
from lgpsvm.data.genes import GeneIndex

_GAP = 5
"""So many ordinary lines in a row end the annotation at an edge."""
_ENOUGH = 10
"""Names that it takes to know what the usual name looks like."""


@dataclass(frozen=True)
class Axis:
    """The rows or the columns of a table."""

    names: list[str]
    lines: list[int]
    """Those still to be judged."""
    wordy: Collection[int]
    """Those that hold more words than numbers."""
    cells: Callable[[int], list[str]]

    def is_kin(self, line: int) -> bool:
        """Whether the name is built like those in the middle of the table."""
        shapes = self._shapes
        return shapes[names.shape(self.names[line])] > shapes.total() // 100

    def has_pattern(self) -> bool:
        return self._shapes.total() >= _ENOUGH // 2

    def is_described(self) -> bool:
        """Whether the usual name is a phrase, whose words then tell nothing."""
        return 3 * sum(" " in name for name in self._middle) > len(self._middle) >= _ENOUGH

    def holds_text(self, line: int) -> bool:
        """Whether a line is words by design, as opposed to values that went wrong."""
        if line not in self.wordy:
            return False
        cells = [cell for cell in self.cells(line)[:1000] if not is_missing(cell)]
        numbers = sum(map(resembles_number, cells))
        if not self.is_kin(line):
            return 2 * numbers < len(cells)
        return not numbers and len(set(cells)) > 1 and not any(map(str.isdigit, self.names[line]))

    def edges(self, is_odd: Callable[[int], bool]) -> list[list[int]]:
        """From each end inward, the lines up to the last odd one."""
        found = []
        for lines in (self.lines, self.lines[::-1]):
            depth = 0
            for step, line in enumerate(lines, 1):
                if step - depth > _GAP:
                    break
                depth = step if is_odd(line) else depth
            found.append(lines[:depth])
        return found

    @cached_property
    def _middle(self) -> list[str]:
        plain = [line for line in self.lines if line not in self.wordy]
        middle = plain[len(plain) // 4 : len(plain) - len(plain) // 4]
        return [self.names[line] for line in middle[:: len(middle) // 500 + 1]]

    @cached_property
    def _shapes(self) -> Counter[str]:
        return Counter(map(names.shape, self._middle))


def among_samples(axis: Axis) -> set[int]:
    """The lines that describe genes. A sample may have any name, so only sure signs count."""
    named = {line for line in axis.lines if names.is_gene_fact(axis.names[line])}
    edges = axis.edges(lambda line: line in named or axis.holds_text(line))
    return named | _at_edges(axis, edges, named)


def among_genes(axis: Axis, asked: set[str], model: GeneIndex | None) -> set[int]:
    """The lines that describe samples: ids, classes and clinical variables."""
    known = model.places if model else {}
    unknown = [line for line in axis.lines if axis.names[line] not in known]
    phrases = axis.is_described()
    named: set[int] = set()
    doubtful: set[int] = set()
    for line in unknown:
        name = axis.names[line]
        if name.casefold() in asked or (model and line in axis.wordy and not model.match([name])):
            named.add(line)
        elif names.is_sample_fact(name):
            # EFS, PSA and run are genes as well as clinical variables.
            short = len(name) < 4 and name.casefold() not in ("age", "sex", "id")
            (doubtful if short and line not in axis.wordy else named).add(line)
        elif not phrases and names.mentions_sample_fact(name):
            numbered = any(map(str.isdigit, name)) or "-" in name
            if line in axis.wordy or not numbered:
                named.add(line)
            elif not axis.is_kin(line):
                doubtful.add(line)

    def is_odd(line: int) -> bool:
        name = axis.names[line]
        if name in known:
            return False
        plain = names.is_plain_words(name) and axis.has_pattern() and not axis.is_kin(line)
        return line in named or line in doubtful or plain or axis.holds_text(line)

    edges = axis.edges(is_odd)
    named |= {line for edge in edges for line in edge if is_odd(line)}
    return named | {line for line in _at_edges(axis, edges, named) if axis.names[line] not in known}


def _at_edges(axis: Axis, edges: list[list[int]], named: set[int]) -> set[int]:
    """The text at the edges, and any stranger that text cuts off from the values."""
    found = set()
    for edge in edges:
        cut_off = False
        for line in reversed(edge):
            if axis.holds_text(line) or (line in named and line in axis.wordy):
                found.add(line)
                cut_off = len(axis.lines) - len(edge) >= _ENOUGH
            elif cut_off and line not in axis.wordy and not axis.is_kin(line):
                found.add(line)
    return found
