"""How functions are compiled. All release the GIL, and divide by zero as NumPy does."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _jit(**options: Any) -> Callable[[_Function], _Function]:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], numba.njit(**options))


entry = _jit(cache=True)
summing = _jit(cache=True, fastmath={"contract", "reassoc"})  # may sum in vector lanes
