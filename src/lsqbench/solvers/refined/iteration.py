"""Iterative refinement without Q: form g = Xᵀ(y − Xθ) in extra precision, solve RᵀRδ = g, add δ.

R is the exact triangle of a matrix within u of X, so each step shrinks the error e by about uκ
when that is measured as ‖Re‖. The step ‖Rδ‖ therefore bounds the error that it leaves.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.correction import correct

U = 2.0**-53
AIM = U / 8  # relative error at which rounding to float64 is all that is left
WORD_BITS = 48  # bits that each word is trusted for: 53, less the growth of long sums
# Two words serve easy problems and three a large κ²ρ. Five settle coefficients that are exactly
# zero, and the last spans the exponent range, for such a zero beside columns in extreme units.
NEXT_COUNT = {2: 3, 3: 5, 5: 24}
_UNDERFLOW = 2.0**-960  # below this even error-free arithmetic loses bits


class NotConverged(Exception):
    """The steps stopped shrinking: R is too close to singular to steer by."""


class Triangle(NamedTuple):
    """R for the columns `basis` of X, in scaled units."""

    R: Floats
    basis: Exponents
    inverse_norm: float


def refine(
    triangle: Triangle,
    theta: Floats,
    gradient: Callable[[Floats], tuple[Floats, float]],
    goal: Callable[[Floats], float],
) -> tuple[Floats, float]:
    """Improve θ (its words, then a spare row) until ‖Re‖ ≤ goal(θ). Returns θ and a bound on ‖Re‖.

    `gradient(words)` gives the terms of g and ‖r‖. The bound misses the goal only if even the
    most words cannot reach it.
    """
    R, basis, inverse_norm = triangle
    amplification = math.sqrt(len(basis)) * inverse_norm
    shrinkage = min(1.0, 16 * U * amplification)  # the check that steps halve backs the cap
    previous = math.inf
    while True:
        count = len(theta) - 1
        sums, residual = gradient(theta[:count])
        step, size = correct(R, basis, sums, theta)
        # What the pass's own rounding may have added, through r and through Xᵀr.
        noise = math.ldexp(size + (1 + amplification) * residual, -WORD_BITS * count) + _UNDERFLOW
        bound, wanted = shrinkage * step + noise, goal(theta)
        if not math.isfinite(bound) or step > max(previous / 2, 4 * noise):
            raise NotConverged
        if size == residual == 0:
            return theta, 0.0
        if bound <= wanted or (count not in NEXT_COUNT and step <= 4 * noise):
            return theta, bound
        previous = step
        # Widen when these words cannot reach the goal, but not while they still have far to go.
        if count in NEXT_COUNT and 8 * noise > wanted and step <= 2**40 * noise:
            theta = np.vstack([theta, np.zeros((NEXT_COUNT[count] - count, theta.shape[1]))])
            if size <= bound * inverse_norm:  # all noise: if the answer is zero, this lands on it
                theta[:] = 0
            previous = math.inf
