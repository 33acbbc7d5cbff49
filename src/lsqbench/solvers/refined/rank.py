"""Which columns are dependent, exactly or but for rounding, whatever the units of columns and the weights of rows."""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.pivoted import pivoted_qr, rounding_miss
from lsqbench.kernels.triangular import MARGIN
from lsqbench.solvers.refined.steering import STEERS_BELOW

CUTOFF = 1e-14  # relative singular value, with unit columns, that the rounding errors of QR could explain
SINGLE = 2.0**-24


def clear_below(cols: int, roundoff: float) -> float:
    """The `inverse_norm` under which the rank is full without a closer look."""
    return min(STEERS_BELOW, 1 / max(2 * CUTOFF * math.sqrt(cols) / MARGIN, rounding_miss(roundoff, cols)))


class Pivots(NamedTuple):
    basis: Exponents  # independent columns
    others: Exponents  # the rest, but for columns of zeros
    remainders: Floats  # how far each of those is from the basis's span
    rotated: Floats  # the first rows of QᵀA, by columns
    largest: float  # σ₁
    kappa: float  # about that of the basis, with unit columns

    @property
    def rank(self) -> int:
        return len(self.basis)

    @property
    def revealing(self) -> bool:
        """Pivoting can miss a small singular value, as in Kahan's matrix."""
        return self.kappa * CUTOFF < 1


def pivot(
    columns: Floats,
    roundoffs: Floats,
    *,
    cutoff: float = CUTOFF,
    most: int | None = None,
    threshold: float = 0.999,
    units: Exponents | None = None,
) -> Pivots:
    """Pivoted QR of scaled columns, each stored with its roundoff. `pivoted_qr` explains the options.

    With `threshold` just under one, ties are broken by length and not by rounding, whatever the columns' order.
    """
    A, units = columns.copy(), np.zeros(len(columns), np.int64) if units is None else units
    basis, remainders, largest, kappa = pivoted_qr(A, roundoffs, cutoff, most or min(A.shape), threshold, units)
    (others,) = (remainders >= 0).nonzero()
    return Pivots(basis, others, remainders[others], A[:, : len(basis)], largest, kappa)
