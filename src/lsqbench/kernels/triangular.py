"""Small dense work on a triangle that is stored by columns: `R[j, i]` is row i of column j."""

import math

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.jit import kernel, reduction


@reduction
def solve_upper(R: Floats, x: Floats) -> None:
    """x ← R⁻¹x."""
    for j in range(len(x) - 1, -1, -1):
        x[j] /= R[j, j]
        known = x[j]
        for i in range(j):
            x[i] -= known * R[j, i]


@kernel
def back_substitute(R: Floats) -> bool:
    """Turn [R QᵀY] into [R R⁻¹QᵀY]. Returns whether the result is finite."""
    cols, finite = R.shape[1], True
    for k in range(cols, len(R)):
        solve_upper(R, R[k])
        for j in range(cols):
            finite &= math.isfinite(R[k, j])
    return finite


@reduction
def solve_transposed(R: Floats, x: Floats) -> None:
    """x ← R⁻ᵀx."""
    for j in range(len(x)):
        known = 0.0
        for i in range(j):
            known += R[j, i] * x[i]
        x[j] = (x[j] - known) / R[j, j]


@reduction
def length(x: Floats) -> float:
    """‖x‖₂, safe from overflow and underflow."""
    size, squares = 0.0, 0.0
    for i in range(len(x)):
        size += abs(x[i])
    if size == 0:
        return size
    for i in range(len(x)):
        squares += (x[i] / size) ** 2
    return size * math.sqrt(squares)


@kernel
def inverse_norm(R: Floats) -> float:
    """A safe overestimate of ‖R⁻¹‖₂, in O(n²): inverse iteration, with a margin. inf if R is singular."""
    x = np.empty(R.shape[1])
    for j in range(len(x)):
        x[j] = (j + 1) ** 2 * 0.6180339887498949 % 1 - 0.4  # no pattern that a design could share
    growth = length(x)
    for step in range(6):
        for j in range(len(x)):
            x[j] /= growth
        if step % 2:
            solve_upper(R, x)
        else:
            solve_transposed(R, x)
        growth = length(x)
    return 8 * growth if math.isfinite(growth) else math.inf


@kernel
def choose_basis(columns: Floats, exponents: Exponents, rank: int, threshold: float) -> Exponents:
    """`rank` independent columns, by Gram–Schmidt with pivoting. Overwrites `columns`.

    Of the columns whose remainder is within `threshold` of the longest, it takes the one that is
    longest when multiplied by 2^exponent.
    """
    chosen, lengths = np.empty(rank, np.int64), np.empty(len(columns))
    for step in range(rank):
        longest, best = 0.0, -math.inf
        for j in range(len(columns)):
            lengths[j] = length(columns[j])
            longest = max(longest, lengths[j])
        for j in range(len(columns)):
            if lengths[j] >= threshold * longest and math.log2(lengths[j]) + exponents[j] >= best:
                chosen[step], best = j, math.log2(lengths[j]) + exponents[j]
        _project_out(columns, chosen[step], lengths[chosen[step]])
    return chosen


@reduction
def _project_out(columns: Floats, pivot: int, size: float) -> None:
    for j in range(len(columns)):
        if j != pivot:
            share = 0.0
            for i in range(columns.shape[1]):
                share += columns[pivot, i] * columns[j, i]
            for i in range(columns.shape[1]):
                columns[j, i] -= share / (size * size) * columns[pivot, i]
    for i in range(columns.shape[1]):
        columns[pivot, i] = 0
