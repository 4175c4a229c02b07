"""The compiled scanner for large text files.

It converts plainly written numbers to exactly the doubles that `float` gives, without the GIL.
Any other cell goes to `TableBuilder`, and so does the whole block if one row is irregular.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.io.cells import NumberStyle
from lgpsvm.io.formats.text import Dialect
from lgpsvm.io.table import TableBuilder
from lgpsvm.limits import DEFAULT_LIMITS

Bytes = NDArray[np.uint8]

_POWERS = np.array([float(10**power) for power in range(23)])  # all that a double holds exactly
_NEWLINE, _QUOTE, _SPACE, _TAB, _PLUS, _MINUS, _ZERO, _NINE = b'\n" \t+-09'
_E, _N, _A = b"ena"
_LOWER = 32


def add_block(builder: TableBuilder, block: bytes, dialect: Dialect, first_line: int) -> int:
    """Adds the block's rows and returns how many, or adds nothing and returns 0."""
    width = len(builder.header)
    verbatim = np.zeros(width, bool)
    verbatim[list(builder.verbatim)] = True
    room = min(len(block) // width + 1, len(builder.numbers) - builder.rows)
    numbers = np.empty((room, width))
    odd = np.empty((len(block) // 2, 4), np.int32)
    marks = ord(dialect.delimiter), ord(builder.style.decimal)
    rows, count = _scan(np.frombuffer(block, np.uint8), *marks, verbatim, numbers, odd)
    first = builder.rows
    for row in range(rows):
        builder.new_row(first_line + row)
    for row, column, start, end in odd[:count].tolist():
        numbers[row, column] = builder.read_cell(first + row, column, block[start:end].decode())
    builder.numbers[first : first + rows] = numbers[:rows]
    return int(rows)


def warm_up() -> None:
    """Compiles or loads the scanner, so that the first large file does not wait for it."""
    builder = TableBuilder(["gene", "sample"], 1, NumberStyle(), DEFAULT_LIMITS)
    add_block(builder, b"A,1\n", Dialect(","), 2)


# It allocates nothing, and counting references to `text` would take most of its time.
@njit(nogil=True, cache=True, _nrt=False)  # type: ignore[call-overload, untyped-decorator]
def _scan(
    text: Bytes, delimiter: int, decimal: int, verbatim: Mask, numbers: Floats, odd: Ints
) -> tuple[int, int]:
    """Fills `numbers`, and `odd` with the row, column, start and end of each cell left over.

    Returns how many rows and odd cells there are. `text` ends in a newline, which stops every loop.
    """
    width = numbers.shape[1]
    at = row = count = 0
    while at < len(text):
        if row == len(numbers):
            return 0, 0
        found = 0
        for column in range(width):
            quoted = text[at] == _QUOTE
            start = at + quoted
            closer = _QUOTE if quoted else delimiter
            number, at = _number(text, start, decimal)
            plain = text[at] == closer or text[at] == _NEWLINE
            if not plain or verbatim[column]:
                while text[at] != closer and text[at] != _NEWLINE:
                    if text[at] == _QUOTE or (text[at] == _TAB and delimiter == _SPACE):
                        return 0, 0
                    at += 1
                if count == len(odd):
                    return 0, 0
                odd[count, 0], odd[count, 1], odd[count, 2], odd[count, 3] = row, column, start, at
                count += 1
            numbers[row, column] = number
            found += column > 0 and not np.isnan(number)
            if (at == start and delimiter == _SPACE) or (quoted and text[at] != _QUOTE):
                return 0, 0
            at += quoted
            while column == width - 1 and text[at] == delimiter:
                at += 1
            if text[at] != (delimiter if column < width - 1 else _NEWLINE):
                return 0, 0
            at += 1
        if not found:  # perhaps a blank row or a remark
            return 0, 0
        row += 1
    return row, count


@njit(inline="always")
def _number(text: Bytes, start: int, decimal: int) -> tuple[float, int]:
    """The number or the NA at `start`, and where it ends; else NaN, and `start` itself."""
    negative = text[np.uint64(start)] == _MINUS
    at = first = start + negative
    digits, at = _digits(text, at, np.uint64(0))
    length, power = at - first, 0
    if text[np.uint64(at)] == decimal:
        point = at + 1
        digits, at = _digits(text, point, digits)
        power = point - at
        length -= power
    if length == 0:
        if text[start] | _LOWER == _N and text[start + 1] | _LOWER == _A:
            return np.nan, start + 2 + (text[start + 2] | _LOWER == _N)
        return np.nan, start
    if length > 19:  # 64 bits hold 19 digits, not counting leading zeros
        while text[first] == _ZERO or text[first] == decimal:
            length -= text[first] == _ZERO
            first += 1
    if text[np.uint64(at)] | _LOWER == _E:
        sign = text[at + 1]
        first = at + 1 + (sign in (_MINUS, _PLUS))
        exponent, at = _digits(text, first, np.uint64(0))
        if not 0 < at - first < 4:
            return np.nan, start
        power += -int(np.int64(exponent)) if sign == _MINUS else int(np.int64(exponent))
    number = _scaled(digits, power) if length <= 19 else np.nan
    if np.isnan(number):
        return np.nan, start
    return -number if negative else number, at


@njit(inline="always")
def _digits(text: Bytes, at: int, value: np.uint64) -> tuple[np.uint64, int]:
    # An unsigned index spares the check for a negative one.
    while _ZERO <= text[np.uint64(at)] <= _NINE:
        value = value * np.uint64(10) + np.uint64(text[np.uint64(at)] - _ZERO)
        at += 1
    return value, at


@njit(inline="always")
def _scaled(digits: np.uint64, power: int) -> float:
    """digits * 10**power, correctly rounded, or NaN where that is not certain."""
    if abs(power) >= len(_POWERS):
        return np.nan
    high, scale = float(digits), float(_POWERS[abs(power)])
    if digits <= np.uint64(2**53):  # both are exact, so one operation rounds once
        return high / scale if power < 0 else high * scale
    if power > 0:
        return np.nan
    # Correct the quotient by its exact remainder, unless the result is too near a tie to call.
    low = float(np.int64(digits - np.uint64(high)))
    quotient = high / scale
    remainder: float = _fused_multiply_add(-quotient, scale, high)  # type: ignore[call-arg]
    correction = (remainder + low) / scale
    number: float = quotient + correction * (1 + 1e-9)
    return number if number == quotient + correction * (1 - 1e-9) else np.nan


@intrinsic
def _fused_multiply_add(context: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda context, builder, signature, arguments: builder.fma(*arguments)
