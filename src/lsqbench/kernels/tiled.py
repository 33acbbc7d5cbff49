"""Tall-skinny Householder QR without Q: fold the rows of [X Y], a tile at a time, into [R QᵀY].

The scheme follows Röhrig-Zöllner, Thies and Basermann's Q-less TSQR.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.fold import GROUP, fold_group, limits, new_stack, new_work, tile_size
from lsqbench.kernels.jit import for_any_layout, kernel, packed, strided
from lsqbench.kernels.reflectors import PANEL
from lsqbench.kernels.tiles import load_problem, new_tile, plan_ahead
from lsqbench.kernels.triangular import absolute_sum


@kernel
def in_safe_range(R: Floats) -> bool:
    """False if a column of R is NaN, or so large or small that its squares cannot be trusted."""
    _, smallest, largest = limits(R)
    for j in range(len(R)):  # noqa: SIM110  (Numba has no generator expressions)
        if not smallest <= absolute_sum(R[j]) <= largest:
            return False
    return True


@kernel
def absorb(R: Floats, filled: int, X: Floats, Y: Floats, scales: Floats, triangular: bool) -> bool:
    """Fold [X Y]·diag(scales) into R, of which `filled` rows are in use and the rest are zero.

    `triangular` promises that X is upper triangular, and no taller than `filled`. Returns `in_safe_range(R)`.
    """
    rows, cols = len(X), len(R)
    height, room = tile_size(rows, R.shape[1], R.itemsize)
    work = new_work(R, new_tile(cols, room, R), np.empty((cols + PANEL, PANEL), R.dtype))
    for top in range(0, rows, height):
        stack = new_stack(R, filled, min(height, rows - top), top if triangular else 0)
        load_problem(X, Y, top, stack.rows, stack.left, scales, work.tile)
        plan_ahead(X, Y, top + height, height, work.queue)
        for group in range(stack.left, cols, GROUP):
            fold_group(work, stack, group, stack.left, group + GROUP)
        filled = stack.left + stack.steps
    return in_safe_range(R)


@functools.cache
def absorber(x_type: np.dtype[Any], y_type: np.dtype[Any], working: np.dtype[Any]) -> Callable[..., bool]:
    """`absorb`, compiled for these precisions."""
    problem = strided(x_type), strided(y_type), packed(working, 1)
    return for_any_layout(absorb, packed(working, 2), numba.intp, *problem, numba.boolean)
