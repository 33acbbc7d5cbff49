"""How every kernel is compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile an entry point on first call. It releases the GIL and is cached on disk."""
    # Numba checks only the function's own file, so it would keep running a helper that changed
    # in another. Cache files are named after the function: name it after all kernel sources.
    function.__qualname__ = f"{function.__name__}_{_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    if not numba.config.DISABLE_JIT:
        with suppress(RuntimeError):  # no writable folder at all: compile in every process
            compiled.enable_caching()
    return compiled


def helper(function: Function) -> Function:
    """A function that kernels call. It cannot allocate, which spares it reference counting."""
    return register_jitable(_nrt=False, error_model="numpy")(function)


def reduction(function: Function) -> Function:
    """A helper whose sums may be reordered, and so vectorised. Never for error-free arithmetic."""
    return register_jitable(_nrt=False, error_model="numpy", fastmath={"reassoc", "contract"})(function)


def allocating(function: Function) -> Function:
    """A helper that makes arrays."""
    return register_jitable(error_model="numpy")(function)


def for_any_layout(function: Function, *arguments: Any) -> Function:
    """One compiled `function` for every memory order of X and Y, where Numba would make dozens."""
    compiled: Any = kernel(function)
    compiled.compile(arguments)
    compiled.disable_compile()
    return compiled


def strided(dtype: np.dtype[Any]) -> Any:
    """The Numba type of a matrix that a kernel only reads, with any strides."""
    return numba.types.Array(numba.from_dtype(dtype), 2, "A", readonly=True)


def packed(dtype: np.dtype[Any], dimensions: int) -> Any:
    """The Numba type of a C-ordered array."""
    return numba.types.Array(numba.from_dtype(dtype), dimensions, "C")
