"""A few rows that outweigh the rest make X look singular, though every coefficient is determined.

To judge the rank they are scaled down. Rows that are lighter than most are never scaled up: after
centring, those hold only rounding errors.
"""

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.rows import row_extremes
from lsqbench.solvers.factor import LEAF_ROWS, triangle_by_blocks
from lsqbench.solvers.refined.scaled import Scaled, exponents_of, lengths, times_power_of_two

_SAMPLE = 31  # rows from which a column's typical size is taken
_HEAVY_BITS = 4  # by which even the smallest entry of a heavy row outweighs an ordinary row
_JUMP_BITS = 10  # or by which its largest outweighs that of the next row
_RANGE = 1100  # of exponents, to either side


def _typical_scales(problem: Scaled) -> Floats:
    """One over each column's median magnitude, which a few heavy rows do not move as they do its length."""
    X, scales = problem.matrix.X, problem.matrix.scales[: problem.shape[1]]
    sample = np.sort(np.abs(X[:: -(-len(X) // _SAMPLE)]) * scales, axis=0)
    zeros = (sample == 0).sum(axis=0)
    medians = sample[np.minimum((zeros + len(sample) - 1) // 2, len(sample) - 1), np.arange(len(scales))]
    with np.errstate(over="ignore"):
        return np.minimum(scales / np.where(medians > 0, np.maximum(medians, 1e-150), 1), 1e308)


def _ordinary_size(counts: Exponents, cols: int) -> int:
    """The median row's, or if the rows down to there cannot determine θ, that of the row with which they can."""
    from_top = counts[::-1].cumsum()
    enough = max(from_top[-1] // 2 + 1, cols if cols <= from_top[-1] else 0)
    return len(counts) - 1 - int(from_top.searchsorted(enough))


def balanced_columns(problem: Scaled) -> Floats | None:
    """R, with unit columns, of X with its heavy rows scaled down. None if it has none."""
    X, scales, (rows, cols) = problem.matrix.X, _typical_scales(problem), problem.shape
    extremes, counts, solid = row_extremes(X.dtype), np.zeros(2 * _RANGE, np.int64), 0.0
    for top in range(0, rows, LEAF_ROWS):
        largest, smallest = extremes(X[top : top + LEAF_ROWS], scales)
        counts += np.bincount(exponents_of(largest[largest > 0]) + _RANGE, minlength=len(counts))
        solid = max(solid, smallest.max(initial=0, where=largest > 0))
    ordinary = _ordinary_size(counts, cols)
    jumps = np.diff(np.flatnonzero(counts[ordinary:]))
    ordinary -= _RANGE
    if jumps.max(initial=0) < _JUMP_BITS and exponents_of(np.array(solid)) < ordinary + _HEAVY_BITS:
        return None

    def block(run: slice) -> Floats:
        sizes = exponents_of(extremes(X[run], scales)[0])
        return times_power_of_two(X[run] * scales, -np.maximum(sizes, ordinary)[:, None])

    R = triangle_by_blocks(block, rows, cols)
    sizes = lengths(R)
    return R / np.where(sizes > 0, sizes, 1)[:, None]
