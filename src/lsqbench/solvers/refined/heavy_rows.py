"""A few rows that outweigh the rest make X look singular, though every coefficient is determined.

To judge the rank they are scaled down. Rows that are lighter than most are never scaled up: after
centring, those hold only rounding errors.
"""

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.rows import RANGE, row_survey
from lsqbench.solvers.factor import triangle_by_blocks
from lsqbench.solvers.refined.scaled import Scaled, exponents_of, lengths, times_power_of_two

_HEAVY_BITS = 4  # by which even the smallest entry of a heavy row outweighs an ordinary row
_JUMP_BITS = 10  # or by which its largest outweighs that of the next row


def balanced_columns(problem: Scaled) -> Floats | None:
    """R, with unit columns, of X with its heavy rows scaled down. None if it has none."""
    X, (rows, cols) = problem.matrix.X, problem.shape
    scales, counts = problem.matrix.scales[:cols].copy(), np.zeros(2 * RANGE, np.int64)
    solid = row_survey(X.dtype)(X, scales, counts)
    sizes = counts.nonzero()[0][::-1]
    # An ordinary row is the median one or, if the rows down to there cannot determine θ, that with which they can.
    from_top = counts[sizes].cumsum()
    place = from_top.searchsorted(max(from_top[-1] // 2 + 1, cols if cols <= from_top[-1] else 0))
    if solid < sizes[place] + _HEAVY_BITS and (sizes[:place] - sizes[1 : place + 1] < _JUMP_BITS).all():
        return None

    def block(run: slice) -> Floats:
        A = X[run] * scales
        return times_power_of_two(A, -np.maximum(exponents_of(np.abs(A).max(axis=1)), sizes[place] - RANGE)[:, None])

    R = triangle_by_blocks(block, rows, cols)
    found = lengths(R)
    return R / np.where(found > 0, found, 1)[:, None]
