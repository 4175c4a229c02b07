"""The SVM's parameters, and the ranges in which the swarm looks for them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats, Mask
from lgpsvm.options import Kernel

# The order of a table's columns, here and in the compiled code.
COLUMNS = ("C", "beta1", "beta2", "beta3", "gamma", "eta", "delta", "degree", "marker_share")
MAX_DEGREE = 7

_BETAS = slice(1, 4)
_LOGARITHMIC = [COLUMNS.index(name) for name in ("C", "gamma", "eta")]
_DEGREE = COLUMNS.index("degree")
_SMALLEST_BETA = 1e-3  # before the three are scaled to sum to 1; keeps each inside (0, 1)
_SEARCHED = {
    "linear": ("C",),
    "gaussian": ("C", "gamma"),
    "polynomial": ("C", "eta", "delta", "degree"),
    "lgp": COLUMNS[:-1],
}
_PARTICLES_PER_PARAMETER = 10


@dataclass(frozen=True)
class Parameters:
    """With P(x, z) = (eta <x, z> + delta) ^ degree, the kernels are

    linear      <x, z>
    gaussian    exp(-gamma |x - z|^2)
    polynomial  P(x, z)
    lgp         beta1 <x, z> + beta2 exp(-beta3 gamma [P(x, x) - 2 P(x, z) + P(z, z)])
    """

    kernel: Kernel = "lgp"
    C: float = 1.0
    beta1: float = 1 / 3
    beta2: float = 1 / 3
    beta3: float = 1 / 3
    gamma: float = 1.0
    eta: float = 1.0
    delta: float = 1.0
    degree: int = 2
    marker_share: float = 0.0
    """The share of the samples' variance that goes to the marker genes."""

    def __post_init__(self) -> None:
        if self.kernel not in _SEARCHED:
            raise ValueError(f"kernel must be one of {', '.join(_SEARCHED)}")
        if not (all(0 <= getattr(self, name) < math.inf for name in COLUMNS) and self.C > 0):
            raise ValueError("C must be positive, and every parameter finite and not negative")
        if self.degree not in range(1, MAX_DEGREE + 1):
            raise ValueError(f"degree must be a whole number from 1 to {MAX_DEGREE}")

    def row(self) -> Floats:
        return np.array([getattr(self, name) for name in COLUMNS], dtype=np.float64)


_DEFAULTS = Parameters().row()


@dataclass(frozen=True)
class Space:
    """Maps the unit cube, where particles move, onto parameters. The defaults are the paper's."""

    kernel: Kernel
    log2_c: tuple[float, float] = (-5, 15)
    log2_gamma: tuple[float, float] = (-15, 3)
    log2_eta: tuple[float, float] = (-15, 3)
    delta: tuple[float, float] = (0, 5)
    degree: tuple[int, int] = (2, 5)
    marker_share: tuple[float, float] = (0, 0)

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters that are searched."""
        return _SEARCHED[self.kernel] + COLUMNS[-1:] * (self.marker_share[1] > 0)

    @property
    def dimensions(self) -> int:
        return len(self.names)

    @property
    def particles(self) -> int:
        """The paper's swarm size for this kernel."""
        return _PARTICLES_PER_PARAMETER * self.dimensions

    def table(self, positions: Floats) -> Floats:
        """One row of COLUMNS for each position."""
        low, high, searched = self._box
        table = np.tile(low, (len(positions), 1))
        table[:, searched] += positions * (high - low)[searched]
        table[:, _LOGARITHMIC] = np.exp2(table[:, _LOGARITHMIC])
        table[:, _BETAS] /= table[:, _BETAS].sum(axis=1, keepdims=True)
        table[:, _DEGREE] = np.minimum(np.floor(table[:, _DEGREE] + 0.5), self.degree[1])
        table[:, ~searched] = _DEFAULTS[~searched]
        return table

    def parameters(self, position: Floats) -> Parameters:
        values = dict(zip(COLUMNS, self.table(position[None])[0].tolist(), strict=True))
        return Parameters(self.kernel, degree=int(values.pop("degree")), **values)

    def position(self, parameters: Parameters) -> Floats:
        """Where these parameters lie, or the nearest point inside the ranges."""
        low, high, searched = self._box
        row = parameters.row()
        tiny = np.finfo(np.float64).tiny
        row[_LOGARITHMIC] = np.log2(np.maximum(row[_LOGARITHMIC], tiny))
        row[_BETAS] /= max(row[_BETAS].max(), tiny)  # only their ratios count
        position: Floats = (np.clip(row, low, high) - low) / np.where(high > low, high - low, 1)
        return position[searched]

    @cached_property
    def _box(self) -> tuple[Floats, Floats, Mask]:
        """Each column's lowest and highest value, and whether it is searched."""
        betas = [(_SMALLEST_BETA, 1)] * 3
        degree = (self.degree[0] - 0.5, self.degree[1] + 0.5)  # an equal share for each
        ranges = [self.log2_c, *betas, self.log2_gamma, self.log2_eta, self.delta, degree]
        low, high = np.array([*ranges, self.marker_share], dtype=np.float64).T
        return low, high, np.array([name in self.names for name in COLUMNS])
