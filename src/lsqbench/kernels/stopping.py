"""When refinement may stop: pure functions of what a step has measured, in scaled units."""

import math

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.jit import helper, part
from lsqbench.kernels.triangular import MARGIN

U = 2.0**-53
AIM = U / 8  # relative error at which rounding to float64 is all that is left
WORD_BITS = 48  # bits that each word is trusted for: 53, less the growth of long sums
# Two words serve easy problems and three a large κ²ρ. Five settle coefficients that are exactly
# zero, and the last spans the exponent range, for such a zero beside columns in extreme units.
WORD_COUNTS = (2, 3, 5, 24)
# A coefficient that adds less than this share to the fit may well be zero, and have no last bit,
# unless refinement leaves it where QR put it: rounding noise would not stay.
NEGLIGIBLE = 2.0**-72
_UNDERFLOW = 2.0**-960  # below this even error-free arithmetic loses bits

GO_ON, DONE, WIDEN, STALLED = range(4)


@helper
def shrinkage(cols: int, inverse_norm: float) -> float:
    """The most of ‖Re‖ that a step by R leaves. The check that steps halve backs the cap."""
    return min(1.0, 16 * U * math.sqrt(cols) * inverse_norm)


@helper
def pass_noise(size: float, residual: float, inverse_norm: float, cols: int, count: int) -> float:
    """What a pass's own rounding may add to ‖Re‖, through r and through Xᵀr. `size` is ‖θ‖₁."""
    long_sums = max(1.0, cols / 32)
    through_r = size * (long_sums if count == 2 else long_sums * long_sums)
    bits = WORD_BITS * count - 2 * (count == 3)  # the second anchor takes some room
    amplification = math.sqrt(cols) * inverse_norm / MARGIN  # the goal has that margin already
    return math.ldexp(through_r + (1 + amplification) * residual, -bits) + _UNDERFLOW


@helper
def verdict(step: float, previous: float, left: float, noise: float, wanted: float, count: int) -> int:
    """After a step that left an error of at most `left` + `noise`."""
    most_words = count == WORD_COUNTS[-1]
    if not left + noise < math.inf:
        return STALLED
    if step > max(previous / 2, 4 * noise):  # R is too poor, unless the passes are noisier than was thought
        return STALLED if most_words else WIDEN
    if left + noise <= wanted:
        return DONE
    if most_words:
        return DONE if step <= 4 * noise else GO_ON
    # More words cost several times as much, so first get all that these can give.
    return WIDEN if 8 * noise > wanted and left <= 8 * noise else GO_ON


@helper
def least_residual(residual: float, step: float, shrink: float, noise: float) -> float:
    """‖r‖ after a step, by Pythagoras. Zero if it cannot be told from zero."""
    if residual <= 8 * noise or step >= residual:
        return 0.0
    share = 1 - (step / residual) ** 2
    return residual * math.sqrt(share) if share > min(max(4 * shrink, 1e-10), 0.5) else 0.0


@part
def last_bit(theta: Floats, guess: Floats) -> float:
    """The error in θ that leaves every coefficient its last bit. It ignores the columns' units."""
    smallest, steady, largest = math.inf, math.inf, 0.0
    for j in range(len(theta)):
        size = abs(theta[j])
        smallest, largest = min(smallest, size), max(largest, size)
        if abs(theta[j] - guess[j]) < size / 2:
            steady = min(steady, size)
    return AIM * min(max(smallest, NEGLIGIBLE * largest), steady)


@part
def reach(theta: Floats, exponents: Exponents, rows: int) -> float:
    """The error in θ that would leave no digit: in the user's units, or weighted by the columns' largest entries."""
    smallest, largest, in_user_units, shortest = math.inf, 0.0, 0.0, exponents[0]
    for j in range(len(theta)):
        shortest = min(shortest, exponents[j])  # the column in which an error weighs most
    for j in range(len(theta)):
        size = abs(theta[j])
        smallest, largest = min(smallest, size), max(largest, size)
        in_user_units = max(in_user_units, math.ldexp(size, shortest - exponents[j]))
    # A column's largest entry is at least 1/√rows of its length.
    return max(smallest, min(largest / (2 * math.sqrt(rows)), in_user_units / math.sqrt(len(theta))))


@helper
def rounding_matters(size: float, least: float, fitted: float, roundoff: float) -> bool:
    """Could rounding a θ of 1-norm `size` spoil its fit, beside the least residual and beside √eps·‖y‖?"""
    return roundoff * size > max(least / 2, math.sqrt(roundoff) * fitted)
