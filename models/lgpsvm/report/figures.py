"""The report's figures, each returned as a data URI.

No name from a user reaches matplotlib. Legends and name labels are HTML, where the browser has
a font for every script and a dollar sign starts no formula.
"""

import io
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lgpsvm.arrays import Floats
from lgpsvm.report.curves import CallRate, Roc
from lgpsvm.report.downloads import data_uri
from lgpsvm.report.marks import COLOURS, OTHER, Mark
from lgpsvm.results.estimates import CalibrationCurve

BLUE, GREY, INK = COLOURS[0], "#9aa4af", "#39434e"
SMALL, WIDE, LARGE = (3.0, 2.9), (5.0, 2.6), (5.4, 4.0)
# Past this many points, a bitmap is smaller than a shape for each.
MOST_VECTOR_POINTS = 1000
# So that the shapes look equally heavy.
MARKER_AREAS = {"s": 0.8, "D": 0.7, "^": 1.3, "v": 1.3}
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)))

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lgpsvm",  # The same model gives the same bytes.
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}
# matplotlib's settings and fonts are shared by every thread.
_DRAWING = threading.Lock()


@contextmanager
def _axes(size: tuple[float, float], x_label: str, y_label: str) -> Iterator[Axes]:
    """Axes in the report's style, whatever style the calling program has set."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]):
        width, height = size
        figure = Figure(figsize=size)
        # Fixed margins, in inches: a layout engine would draw everything twice.
        figure.subplots_adjust(0.66 / width, 0.48 / height, 1 - 0.2 / width, 1 - 0.08 / height)
        yield figure.add_subplot(xlabel=x_label, ylabel=y_label)


def _svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, transparent=True, metadata={"Date": None})
    return data_uri("image/svg+xml", svg.getvalue())


def _share_axis(axis: XAxis | YAxis, lowest: float = 0.0) -> None:
    margin = 0.04 * (1 - lowest)
    axis.axes.set(**{f"{axis.axis_name}lim": (lowest - margin, 1 + margin)})
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def _shares(axes: Axes, lowest_y: float = 0.0) -> None:
    _share_axis(axes.xaxis)
    _share_axis(axes.yaxis, lowest_y)


def _diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    _shares(axes)


def class_rocs(curves: Mapping[str, Roc], marks: Mapping[str, Mark]) -> str:
    """A line for each class, each with its mark at another place, since good curves coincide."""
    with _axes(SMALL, "False positive rate", "Sensitivity") as axes:
        _diagonal(axes)
        for k, (name, roc) in enumerate(curves.items()):
            x, y, mark = roc.false_positive_rate, roc.sensitivity, marks[name]
            axes.plot(x, y, color=mark.colour, linestyle=DASHES[k % len(DASHES)], linewidth=1.4)
            place = 0.1 * (k + 1)
            height = np.interp(place, x, y)
            axes.plot(place, height, mark.marker, color=mark.colour, markersize=5.5, zorder=3)
        return _svg(axes)


def mean_roc(curves: Mapping[str, Roc]) -> str:
    """The mean over the classes, on a faint line for each, where there are too many to name."""
    grid = np.linspace(0, 1, 201)
    lines = np.array(
        [
            roc.sensitivity[np.searchsorted(roc.false_positive_rate, grid, side="right") - 1]
            for roc in curves.values()
        ]
    )
    grid, lines = np.r_[0, grid], np.pad(lines, ((0, 0), (1, 0)))
    with _axes(SMALL, "False positive rate", "Sensitivity") as axes:
        _diagonal(axes)
        axes.plot(grid, lines.T, color=OTHER.colour, linewidth=0.6)
        axes.plot(grid, lines.mean(axis=0), color=BLUE, linewidth=2)
        return _svg(axes)


def calibration(bins: CalibrationCurve) -> str:
    with _axes(SMALL, "Probability of the call", "Calls that were right") as axes:
        _diagonal(axes)
        sizes = 8 + 300 * np.array(bins.share)
        axes.scatter(bins.stated, bins.observed, sizes, BLUE, alpha=0.8, lw=0, clip_on=False)
        return _svg(axes)


def call_rate(curve: CallRate) -> str:
    with _axes(SMALL, "Samples called", "Calls that were right") as axes:
        called, accuracy = np.r_[0, curve.called], np.r_[curve.accuracy[0], curve.accuracy]
        axes.plot(called, accuracy, color=BLUE, linewidth=1.6, marker="o", ms=4, markevery=[-1])
        _shares(axes, min(0.8, np.floor(10 * accuracy.min()) / 10))
        return _svg(axes)


def samples(scores: Floats, explained: Floats, marks: Sequence[Mark]) -> str:
    """The first two principal components; `marks` has one entry for each sample."""
    x_label, y_label = (f"PC{k + 1} ({explained[k]:.0%} of variance)" for k in range(2))
    members: dict[Mark, list[int]] = {}
    for row, mark in enumerate(marks):
        members.setdefault(mark, []).append(row)
    size = float(np.clip(400 / np.sqrt(len(marks)), 4, 36))
    with _axes(LARGE, x_label, y_label) as axes:
        # Large classes go first, so that they do not bury the small ones.
        for mark, rows in sorted(members.items(), key=lambda item: -len(item[1])):
            axes.scatter(
                scores[rows, 0],
                scores[rows, 1],
                s=size * MARKER_AREAS.get(mark.marker, 1),
                color=mark.colour,
                marker=mark.marker,
                alpha=0.85,
                edgecolors="white",
                linewidths=size / 100,
                rasterized=len(marks) > MOST_VECTOR_POINTS,
            )
        return _svg(axes)


def panel_sizes(accuracy: Mapping[int, float]) -> str:
    sizes = sorted(accuracy)
    scores = [accuracy[size] for size in sizes]
    with _axes(WIDE, "Genes", "Balanced accuracy") as axes:
        axes.plot(sizes, scores, color=BLUE, linewidth=1.6, marker="o", markersize=4)
        _share_axis(axes.yaxis, min(0.8, np.floor(10 * min(scores)) / 10))
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        return _svg(axes)


def convergence(fitness: Sequence[float]) -> str:
    with _axes(WIDE, "Step", "Best fitness") as axes:
        steps = range(1, len(fitness) + 1)
        marker = "o" if len(fitness) <= 60 else ""
        axes.step(steps, fitness, where="post", color=BLUE, lw=1.6, marker=marker, markersize=3)
        # A floor on the range, so that a change in the fifth decimal looks as flat as it is.
        margin = max(0.1 * (max(fitness) - min(fitness)), 0.01)
        axes.set_ylim(min(fitness) - margin, max(fitness) + margin)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        return _svg(axes)


def bitmap(values: Floats, colours: str, low: float, high: float) -> str:
    """One pixel for each value, for the page to stretch."""
    png = io.BytesIO()
    imsave(png, values, low, high, colours, format="png", origin="upper")
    return data_uri("image/png", png.getvalue())
