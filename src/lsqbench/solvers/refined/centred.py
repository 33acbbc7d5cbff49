"""The rows of a centred X add up to zero, but for the rounding of its means.

That error is the same in every row, so it can leave a singular value far over what QR's own errors explain.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.stopping import U
from lsqbench.solvers.factor import triangle_of
from lsqbench.solvers.refined.scaled import length_of, lengths


class Centring(NamedTuple):
    roundoff: float = 0.0  # that explains the sum of the rows; zero if the usual cutoff might not drop that direction
    rank: int = 0  # the most that the usual cutoff might keep


@np.errstate(all="ignore")
def centring_of(X: Floats) -> Centring:
    """Of a wide X. The usual cutoff is eps·cols, in the user's units or with unit columns."""
    (rows, cols), sizes, roundoff, rank = X.shape, lengths(X.T), 0.0, 0
    cutoff = 2 * U * (0.95 * cols - 2)  # less the errors of an SVD
    for A in (X, X / np.where(sizes > 0, sizes, 1)):
        least, whole = length_of(A.sum(axis=0, dtype=np.float64)) / math.sqrt(rows), length_of(A)
        if not least < cutoff * whole < math.inf:  # `whole` bounds σ₁
            return Centring()
        values = np.linalg.svd(triangle_of(A.T), compute_uv=False)
        if least > cutoff * values[0]:
            return Centring()
        roundoff = max(roundoff, 2 * least * math.sqrt(rows) / whole)
        rank = max(rank, int((values > cutoff * values[0]).sum()))
    return Centring(roundoff, rank)
