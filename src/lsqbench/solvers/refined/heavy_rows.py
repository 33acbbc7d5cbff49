"""A few rows that outweigh the rest make X look singular, though every coefficient is determined.

To judge the rank they are scaled down. Rows that are lighter than most are never scaled up: after
centring, those hold only rounding errors. But weights that are given as such are all left out.
"""

import functools

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.rows import RANGE, ordinary_size, row_survey, typical_scales
from lsqbench.solvers.factor import triangle_by_blocks
from lsqbench.solvers.refined.passes import THREAD_WORK
from lsqbench.solvers.refined.scaled import Scaled, exponents_of, lengths, times_power_of_two
from lsqbench.solvers.threads import row_shares, side_by_side

_EVEN_WEIGHTS = 2.0**-10


def balanced_columns(problem: Scaled) -> Floats | None:
    """R, with unit columns, of X with its heavy rows scaled down. None if it has none."""
    X, (rows, cols) = problem.matrix.X, problem.shape
    typical_scales(X.dtype)(X, scales := problem.matrix.scales[:cols].copy())

    def survey(share: slice) -> tuple[int, Exponents]:
        return row_survey(X.dtype)(X[share], scales, counts := np.zeros(2 * RANGE, np.int64)), counts

    solids, tallies = zip(*side_by_side(survey, row_shares(rows, min(X.size // THREAD_WORK, rows))), strict=True)
    counts = functools.reduce(np.add, tallies)
    ordinary = ordinary_size(counts, max(solids), cols)
    if ordinary == RANGE:
        weights = problem.matrix.weights
        if weights is None or weights.min() > _EVEN_WEIGHTS:
            return None
        ordinary = int(np.flatnonzero(counts)[-1]) - RANGE

    def block(run: slice) -> Floats:
        A = X[run] * scales
        return times_power_of_two(A, -np.maximum(exponents_of(np.abs(A).max(axis=1)), ordinary)[:, None])

    R = triangle_by_blocks(block, rows, cols)
    found = lengths(R)
    return R / np.where(found > 0, found, 1)[:, None]
