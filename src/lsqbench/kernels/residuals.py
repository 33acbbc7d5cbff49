"""One pass over the data that forms r = y − Xθ and g = Xᵀr in extra precision, for several y at once."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lsqbench.inputs import FLOAT64, Exponents, Floats
from lsqbench.kernels.anchored import STRIDE, dot_anchored, row_sizes, subtract_anchored
from lsqbench.kernels.compensated import LANES, distil, dot_in_words, subtract_in_words
from lsqbench.kernels.jit import for_any_layout, kernel, packed, part, strided
from lsqbench.kernels.tiles import load_problem, new_tile, plan_ahead
from lsqbench.kernels.triangular import sum_of_squares

# y is scaled to 2^HEADROOM rather than to one, so that even the last words of θ do not underflow.
HEADROOM = 300
# What a θ is fitted to, if not to a column of X: its own column of Y, or zeros. Or it sits this pass out.
OWN, ZEROS, SKIP = -1, -2, -3


@part
def _extent(theta: Floats) -> tuple[int, float, bool]:
    """Where θ's trailing zeros start, its 1-norm, and whether it has a second word."""
    used, size, low = 0, 0.0, False
    for j in range(theta.shape[1]):
        if theta[0, j] != 0 or theta[1, j] != 0:
            used, size, low = j + 1, size + abs(theta[0, j]), low or theta[1, j] != 0
    return used, size, low


@part
def _start_residual(tile: Floats, target: int, own: int, count: int, r: Floats) -> None:
    """r ← y. A column of X gets the headroom that Y has."""
    source, factor = (own, 1.0) if target == OWN else (0, 0.0) if target == ZEROS else (target, 2.0**HEADROOM)
    for i in range(count):
        r[0, i] = factor * tile[source, i]


@part
def _clear(A: Floats, first: int, start: int, stop: int) -> None:
    """A[first:, start:stop] = 0."""
    for j in range(first, len(A)):
        for i in range(start, stop):
            A[np.uint64(j), np.uint64(i)] = 0


@part
def _gather_lanes(lanes: Floats, terms: Floats, sums: Floats) -> None:
    for j in range(sums.shape[1]):
        for i in range(len(terms)):
            terms[i, j] = lanes[i // LANES, j * LANES + i % LANES]
    distil(terms, len(sums))
    for word in range(len(sums)):
        for j in range(sums.shape[1]):
            sums[word, j] = terms[word, j]


@kernel
def residual_pass(
    X: Floats,
    Y: Floats,
    scales: Floats,
    basis: Exponents,
    targets: Exponents,
    thetas: Floats,
    squares: Floats,
    gradients: Floats,
    residuals: Floats,
    words: Any,
) -> None:
    """For [X Y]·diag(scales), each θ on the columns `basis`, and its target y: set `squares` to ‖r‖².

    If `gradients` is not empty it gets the words of Xᵀr, and if `residuals` is not, those of r.
    Each θ gets the same arithmetic whichever others come with it.
    """
    (rows, cols), rank = X.shape, len(basis)
    height = min(max(2**15 // (rank + 1), 2 * STRIDE), 256, rows + STRIDE - 1) & -STRIDE
    tile, r = new_tile(len(scales) + 1, height, scales), new_tile(len(words), height, scales)
    sizes, totals, queue = tile[-1], np.empty((2, rank + LANES)), np.empty(len(scales) + 2, np.intp)
    if len(words) > 2:
        lanes = np.zeros((len(gradients), len(words), rank * LANES))
    for side in range(len(targets)):
        if targets[side] != SKIP:
            squares[side] = 0
            if len(gradients):
                _clear(gradients[side], 0, 0, rank)
    _clear(r, 0, 0, r.shape[1])
    for top in range(0, rows, height):
        count = min(height, rows - top)
        stop = (count + STRIDE - 1) & -STRIDE
        load_problem(X, Y, top, count, 0, scales, tile)
        _clear(tile, 0, count, stop)
        plan_ahead(X, Y, top + height, height, queue)
        if len(words) == 2:
            row_sizes(tile, basis, stop, sizes)
        for side in range(len(targets)):
            if targets[side] == SKIP:
                continue
            used, size, low = _extent(thetas[side])
            _start_residual(tile, targets[side], cols + side, stop, r)
            if len(words) == 2:
                subtract_anchored(tile, basis[:used], stop, thetas[side], size, low, sizes, r, queue[1])
            else:
                _clear(r, 1, 0, stop)
                subtract_in_words(tile, basis[:used], stop, thetas[side], r, queue, words)
            tile_squares = sum_of_squares(r[0, :stop])
            squares[side] += tile_squares
            for word in range(len(words) if len(residuals) else 0):
                for i in range(count):
                    residuals[side, word, top + i] = r[word, i]
            if len(gradients):
                if len(words) == 2:
                    dot_anchored(
                        tile,
                        basis,
                        stop,
                        r,
                        math.sqrt(tile_squares),
                        totals,
                        gradients[side],
                        queue[1] + rank * stop * 4,
                    )
                else:
                    dot_in_words(tile, basis, stop, r, lanes[side], words)
    if len(words) > 2:
        terms = np.empty((len(words) * LANES, rank))
        for side in range(len(gradients)):
            if targets[side] != SKIP:
                _gather_lanes(lanes[side], terms, gradients[side])


@functools.cache
def compiled_pass(x_type: np.dtype[Any], y_type: np.dtype[Any], count: int) -> Callable[..., None]:
    """`residual_pass` for these precisions and this many words."""
    vector, positions, stack = packed(FLOAT64, 1), packed(np.dtype(np.int64), 1), packed(FLOAT64, 3)
    data, words = (strided(x_type), strided(y_type), vector), numba.types.UniTuple(numba.int64, count)
    return for_any_layout(residual_pass, *data, positions, positions, stack, vector, stack, stack, words)
