"""How functions are compiled. All release the GIL, and divide by zero as NumPy does."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _jit(**options: Any) -> Callable[[_Function], _Function]:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], numba.njit(**options))


# Only compiled code may call these. They allocate nothing, and so can skip counting references.
_PRIVATE = {"_nrt": False, "no_cpython_wrapper": True}

entry = _jit(cache=True)
summing = _jit(cache=True, fastmath={"contract", "reassoc"})  # an entry that sums in vector lanes
inner = _jit(**_PRIVATE, forceinline=True)
pasted = _jit(**_PRIVATE, inline="always")  # for a long function with one caller: compiled once
fused = _jit(**_PRIVATE, forceinline=True, fastmath={"contract"})  # may fuse multiply and add
# For a long function, which would be slow to compile as a part of its callers.
apart = _jit(**_PRIVATE, forceinline=False, fastmath={"contract"})
