"""Refine the solution of a problem with independent columns, to the last bit of every coefficient."""

import math

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import FLOAT64, Exponents, Floats
from lsqbench.kernels.correction import extent, first_guess, target_exponent, to_user_units
from lsqbench.solvers.refined.iteration import AIM, Triangle, U, refine
from lsqbench.solvers.refined.passes import gradient
from lsqbench.solvers.refined.solution import Side

# A coefficient that adds less than this share to the fit may well be zero, and have no last bit,
# unless refinement leaves it where QR put it: rounding noise would not stay.
NEGLIGIBLE = 2.0**-72


def solve_side(
    X: Floats,
    y: Floats,
    triangle: Triangle,
    exponents: Exponents,
    scales: Floats,
    projected: Floats,
    scaled_by: int,
) -> Side:
    """y is one column, and `projected` is Qᵀy/2^scaled_by."""
    rows, cols = X.shape
    shift = target_exponent(y)
    scales[cols] = math.ldexp(1.0, -shift)
    theta = first_guess(triangle.R, projected, scaled_by - shift, triangle.basis, cols)
    guess, per_error, reach = theta[0].copy(), 1 / triangle.inverse_norm, 0.0

    def pass_over_data(theta: Floats) -> tuple[Floats, float]:
        return gradient(X, y, scales, theta)

    def every_coefficient(theta: Floats) -> float:
        nonlocal reach
        smallest, steady, largest, in_user_units = extent(theta, guess, exponents)
        # The error that would leave no digit. A column's largest entry is at least 1/√rows of its length.
        reach = max(smallest, min(largest / (2 * math.sqrt(rows)), in_user_units / math.sqrt(cols)))
        return AIM * min(max(smallest, NEGLIGIBLE * largest), steady) * per_error

    def in_user_units(theta: Floats) -> float:
        every_coefficient(theta)
        return AIM * reach * per_error

    # This goal ignores the columns' units, so rescaling one by a power of two changes no other bit.
    theta, bound = refine(triangle, theta, pass_over_data, every_coefficient)
    bound *= triangle.inverse_norm
    error = bound / reach if reach else 0.0
    if bound > AIM * reach:  # a negligible coefficient is, in the user's units, among the largest
        first, settled = theta[:2].copy(), np.abs(theta[0]) * AIM >= bound
        theta, bound = refine(triangle, theta, pass_over_data, in_user_units)
        bound *= triangle.inverse_norm
        theta[:2, settled] = first[:, settled]
        error = U + bound / reach if np.abs(theta[0]).max() > bound and reach else 0.0
    words, finite = to_user_units(theta, bound, exponents, shift)
    if not finite:
        raise overflow(FLOAT64)
    return Side(words, 2 * error)
