"""The colour and shape that stand for each class, in the figures and in the text alike."""

from collections.abc import Mapping
from dataclasses import dataclass

# Okabe and Ito's palette for colour-blind readers, less the yellow that is lost on white paper.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#222222", "#e69f00", "#cc79a7", "#56b4e9")
# matplotlib's marker, and the character that looks like it.
SHAPES = (("o", "●"), ("^", "▲"), ("s", "■"), ("D", "◆"), ("v", "▼"))
MOST_MARKS = 3 * len(COLOURS)


@dataclass(frozen=True)
class Mark:
    colour: str
    marker: str
    glyph: str


OTHER = Mark("#b8bfc7", ".", "•")


def class_marks(sizes: Mapping[str, int]) -> dict[str, Mark]:
    """A mark of its own for each of the largest classes; the rest share `OTHER`."""
    largest = set(sorted(sizes, key=lambda name: -sizes[name])[:MOST_MARKS])
    marks = dict.fromkeys(sizes, OTHER)
    for k, name in enumerate(name for name in sizes if name in largest):
        # The two lengths are coprime, so classes that share a colour differ in shape.
        marks[name] = Mark(COLOURS[k % len(COLOURS)], *SHAPES[k % len(SHAPES)])
    return marks
