"""Tall-skinny Householder QR without Q: fold the rows of [X Y], a tile at a time, into [R QᵀY].

Each tile is stacked on the triangle so far, and the stack is triangularised again. Below the
tile, column j is zero past row j, so a reflector is only ever as long as the tile is high.
The triangle is stored like a tile, by columns: `R[j, i]` is row i of column j.

The scheme follows Röhrig-Zöllner, Thies and Basermann's Q-less TSQR.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.jit import for_any_layout, helper, kernel, packed, reduction, strided
from lsqbench.kernels.reflectors import PANEL, WIDTH, subtract, sweep_panel, weigh
from lsqbench.kernels.tiles import Queue, load_problem, new_tile, next_ahead, plan_ahead
from lsqbench.kernels.vectors import VECTOR_BYTES

GROUP = 12  # columns that stay in the first-level cache while all earlier panels pass over them


@helper
def _limits(like: Floats) -> tuple[float, float, float]:
    """The sum of squares that counts as zero, and the range of column sizes in which that is harmless."""
    return (2.0**-960, 2.0**-400, 2.0**480) if like.itemsize == 8 else (2.0**-110, 2.0**-24, 2.0**52)


@helper
def _column_bytes(cols: int) -> int:
    """Tall tiles spread each reflector's square root over more rows, but must leave room in the cache."""
    return 4096 if cols <= 16 else 3072 if cols <= 48 else 2048


@helper
def _copy(source: Floats, col: int, start: int, target: Floats, to: int, count: int) -> None:
    for i in range(count):
        target[np.uint64(col), np.uint64(to + i)] = source[np.uint64(col), np.uint64(start + i)]


@helper
def _clear(target: Floats, col: int, start: int, stop: int) -> None:
    for i in range(start, stop):
        target[np.uint64(col), np.uint64(i)] = 0


@helper
def _factor_panel(
    tile: Floats,
    R: Floats,
    first: int,
    row: int,
    left: int,
    steps: int,
    start: int,
    stop: int,
    couplings: Floats,
    dots: Floats,
    queue: Queue,
) -> None:
    """Turn `steps` columns from `first`, whose diagonal begins at `row`, into reflectors.

    Finished entries move to R and leave zeros, so that the vector loops need no masks.
    A reflector is kept unscaled, v = x − βe₁ with τ = 2/vᵀv, which saves a pass over it.
    """
    width = min(PANEL, len(tile) - first)
    negligible = _limits(tile)[0]
    for col in range(first, first + width):
        _copy(tile, col, 0, R, left, row)
        _clear(tile, col, start, row)
        _clear(couplings, col, 0, PANEL)
    head = tile[first, 0]
    for step in range(steps):
        col, pivot = first + step, row + step
        sweep_panel(tile, first, width, step, start, stop, dots, next_ahead(queue))
        if step:
            tile[col - 1, pivot - 1] = head  # held back, so that the sweep left that row's zeros alone
        alpha, squares = tile[col, pivot], dots[step]
        if squares < negligible:
            beta, head, tau = alpha, alpha - alpha, 0.0
        else:
            beta = -math.copysign(math.sqrt(squares), alpha)  # the sign that cannot cancel
            head = alpha - beta
            tau = -1.0 / (beta * head)
        for k in range(step):
            couplings[col, k] = dots[k] - beta * tile[first + k, pivot]
        couplings[col, step] = tau
        R[col, left + pivot] = beta
        tile[col, pivot] = 0
        for k in range(step + 1, width):
            entry = tile[first + k, pivot]
            dots[k] = tau * (dots[k] - beta * entry)
            R[first + k, left + pivot] = entry - dots[k] * head
            tile[first + k, pivot] = 0
    tile[first + steps - 1, row + steps - 1] = head


@helper
def _fold(
    tile: Floats,
    count: int,
    R: Floats,
    filled: int,
    left: int,
    couplings: Floats,
    weights: Floats,
    dots: Floats,
    queue: Queue,
) -> int:
    """Fold the tile's `count` rows, which are zero before column `left`, into R's `filled` rows.

    Returns how many rows R then has.
    """
    cols, lanes = len(tile), VECTOR_BYTES // tile.itemsize
    below = filled - left  # rows of R that take part
    steps = min(R.shape[1] - left, count + below)
    for group in range(left, cols, GROUP):
        end = min(group + GROUP, cols)
        for col in range(group, end):
            stacked = min(col - left + 1, below)
            _copy(R, col, left, tile, count, stacked)
            _clear(tile, col, count + stacked, count + stacked + PANEL + lanes)
        for first in range(left, min(end, left + steps), PANEL):
            row = first - left
            start = row & -lanes
            stop = (count + min(row + PANEL, below) + lanes - 1) & -lanes
            if first >= group:
                _factor_panel(tile, R, first, row, left, min(PANEL, steps - row), start, stop, couplings, dots, queue)
            # All weights first: their short serial tails then overlap the next vector loop.
            begin = max(group, first + PANEL)
            for slot in range((end - begin + WIDTH - 1) // WIDTH):
                target = begin + slot * WIDTH
                weigh(
                    tile,
                    first,
                    target,
                    min(WIDTH, end - target),
                    start,
                    stop,
                    couplings,
                    weights,
                    PANEL * slot,
                    next_ahead(queue),
                )
            for slot in range((end - begin + WIDTH - 1) // WIDTH):
                target = begin + slot * WIDTH
                subtract(
                    tile,
                    first,
                    target,
                    min(WIDTH, end - target),
                    start,
                    stop,
                    weights,
                    PANEL * slot,
                    next_ahead(queue),
                )
        for col in range(max(group, left + ((steps + PANEL - 1) & -PANEL)), end):  # columns past the last panel
            _copy(tile, col, 0, R, left, steps)
    return left + steps


@reduction
def _in_safe_range(R: Floats) -> bool:
    _, smallest, largest = _limits(R)
    for j in range(len(R)):
        size = 0.0
        for i in range(R.shape[1]):
            size += abs(R[j, i])
        if not smallest <= size <= largest:
            return False
    return True


def _absorb(R: Floats, filled: int, X: Floats, Y: Floats, scales: Floats, triangular: bool) -> bool:
    """Fold [X Y]·diag(scales) into R, of which `filled` rows are in use and the rest are zero.

    `triangular` promises that X is upper triangular, and no taller than `filled`.
    Returns False if a column of R is NaN, or so large or small that its squares cannot be trusted.
    """
    rows, cols, lanes = len(X), len(R), VECTOR_BYTES // R.itemsize
    tiles = -(-rows * R.itemsize // _column_bytes(cols))
    height = (-(-rows // tiles) + lanes - 1) & -lanes
    tile = new_tile(cols, height + R.shape[1] + PANEL + lanes, R)
    couplings = np.empty((cols, PANEL), R.dtype)
    weights = np.empty((PANEL * GROUP // WIDTH, lanes), R.dtype)
    dots = np.empty(lanes, R.dtype)
    queue = np.empty(cols + 2, np.intp)
    for top in range(0, rows, height):
        count, left = min(height, rows - top), top if triangular else 0
        load_problem(X, Y, top, count, left, scales, tile)
        plan_ahead(X, Y, top + height, height, queue)
        filled = _fold(tile, count, R, filled, left, couplings, weights, dots, queue)
    return _in_safe_range(R)


@kernel
def in_safe_range(R: Floats) -> bool:
    return _in_safe_range(R)


@functools.cache
def absorber(x_type: np.dtype[Any], y_type: np.dtype[Any], working: np.dtype[Any]) -> Callable[..., bool]:
    """`_absorb`, compiled for these precisions."""
    return for_any_layout(
        _absorb,
        packed(working, 2),
        numba.intp,
        strided(x_type),
        strided(y_type),
        packed(working, 1),
        numba.boolean,
    )
