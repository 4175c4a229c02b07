"""The kernels and the solver. One file, since numba's cache misses a change to a callee elsewhere.

For each pair of classes, with labels y = +1 and -1, the solver finds the coefficients
a = y * alpha that maximise  a.y - a'Ka / 2  with  sum(a) = 0  and  0 <= alpha <= C * weight.
It is SMO with LIBSVM's stopping rule, on the gradient y - Ka, with Newton steps where that is slow.
Loops over samples have no branches, so that LLVM turns them into vector instructions.
"""

import math
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.jit import apart, entry, fused, inner, pasted
from lgpsvm.svm.layout import Gram, Pair, Problem, Workspace

KERNELS = ("linear", "gaussian", "polynomial", "lgp")
_LINEAR, _GAUSSIAN, _POLYNOMIAL, _LGP = range(4)

LANES = 8  # rows are padded to a multiple of this, so that vector loops leave no remainder
TOLERANCE = 1e-3
_MOST_ROUNDS = 1000  # of as many SMO steps as the pair has samples
_NEWTON_COST = 0.1  # in SMO steps, for each cell of the matrix it inverts
_FIRST_BLOCK = 64  # coefficients in an early Newton step: cheap, and often enough
_RIDGE = 1e-10  # relative; turns a flat direction into a long step that ends at a bound
_ROUNDING = 1e-13  # relative
_NEARLY = 1 - 1e-11
_TINY = 1e-100
_AS_GOOD_AS_ZERO = -300.0  # as an exponent, and clear of slow subnormal numbers
_INDEX_BITS = (1 << 20) - 1  # far more samples than a Gram matrix has room for
_SERIES = tuple(1 / math.factorial(power) for power in range(12))  # Taylor's, of exp
_WHOLE = 1.5 * 2**52 + 1023  # adding it rounds a number, and leaves a double's exponent in low bits


class _Terms(NamedTuple):
    """P itself or, if radial, linear * <x, z> + height * exp(-rate * distance under P)."""

    radial: bool
    linear: float
    height: float
    rate: float
    eta: float
    delta: float
    degree: int
    marker_share: float


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


_padded = inner(padded)


@inner
def _kernel(kind: int, parameters: Floats) -> _Terms:
    beta1, beta2, beta3, gamma = parameters[1], parameters[2], parameters[3], parameters[4]
    eta, delta, degree = parameters[5], parameters[6], int(parameters[7])
    if kind in (_LINEAR, _GAUSSIAN):  # P is then the plain dot product
        return _Terms(kind == _GAUSSIAN, 0.0, 1.0, gamma, 1.0, 0.0, 1, parameters[8])
    return _Terms(kind == _LGP, beta1, beta2, beta3 * gamma, eta, delta, degree, parameters[8])


@fused
def _polynomial(kernel: _Terms, dot: float) -> float:
    """The degree's bits choose its factors by arithmetic. A condition would multiply the code."""
    base, power = kernel.eta * dot + kernel.delta, 1.0
    for place in range(2, -1, -1):
        bit = kernel.degree >> place & 1
        power = power * power * (bit * base + (1 - bit))
    return power


@fused
def _exp(x: float) -> float:
    """exp(x) from -700 to 0, as 2^k exp(r) with a small r. The C library's is not vectorised."""
    k = x * (1 / math.log(2)) + _WHOLE
    r = x - (k - _WHOLE) * math.log(2)
    even, odd = _SERIES[10], _SERIES[11]  # two short chains run side by side
    for power in range(8, -1, -2):
        even, odd = even * (r * r) + _SERIES[power], odd * (r * r) + _SERIES[power + 1]
    return float((odd * r + even) * np.int64(np.float64(k).view(np.int64) << 52).view(np.float64))


@apart
def _kernel_row(kernel: _Terms, dots: Floats, power: float, powers: Floats, out: Floats) -> None:
    """K(x, z) for each z, from <x, z>, P(x, x) and P(z, z)."""
    for t in range(len(dots)):
        value = _polynomial(kernel, dots[t])
        distance = power + powers[t] - 2 * value
        distance = distance if distance > _ROUNDING * (power + powers[t]) else 0.0
        out[t] = max(-kernel.rate * distance, _AS_GOOD_AS_ZERO) if kernel.radial else value
    for t in range(len(dots) if kernel.radial else 0):
        out[t] = kernel.linear * dots[t] + kernel.height * _exp(out[t])


@inner
def _set(out: Floats, value: float, length: int) -> None:
    """Assigning to a slice would take several times as long to compile."""
    for t in range(length):
        out[t] = value


@fused
def _add(out: Floats, factor: float, values: Floats, length: int) -> None:
    for t in range(length):
        out[t] += factor * values[t]


@inner
def _bits(value: float) -> int:
    """For a positive value, close to a linear function of its logarithm."""
    return int(np.float64(value).view(np.int64))


@inner
def _ranked(value: float) -> int:
    """An integer that sorts as the value does."""
    return _bits(value) ^ ((_bits(value) >> 63) & 0x7FFF_FFFF_FFFF_FFFF)


@inner
def _key(rank: int, index: int) -> int:
    """The rank with the index in its low bits, which turns an argmax into a plain max."""
    return (rank & ~_INDEX_BITS) | index


@apart
def _fill(problem: Problem, kernel: _Terms, gram: Gram, sample: int) -> None:
    """Computes a row of the Gram matrix."""
    row, dots, marked = gram.rows[sample], problem.dots[0, sample], problem.dots[-1, sample]
    own, mixed = gram.stretch[sample], gram.mixed
    # The row may be the dot products' own memory, and a loop from there to there is not vectorised.
    for t in range(len(dots)):
        mixed[t] = (dots[t] + kernel.marker_share * (marked[t] - dots[t])) * own * gram.stretch[t]
    _kernel_row(kernel, mixed[: len(dots)], gram.powers[sample], gram.powers, row)
    gram.ready[sample] = True


@inner
def _fetch(problem: Problem, kernel: _Terms, work: Workspace, width: int, i: int) -> None:
    """Fills row i of the pair, and before it the Gram matrix's row, unless that is done."""
    gram, pair, _ = work
    if pair.ready[i]:
        return
    sample, pair.ready[i] = pair.members[i], True
    if not gram.ready[sample]:
        _fill(problem, kernel, gram, sample)
    row, own = gram.rows[sample], pair.rows[i]
    for t in range(width if len(problem.weights) > 2 else 0):  # two classes' rows are the same
        own[t] = row[pair.members[t]]


@inner
def _resume(problem: Problem, kernel: _Terms, work: Workspace, width: int) -> None:
    """Scales an earlier solution to its best multiple within the bounds, and sets the gradient."""
    _, rows, _, _, a, gradient, lower, upper = work.pair
    total, curvature, scale = 0.0, 0.0, np.inf
    for t in range(width):
        if a[t] != 0:
            _fetch(problem, kernel, work, width, t)
            _add(gradient, a[t], rows[t], width)
    for t in range(width):
        total += abs(a[t])
        curvature += a[t] * gradient[t]
        scale = min(scale, (upper[t] - lower[t]) / abs(a[t]) if a[t] != 0 else np.inf)
    scale = min(scale, total / curvature) if curvature > 0 else 0.0
    for t in range(width):
        a[t] = _snap(scale * a[t], lower[t], upper[t])
        gradient[t] = (1.0 if upper[t] > 0 else -1.0) - scale * gradient[t]


@inner
def _snap(value: float, lower: float, upper: float) -> float:
    """The value, or the bound that it misses only by rounding, which would skew the bias."""
    value = upper if value >= upper * _NEARLY else value
    return lower if value <= lower * _NEARLY else value


@inner
def _curvature(pair: Pair, i: int, j: int) -> float:
    own = pair.diagonal[i]
    return float(max(own + pair.diagonal[j] - 2 * pair.rows[i, j], 1e-15 * own + _TINY))


@inner
def _smo(problem: Problem, kernel: _Terms, work: Workspace, width: int) -> bool:
    """Moves two coefficients at a time, for one round. True once at the optimum."""
    _, rows, _, _, a, gradient, lower, upper = work.pair
    rising = _key(_ranked(-np.inf), 0)
    for t in range(width):
        rising = max(rising, _key(_ranked(gradient[t] if a[t] < upper[t] else -np.inf), t))
    for _ in range(width):
        i = rising & _INDEX_BITS
        _fetch(problem, kernel, work, width, i)
        falling = 0
        for t in range(width):
            slope = gradient[i] - gradient[t]
            slope = slope if (a[t] > lower[t]) & (slope >= TOLERANCE) else 0.0
            # The step gains slope^2 / curvature. Comparing logarithms saves the division.
            gain = _bits(slope) - (_bits(_curvature(work.pair, i, t)) >> 1)
            falling = max(falling, _key(gain, t))
        if not falling:
            return True
        j = falling & _INDEX_BITS
        _fetch(problem, kernel, work, width, j)
        step = (gradient[i] - gradient[j]) / _curvature(work.pair, i, j)
        room_i, room_j = upper[i] - a[i], a[j] - lower[j]
        step = min(step, room_i, room_j)
        a[i] = upper[i] if step == room_i else a[i] + step
        a[j] = lower[j] if step == room_j else a[j] - step
        rising = _key(_ranked(-np.inf), 0)
        for t in range(width):
            value = gradient[t] - step * (rows[i, t] - rows[j, t])
            gradient[t] = value
            rising = max(rising, _key(_ranked(value if a[t] < upper[t] else -np.inf), t))
    return False


@apart
def _eliminate(matrix: Floats, size: int, k: int, row: Floats) -> None:
    """Gauss-Jordan on pivot k. Done for every k, it inverts the matrix in place."""
    pivot, length = matrix[k, k], _padded(size)
    for v in range(length):
        row[v] = (1.0 if v == k else matrix[k, v]) / pivot
    for u in range(size):
        factor = -1.0 if u == k else matrix[u, k]
        for v in range(length):
            matrix[u, v] = (0.0 if (u == k) | (v == k) else matrix[u, v]) - factor * row[v]


@inner
def _find_free(work: Workspace, width: int, turn: int) -> int:
    """Lists some coefficients that are at neither bound, the freest last. Returns how many."""
    pair, free = work.pair, work.newton.free
    most = min(_FIRST_BLOCK + turn // 2, len(free))
    first = turn * most % width  # so that every coefficient gets its turn
    count, freest, most_room = 0, 0, 0.0
    for offset in range(first, first + width):
        t = offset if offset < width else offset - width
        room = min(pair.coefficients[t] - pair.lower[t], pair.upper[t] - pair.coefficients[t])
        if room > 0 and count < most:
            freest, most_room = (count, room) if room > most_room else (freest, most_room)
            free[count], count = t, count + 1
    if count:
        free[freest], free[count - 1] = free[count - 1], free[freest]
    return count


@apart
def _newton(work: Workspace, width: int, last: int) -> None:
    """Moves the free coefficients together to their optimum, pinning each that meets a bound.

    Where the kernel is nearly singular and C is large, SMO alone zigzags for millions of steps.
    The last coefficient, r, moves against all the others, which keeps the sum at zero.
    """
    _, rows, _, diagonal, a, gradient, lower, upper = work.pair
    free, inverse, direction, change = work.newton
    r = free[last]
    for u in range(last):
        i = free[u]
        for v in range(_padded(last)):
            j = free[min(v, last)]  # r gives the padding its zeros
            inverse[u, v] = (rows[i, j] - rows[i, r]) - (rows[r, j] - rows[r, r])
        inverse[u, u] += _RIDGE * (diagonal[i] + diagonal[r]) + _TINY
    for u in range(last):
        _eliminate(inverse, last, u, direction)
    for _ in range(last):
        _set(direction, 0.0, last + 1)
        _set(change, 0.0, width)
        for u in range(last):
            _add(direction, gradient[free[u]] - gradient[r], inverse[u], last)
        slope, curvature, room, blocked = 0.0, 0.0, np.inf, last
        for u in range(last + 1):
            i, move = free[u], direction[u]
            direction[last] -= move if u < last else 0.0  # whole by the time that it is read
            if move != 0:
                _add(change, move, rows[i], width)
                reach = ((upper[i] if move > 0 else lower[i]) - a[i]) / move
                room, blocked = (reach, u) if reach < room else (room, blocked)
        for u in range(last + 1):
            slope += direction[u] * gradient[free[u]]
            curvature += direction[u] * change[free[u]]
        if not 0 < slope < np.inf:
            return
        # An exact line search, so that an inexact inverse can only cost time.
        step = slope / curvature if slope < room * curvature else room
        _add(gradient, -step, change, width)
        for u in range(last + 1):
            a[free[u]] = _snap(a[free[u]] + step * direction[u], lower[free[u]], upper[free[u]])
        if step < room:
            return
        a[free[blocked]] = upper[free[blocked]] if direction[blocked] > 0 else lower[free[blocked]]
        if blocked == last:
            return
        _eliminate(inverse, last, blocked, direction)  # leaves the inverse of the rest
        for u in range(last):
            inverse[blocked, u] = inverse[u, blocked] = 0.0


@inner
def _bias(pair: Pair, width: int) -> float:
    total, free, low, high = 0.0, 0, -np.inf, np.inf
    for t in range(width):
        rises, falls = pair.coefficients[t] < pair.upper[t], pair.coefficients[t] > pair.lower[t]
        total += pair.gradient[t] if rises & falls else 0.0
        free += rises & falls
        low = max(low, pair.gradient[t] if rises else -np.inf)
        high = min(high, pair.gradient[t] if falls else np.inf)
    return total / free if free else (low + high) / 2


@pasted
def _solve(
    problem: Problem, kernel: _Terms, cost: float, work: Workspace, c: int, d: int, saved: Floats
) -> float:
    """Solves class c against class d, from and into the coefficients `saved`. Returns the bias."""
    members, _, ready, diagonal, a, gradient, lower, upper = work.pair
    starts = problem.starts
    n_c, n_d = starts[c + 1] - starts[c], starts[d + 1] - starts[d]
    if n_c == 0 or n_d == 0:  # the class that is there wins
        return float(np.sign(n_c - n_d))
    width = _padded(n_c + n_d)
    for t in range(width):  # padding takes the next columns, with bounds that hold them at zero
        real = t < n_c + n_d
        sample = min(starts[c] + t if t < n_c else starts[d] + t - n_c, problem.norms.shape[1] - 1)
        members[t] = sample
        diagonal[t] = work.gram.diagonal[sample]
        upper[t] = cost * problem.weights[c] if t < n_c else 0.0
        lower[t] = -cost * problem.weights[d] if real and t >= n_c else 0.0
        a[t] = saved[d - 1 if t < n_c else c, sample] if real else 0.0
        gradient[t], ready[t] = 0.0, False
    _resume(problem, kernel, work, width)
    spent = 0  # SMO steps since the last Newton step, which waits until it would cost no more
    for turn in range(_MOST_ROUNDS):
        if _smo(problem, kernel, work, width):
            break
        spent += width
        n_free = _find_free(work, width, turn)
        if n_free > 2 and _NEWTON_COST * n_free**2 <= spent:
            _newton(work, width, n_free - 1)
            spent = 0
    for t in range(n_c + n_d):
        saved[d - 1 if t < n_c else c, members[t]] = a[t] = _snap(a[t], lower[t], upper[t])
    return _bias(work.pair, width)


@apart
def _decisions(
    rows: Floats, column: int, starts: Ints, coefficients: Floats, biases: Floats, out: Floats
) -> None:
    """Pairs x samples, from the kernel values that start at `column` of each training row."""
    pair = 0
    for c in range(len(starts) - 1):
        for d in range(c + 1, len(starts) - 1):
            _set(out[pair], biases[pair], out.shape[1])
            n_c = starts[c + 1] - starts[c]
            for t in range(n_c + starts[d + 1] - starts[d]):
                sample, other = (starts[c] + t, d - 1) if t < n_c else (starts[d] + t - n_c, c)
                weight = coefficients[other, sample]
                if weight != 0:
                    _add(out[pair], weight, rows[sample, column:], out.shape[1])
            pair += 1


@entry
def fit(
    problem: Problem, kind: int, table: Floats, work: Workspace, coefficients: Floats
) -> tuple[Floats, Floats]:
    """Fits a machine for each row of parameters. Returns their biases and test decisions.

    `coefficients`, machines x (classes - 1) x samples, holds zeros or earlier solutions to start
    from, and receives the new ones.
    """
    (parts, n, columns), n_classes, gram = problem.dots.shape, len(problem.weights), work.gram
    biases = np.empty((len(table), n_classes * (n_classes - 1) // 2))
    decisions = np.empty((len(table), biases.shape[1], (columns - n) // LANES * LANES))
    for row in range(len(table)):
        kernel, cost, saved = _kernel(kind, table[row]), table[row, 0], coefficients[row]
        for t in range(columns):
            norm = problem.norms[0, t]
            norm += kernel.marker_share * (problem.norms[-1, t] - norm)
            gram.stretch[t] = math.sqrt(2 / (1 + norm)) if parts == 2 else 1.0
            norm *= gram.stretch[t] * gram.stretch[t]
            gram.powers[t] = power = _polynomial(kernel, norm)
            gram.diagonal[t] = kernel.linear * norm + kernel.height if kernel.radial else power
        for t in range(n):
            gram.ready[t] = False
        pair = 0
        for c in range(n_classes):
            for d in range(c + 1, n_classes):
                biases[row, pair] = _solve(problem, kernel, cost, work, c, d, saved)
                pair += 1
        _decisions(gram.rows, n, problem.starts, saved, biases[row], decisions[row])
    return biases, decisions


@entry
def kernel_matrices(kind: int, table: Floats, dots: Floats, left: Floats, right: Floats) -> Floats:
    """The kernel of each row of parameters, from two sets' dot products and square norms."""
    out, powers = np.empty((len(table), len(left), len(right))), np.empty(len(right))
    for row in range(len(table)):
        kernel = _kernel(kind, table[row])
        for t in range(len(right)):
            powers[t] = _polynomial(kernel, right[t])
        for s in range(len(left)):
            _kernel_row(kernel, dots[s], _polynomial(kernel, left[s]), powers, out[row, s])
    return out


@entry
def decide(kernel_values: Floats, starts: Ints, coefficients: Floats, biases: Floats) -> Floats:
    """Pairs x samples, from the kernel between the support vectors and the samples."""
    out = np.empty((len(biases), kernel_values.shape[1]))
    first = int(np.intp(0))  # a literal 0 would have `_decisions` compiled a second time
    _decisions(kernel_values, first, starts, coefficients, biases, out)
    return out
