"""Which columns are dependent, exactly or but for rounding, whatever the units of columns and the weights of rows."""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.pivoted import largest_singular_value, pivoted_qr
from lsqbench.kernels.stopping import U
from lsqbench.kernels.triangular import MARGIN, inverse_norm
from lsqbench.solvers.refined.scaled import lengths

CUTOFF = 1e-14  # relative singular value, with unit columns, that the rounding errors of QR could explain
SINGLE = 2.0**-24
# A float32 column that is a combination of k others misses their span by under (3 + 1.5√k) roundoffs.
_SINGLE_FLOOR, _SINGLE_GROWTH = 3 * SINGLE, 1.5 * SINGLE


def clear_below(cols: int, roundoff: float) -> float:
    """The `inverse_norm` under which the rank is full without a closer look."""
    single = _SINGLE_FLOOR + _SINGLE_GROWTH * math.sqrt(cols) if roundoff > U else 0.0
    return 1 / max(CUTOFF * math.sqrt(cols), single)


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
    threshold: float = 1.0,
    units: Exponents | None = None,
) -> Pivots:
    """Pivoted QR of scaled columns, each stored with its roundoff. `pivoted_qr` explains the last three options."""
    A, sizes, largest = columns.copy(), lengths(columns), largest_singular_value(columns)
    single = roundoffs > U
    floors = sizes * np.where(single, _SINGLE_FLOOR, cutoff * max(largest, 1.0))
    units = np.zeros(len(A), np.int64) if units is None else units
    basis, remainders = pivoted_qr(A, floors, sizes * single * _SINGLE_GROWTH, most or min(A.shape), threshold, units)
    others = np.flatnonzero((remainders >= 0) & (sizes > 0))
    kappa = largest * inverse_norm(A[basis, : len(basis)] / sizes[basis, None]) / MARGIN
    return Pivots(basis, others, remainders[others], A[:, : len(basis)], largest, kappa)
