"""Householder QR with column pivoting, which stops at the rank. Matrices are stored by columns."""

import math

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.jit import allocating, allocating_part, helper, part, reduction
from lsqbench.kernels.triangular import MARGIN, estimate_inverse_norm, length, patternless


@helper
def rounding_miss(roundoff: float, terms: int) -> float:
    """The most by which a stored combination of this many columns misses their span, relative to its length.

    In float64 it is taken as zero, since the cutoff for QR's own errors lies far higher.
    """
    return roundoff * (3 + 1.5 * math.sqrt(terms)) if roundoff > 2.0**-53 else 0.0


@reduction
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@reduction
def _add_multiple(a: Floats, weight: float, b: Floats) -> float:
    """a ← a + weight·b. Returns ‖a‖²."""
    squares = 0.0
    for i in range(len(a)):
        a[i] += weight * b[i]
        squares += a[i] * a[i]
    return squares


@part
def _largest_singular_value(A: Floats, x: Floats, image: Floats) -> float:
    """A few power iterations: never too high, and seldom far too low."""
    size = 0.0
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
            weight = _dot(v, A[j, step:]) / (beta * v[0])
            A[j, step] += weight * v[0]
            remainders[j] = math.sqrt(_add_multiple(A[j, step + 1 :], weight, v[1:]))
    for i in range(len(v)):
        v[i] = 0
    v[0] = beta


@part
def _next_pivot(remainders: Floats, heights: Floats, threshold: float, exponents: Exponents) -> int:
    """Of the columns within `threshold` of the highest, the longest in units of 2^exponents. −1 if none is left."""
    highest, best, pivot = 0.0, -math.inf, -1
    for j in range(len(heights)):
        highest = max(highest, heights[j])
    for j in range(len(heights) if highest else 0):
        if heights[j] >= threshold * highest and math.log2(remainders[j]) + exponents[j] > best:
            pivot, best = j, math.log2(remainders[j]) + exponents[j]
    return pivot


@allocating_part
def _condition(A: Floats, basis: Exponents, sizes: Floats, largest: float) -> float:
    triangle = np.empty((len(basis), len(basis)))
    for j in range(len(basis)):
        for i in range(j + 1):
            triangle[j, i] = A[basis[j], i] / sizes[basis[j]]
    return largest * estimate_inverse_norm(triangle, np.empty(len(basis))) / MARGIN


@allocating
def pivoted_qr(
    A: Floats, roundoffs: Floats, cutoff: float, most: int, threshold: float, exponents: Exponents
) -> tuple[Exponents, Floats, float, float]:
    """A, not all zeros, ← QᵀA, up to `most` pivots. A column that rounding could have kept from their span is none.

    Returns the pivots; each column's distance from their span, or −1 for a pivot or a column of zeros; about σ₁;
    and about the pivots' κ with unit columns, which is under 1/cutoff unless pivoting has failed to reveal the rank.
    """
    basis, rank = np.empty(most, np.int64), 0
    sizes, remainders, heights = np.empty(len(A)), np.empty(len(A)), np.empty(len(A))
    largest = max(_largest_singular_value(A, heights, np.empty(A.shape[1])), 1.0)
    for j in range(len(A)):
        sizes[j] = length(A[j])
        remainders[j] = sizes[j] if sizes[j] else -1.0
    while rank < most:
        for j in range(len(A)):
            floor = sizes[j] * max(cutoff * largest, rounding_miss(roundoffs[j], 0))
            above = remainders[j] > max(floor, sizes[j] * rounding_miss(roundoffs[j], rank))
            heights[j] = remainders[j] / floor if above else 0.0
        basis[rank] = _next_pivot(remainders, heights, threshold, exponents)
        if basis[rank] < 0:
            break
        _reflect(A, rank, basis[rank], remainders)
        rank += 1
    # A remainder is a singular value times the length of its dependency's coefficients, so noise can pass for a pivot.
    while True:
        kappa, last = _condition(A, basis[:rank], sizes, largest), basis[rank - 1]
        if kappa * cutoff <= 1 or abs(A[last, rank - 1]) > 4 * math.sqrt(len(A)) * cutoff * largest * sizes[last]:
            return basis[:rank], remainders, largest, kappa
        rank, remainders[last] = rank - 1, 0
        for j in range(len(A)):
            remainders[j] = math.hypot(remainders[j], A[j, rank]) if remainders[j] >= 0 else -1.0
