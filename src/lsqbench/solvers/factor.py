"""Drive the tiled kernel: share the rows among threads, merge the triangles, rescale if need be."""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsqbench.inputs import Floats, largest_magnitudes, require_finite_problem
from lsqbench.kernels.team import team_task
from lsqbench.kernels.tiled import absorber, in_safe_range
from lsqbench.solvers.threads import row_shares, side_by_side, thread_limit

# Rounding errors add up from tile to tile. Longer runs of rows are halved and merged as a tree.
LEAF_ROWS = 2**16
THREAD_WORK = 3_500_000  # multiply-adds that repay the waking of a thread
# From this many columns, and under this many rows for each, threads share every tile instead of the rows.
TEAM_COLS, TEAM_ROWS_PER_COL = 256, 7


class _Part(NamedTuple):
    R: Floats
    filled: int
    safe: bool


@functools.lru_cache(maxsize=64)
def _ones(count: int, dtype: np.dtype[Any]) -> Floats:
    return np.ones(count, dtype)


def _merge(parts: list[_Part]) -> _Part:
    if len(parts) == 1:
        return parts[0]
    (R, filled, _), (other, more, _) = sorted(parts, key=lambda part: -part.filled)
    absorb, rows, pivots = absorber(R.dtype, R.dtype, R.dtype), other.T[:more], R.shape[1]
    safe = absorb(R, filled, rows[:, :pivots], rows[:, pivots:], _ones(len(R), R.dtype), True)
    return _Part(R, min(pivots, filled + more), safe)


def _fold_rows(X: Floats, Y: Floats, scales: Floats, pivots: int) -> _Part:
    rows = len(X)
    if rows > LEAF_ROWS:
        halves = slice(rows // 2), slice(rows // 2, rows)
        return _merge([_fold_rows(X[half], Y[half], scales, pivots) for half in halves])
    R = np.zeros((len(scales), pivots), scales.dtype)
    return _Part(R, min(rows, pivots), absorber(X.dtype, Y.dtype, R.dtype)(R, 0, X, Y, scales, False))


def _fold_on_threads(X: Floats, Y: Floats, scales: Floats) -> _Part:
    rows, cols = X.shape
    pivots = min(rows, cols)
    worthwhile = rows * len(scales) * (pivots + 8) // THREAD_WORK
    if worthwhile < 2:
        return _fold_rows(X, Y, scales, pivots)
    if pivots >= TEAM_COLS and rows < TEAM_ROWS_PER_COL * pivots and thread_limit() > 1:
        R = np.zeros((len(scales), pivots), scales.dtype)
        side_by_side(operator.call, [team_task(X, Y, scales, R)] * min(thread_limit(), 2 * pivots // TEAM_COLS))
        return _Part(R, pivots, in_safe_range(R))
    shares = row_shares(rows, min(worthwhile, 2 * rows // pivots, rows))
    parts = side_by_side(lambda share: _fold_rows(X[share], Y[share], scales, pivots), shares)
    while len(parts) > 1:
        parts = side_by_side(_merge, [parts[i : i + 2] for i in range(0, len(parts), 2)])
    return parts[0]


def _only_zero_columns_look_unsafe(R: Floats, X: Floats, Y: Floats) -> bool:
    used, cols = R.any(axis=1), X.shape[1]
    columns = (X[:, j] if j < cols else Y[:, j - cols] for j in np.flatnonzero(~used))
    return in_safe_range(R[used]) and not any(column.any() for column in columns)


def factor(X: Floats, Y: Floats, working: np.dtype[Any]) -> tuple[Floats, NDArray[np.int32] | None]:
    """[R QᵀY] for X = QR, stored by columns: entry [j, i] is row i of column j.

    Overflow, underflow, NaN and Inf all show in R, so ordinary input is read only once. Otherwise
    column j of [X Y] is divided by 2^exponents[j] and factored again, and the exponents are returned.
    """
    R, _, safe = _fold_on_threads(X, Y, _ones(X.shape[1] + Y.shape[1], working))
    if safe or _only_zero_columns_look_unsafe(R, X, Y):
        return R, None
    largest = np.concatenate([largest_magnitudes(X), largest_magnitudes(Y)])
    if not np.isfinite(largest).all():
        require_finite_problem(X, Y)
    limit = -np.finfo(working).minexp
    exponents = np.frexp(largest)[1].clip(-limit, limit)
    return _fold_on_threads(X, Y, np.ldexp(working.type(1), -exponents)).R, exponents
