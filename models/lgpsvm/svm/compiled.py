"""The kernel, the SMO solver and the decision values, compiled by numba.

They share one file because numba's cache does not notice a change to a callee in another.

For each pair of classes, with labels y = +1 and -1, the solver finds the coefficients
a = y * alpha that maximise  a.y - a'Ka / 2  with  sum(a) = 0  and  0 <= alpha <= C * weight.
It follows LIBSVM: second-order choice of the two coefficients to move, and the same stopping rule.
Loops over samples have no branches, so that LLVM turns them into vector instructions.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask

KERNELS = ("linear", "gaussian", "polynomial", "lgp")
_LINEAR, _GAUSSIAN, _POLYNOMIAL, _LGP = range(4)

TOLERANCE = 1e-3
_LEAST_CURVATURE = 1e-12
_MOST_STEPS = 1_000_000
_ROUNDING = 1e-13
_LANES = 8  # a pair is padded to a multiple of this, so that vector loops leave no remainder
_INDEX_BITS = (1 << 20) - 1
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _jit(**options: Any) -> Callable[[_Function], _Function]:
    jit = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Callable[[_Function], _Function], jit)


_entry = _jit(cache=True)
_inner = _jit(_nrt=False, no_cpython_wrapper=True, forceinline=True)


class Problem(NamedTuple):
    """What no parameter changes. Columns are the training samples, then the test samples."""

    dots: Floats  # training samples, sorted by class, x columns
    norms: Floats  # each column's dot product with itself
    starts: Ints  # class c has rows starts[c] to starts[c + 1]
    weights: Floats  # each class's multiple of C


class _Kernel(NamedTuple):
    """P itself or, if radial, linear * <x, z> + height * exp(-rate * distance under P)."""

    radial: bool
    linear: float
    height: float
    rate: float
    eta: float
    delta: float
    degree: int


class _Gram(NamedTuple):
    """The kernel matrix. A row is computed when first needed, so most are never touched."""

    rows: Floats
    ready: Mask
    powers: Floats  # P(x, x) of each column
    diagonal: Floats


class _Pair(NamedTuple):
    """The solver's state for two classes, their samples side by side."""

    rows: Floats
    ready: Mask
    diagonal: Floats
    coefficients: Floats
    gradient: Floats
    lower: Floats
    upper: Floats


@_inner
def _kernel(kind: int, parameters: Floats) -> _Kernel:
    if kind == _LINEAR:
        return _Kernel(False, 0.0, 0.0, 0.0, 1.0, 0.0, 1)
    beta1, beta2, beta3, gamma = parameters[1], parameters[2], parameters[3], parameters[4]
    if kind == _GAUSSIAN:
        return _Kernel(True, 0.0, 1.0, gamma, 1.0, 0.0, 1)
    eta, delta, degree = parameters[5], parameters[6], int(parameters[7])
    return _Kernel(kind == _LGP, beta1, beta2, beta3 * gamma, eta, delta, degree)


@_inner
def _polynomial(kernel: _Kernel, dot: float) -> float:
    base = kernel.eta * dot + kernel.delta
    square = base * base
    power = (base if kernel.degree & 1 else 1.0) * (square if kernel.degree & 2 else 1.0)
    return power * (square * square if kernel.degree & 4 else 1.0)


@_inner
def _exp(x: float) -> float:
    """exp(x) for x <= 0, as 2^k exp(r) with a small r. The C library's cannot be vectorised."""
    x = max(x, -300.0)  # as good as zero, and clear of slow subnormal numbers
    k = np.floor(x * (1 / math.log(2)) + 0.5)
    r = x - k * math.log(2)
    series = 0.0
    for term in _TAYLOR:
        series = series * r + term
    return series * np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)


@_inner
def _kernel_value(kernel: _Kernel, dot: float, own_powers: float) -> float:
    """K(x, z), from <x, z> and P(x, x) + P(z, z)."""
    power = _polynomial(kernel, dot)
    if not kernel.radial:
        return power
    distance = own_powers - 2 * power
    # Between equal samples only the rounding of huge numbers is left, of either sign.
    distance = distance if distance > _ROUNDING * own_powers else 0.0
    return kernel.linear * dot + kernel.height * _exp(-kernel.rate * distance)


@_jit(_nrt=False, no_cpython_wrapper=True)
def _kernel_row(kernel: _Kernel, dots: Floats, power: float, powers: Floats, out: Floats) -> None:
    for t in range(len(dots)):
        out[t] = _kernel_value(kernel, dots[t], power + powers[t])


@_inner
def _copy(source: Floats, out: Floats) -> None:
    for t in range(len(source)):
        out[t] = source[t]


@_inner
def _add(out: Floats, factor: float, values: Floats) -> None:
    for t in range(len(out)):
        out[t] += factor * values[t]


@_inner
def _key(value: float, index: int) -> int:
    """An integer that sorts as `value` does and ends in `index`: argmax becomes a plain max."""
    bits = np.float64(value).view(np.int64)
    bits ^= (bits >> 63) & 0x7FFF_FFFF_FFFF_FFFF
    return (bits & ~_INDEX_BITS) | index


@_inner
def _fetch(problem, kernel, gram, pair, first, second, i):
    if pair.ready[i]:
        return
    n_first = first[1] - first[0]
    sample = first[0] + i if i < n_first else second[0] + i - n_first
    row = gram.rows[sample]
    if not gram.ready[sample]:
        _kernel_row(kernel, problem.dots[sample], gram.powers[sample], gram.powers, row)
        gram.ready[sample] = True
    _copy(row[first[0] : first[1]], pair.rows[i])
    _copy(row[second[0] : second[1]], pair.rows[i, n_first:])
    pair.ready[i] = True


@_inner
def _solve(problem, kernel, gram, pair, first, second, c_first, c_second, a_first, a_second):
    rows, ready, diagonal, a, gradient, lower, upper = pair
    n_first = len(a_first)
    n = n_first + len(a_second)
    if n_first == 0 or n_first == n:
        return float(np.sign(2 * n_first - n))
    width = -(-n // _LANES) * _LANES
    for t in range(width):
        ready[t] = False
        a[t] = gradient[t] = 0.0
        upper[t] = c_first if t < n_first else 0.0
        lower[t] = -c_second if n_first <= t < n else 0.0
    _copy(gram.diagonal[first[0] : first[1]], diagonal)
    _copy(gram.diagonal[second[0] : second[1]], diagonal[n_first:])
    _copy(a_first, a)
    _copy(a_second, a[n_first:])

    total = curve = 0.0
    scale = np.inf
    for t in range(n):
        if a[t] != 0:
            _fetch(problem, kernel, gram, pair, first, second, t)
            _add(gradient[:width], a[t], rows[t])
    for t in range(n):
        total += abs(a[t])
        curve += a[t] * gradient[t]
        scale = min(scale, (upper[t] - lower[t]) / abs(a[t]))
    scale = 0.0 if total == 0 else min(scale, total / curve) if curve > 0 else scale
    for t in range(width):
        a[t] = min(max(a[t] * scale * (1 + 1e-15), lower[t]), upper[t])
        gradient[t] = (1.0 if t < n_first else -1.0) - scale * gradient[t]

    best = _key(-np.inf, 0)
    for t in range(width):
        best = max(best, _key(gradient[t] if a[t] < upper[t] else -np.inf, t))
    for _ in range(_MOST_STEPS):
        i = best & _INDEX_BITS
        _fetch(problem, kernel, gram, pair, first, second, i)
        top, own = gradient[i], diagonal[i]
        best = violations = 0
        for t in range(width):
            slope = top - gradient[t]
            slope = slope if (a[t] > lower[t]) & (slope > 0) else 0.0
            curvature = max(own + diagonal[t] - 2 * rows[i, t], _LEAST_CURVATURE * own, 1e-100)
            best = max(best, _key(slope * slope / curvature, t))
            violations |= slope >= TOLERANCE
        if not violations:
            break
        j = best & _INDEX_BITS
        _fetch(problem, kernel, gram, pair, first, second, j)
        curvature = max(own + diagonal[j] - 2 * rows[i, j], _LEAST_CURVATURE * own, 1e-100)
        room_i, room_j = upper[i] - a[i], a[j] - lower[j]
        step = min((top - gradient[j]) / curvature, room_i, room_j)
        a[i] = upper[i] if step == room_i else a[i] + step
        a[j] = lower[j] if step == room_j else a[j] - step
        best = _key(-np.inf, 0)
        for t in range(width):
            value = gradient[t] - step * (rows[i, t] - rows[j, t])
            gradient[t] = value
            best = max(best, _key(value if a[t] < upper[t] else -np.inf, t))

    _copy(a[:n_first], a_first)
    _copy(a[n_first:n], a_second)
    total, free, low, high = 0.0, 0, -np.inf, np.inf
    for t in range(n):
        rises, falls = a[t] < upper[t], a[t] > lower[t]
        total += gradient[t] if rises & falls else 0.0
        free += rises & falls
        low = max(low, gradient[t] if rises else -np.inf)
        high = min(high, gradient[t] if falls else np.inf)
    return total / free if free else (low + high) / 2


@_inner
def _decisions(rows, column, starts, coefficients, biases, out):
    pair = 0
    for first in range(len(starts) - 1):
        for second in range(first + 1, len(starts) - 1):
            values = out[pair]
            for t in range(len(values)):
                values[t] = biases[pair]
            for own, other in ((first, second - 1), (second, first)):
                for sample in range(starts[own], starts[own + 1]):
                    if coefficients[other, sample] != 0:
                        _add(values, coefficients[other, sample], rows[sample, column:])
            pair += 1


@_jit(_nrt=False, no_cpython_wrapper=True)
def _fit(problem, kernel, cost, gram, pair, coefficients, biases, decisions):
    starts = problem.starts
    for t in range(len(problem.norms)):
        gram.powers[t] = _polynomial(kernel, problem.norms[t])
    for t in range(len(problem.dots)):
        gram.diagonal[t] = _kernel_value(kernel, problem.norms[t], 2 * gram.powers[t])
        gram.ready[t] = False
    index = 0
    for c in range(len(starts) - 1):
        for d in range(c + 1, len(starts) - 1):
            first, second = (starts[c], starts[c + 1]), (starts[d], starts[d + 1])
            biases[index] = _solve(
                problem,
                kernel,
                gram,
                pair,
                first,
                second,
                cost * problem.weights[c],
                cost * problem.weights[d],
                coefficients[d - 1, first[0] : first[1]],
                coefficients[c, second[0] : second[1]],
            )
            index += 1
    _decisions(gram.rows, len(problem.dots), starts, coefficients, biases, decisions)


@_entry
def _fit_each(problem, kind, table, chosen, gram, pair, coefficients, biases, decisions):
    for k in range(len(chosen)):
        row = table[chosen[k]]
        _fit(
            problem,
            _kernel(kind, row),
            row[0],
            gram,
            pair,
            coefficients[chosen[k]],
            biases[k],
            decisions[k],
        )


def fit(problem, kernel, table, chosen, coefficients):
    n, columns = problem.dots.shape
    k = len(problem.weights)
    width = -(-int(np.sort(np.diff(problem.starts))[-2:].sum()) // _LANES) * _LANES
    gram = _Gram(np.empty((n, columns)), np.empty(n, bool), np.empty(columns), np.empty(n))
    pair = _Pair(np.zeros((width, width)), np.empty(width, bool), *np.zeros((5, width)))
    biases = np.empty((len(chosen), k * (k - 1) // 2))
    decisions = np.empty((*biases.shape, columns - n))
    _fit_each(
        problem, KERNELS.index(kernel), table, chosen, gram, pair, coefficients, biases, decisions
    )
    return biases, decisions


@_jit(_nrt=False, no_cpython_wrapper=True, fastmath={"reassoc", "contract"})
def _dot(x: Floats, z: Floats) -> float:
    total = 0.0
    for t in range(len(x)):
        total += x[t] * z[t]
    return total


@_entry
def kernel_matrix(kind, parameters, support, scores):
    kernel = _kernel(kind, parameters)
    out = np.empty((len(support), len(scores)))
    dots, powers = np.empty(len(scores)), np.empty(len(scores))
    for t in range(len(scores)):
        powers[t] = _polynomial(kernel, _dot(scores[t], scores[t]))
    for s in range(len(support)):
        for t in range(len(scores)):
            dots[t] = _dot(support[s], scores[t])
        _kernel_row(kernel, dots, _polynomial(kernel, _dot(support[s], support[s])), powers, out[s])
    return out


@_entry
def decide(rows, starts, coefficients, biases):
    out = np.empty((len(biases), rows.shape[1]))
    _decisions(rows, 0, starts, coefficients, biases, out)
    return out
