"""Householder QR with column pivoting, which stops at the rank. Matrices are stored by columns."""

import math

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.jit import allocating, reduction
from lsqbench.kernels.triangular import length, patternless


@reduction
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@reduction
def _add_multiple(a: Floats, weight: float, b: Floats) -> None:
    for i in range(len(a)):
        a[i] += weight * b[i]


@allocating
def largest_singular_value(A: Floats) -> float:
    """A few power iterations: never too high, and seldom far too low."""
    image, size = np.zeros(A.shape[1]), 0.0
    x = np.empty(len(A))
    for j in range(len(A)):
        x[j] = patternless(j)
    for _ in range(3):
        scale = 1 / length(x)
        for i in range(len(image)):
            image[i] = 0
        for j in range(len(A)):
            _add_multiple(image, scale * x[j], A[j])
        size = length(image)
        if size == 0:
            break
        for j in range(len(A)):
            x[j] = _dot(A[j], image)
    return size


@reduction
def _reflect(A: Floats, step: int, pivot: int, remainders: Floats) -> None:
    """Reflect the pivot column onto row `step`, and measure what is left of the others below that row."""
    v = A[pivot, step:]
    beta = -math.copysign(remainders[pivot], v[0])
    v[0] -= beta
    remainders[pivot] = -1
    for j in range(len(A)):
        if remainders[j] > 0:
            _add_multiple(A[j, step:], _dot(v, A[j, step:]) / (beta * v[0]), v)
            remainders[j] = length(A[j, step + 1 :])
    for i in range(len(v)):
        v[i] = 0
    v[0] = beta


@allocating
def pivoted_qr(
    A: Floats, floors: Floats, growths: Floats, most: int, threshold: float, exponents: Exponents
) -> tuple[Exponents, Floats]:
    """Overwrite A with QᵀA. Returns the pivots, at most `most`, and each column's remainder (−1 for a pivot).

    After k steps, a column is dependent if its remainder is at most floors[j] + growths[j]·√k. The pivot is
    the one furthest above its floor, or of those within `threshold` of that, the longest in units of 2^exponents.
    """
    pivots, remainders = np.empty(most, np.int64), np.empty(len(A))
    heights = np.empty(len(A))
    for j in range(len(A)):
        remainders[j] = length(A[j])
    for step in range(most):
        highest, best, root = 0.0, -math.inf, math.sqrt(step)
        for j in range(len(A)):
            heights[j] = remainders[j] / floors[j] if remainders[j] > floors[j] + growths[j] * root else 0.0
            highest = max(highest, heights[j])
        if highest == 0:
            return pivots[:step], remainders
        for j in range(len(A)):
            if heights[j] >= threshold * highest and math.log2(remainders[j]) + exponents[j] > best:
                pivots[step], best = j, math.log2(remainders[j]) + exponents[j]
        _reflect(A, step, pivots[step], remainders)
    return pivots, remainders
