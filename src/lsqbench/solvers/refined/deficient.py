"""The minimum-norm solution when columns are dependent.

Pick a basis B among the columns, so that X = B[I C]. Refine z = B⁺y and every column of C on the
data. All minimisers then satisfy [I C]θ = z, a small wide problem.
"""

import math

import numpy as np

from lsqbench.errors import BreakdownError
from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.compensated import distil
from lsqbench.kernels.correction import first_guess, target_exponent
from lsqbench.kernels.triangular import choose_basis, inverse_norm
from lsqbench.solvers.refined.iteration import AIM, NotConverged, Triangle, refine
from lsqbench.solvers.refined.minimum_norm import MinimumNorm
from lsqbench.solvers.refined.passes import gradient
from lsqbench.solvers.refined.solution import Side, Solution

_SAFE_INVERSE_NORM = 4e14  # with its margin of 8, about as far as refinement converges
_MARGIN_BITS = 12  # for the small problem's own conditioning


def _basis(R: Floats, exponents: Exponents, cols: int, rank: int) -> tuple[Triangle, Floats]:
    """A basis, and Qᵀ of every column of R for the basis's own Q.

    Columns in large units go first where conditioning allows: C is then small in the user's units,
    which keeps the small problem well conditioned.
    """

    def attempt(threshold: float) -> tuple[Triangle, Floats, float]:
        basis = choose_basis(R[:cols].copy(), exponents, rank, threshold)
        Q, upper = np.linalg.qr(R[basis].T)
        columns, projected = np.ascontiguousarray(upper.T), R @ Q
        left_over = np.linalg.norm(R[:cols] - projected[:cols] @ Q.T, axis=1).max()
        return Triangle(columns, basis, inverse_norm(columns)), projected, left_over

    soundest = attempt(1.0)
    for threshold in (2.0**-40, 2.0**-30, 2.0**-15, 2.0**-8, 2.0**-4):
        triangle, projected, left_over = attempt(threshold)
        # It must span the other columns as well as the soundest basis does, or it has taken noise for a column.
        if triangle.inverse_norm < _SAFE_INVERSE_NORM and left_over <= max(30 * soundest[2], 1e-14):
            return triangle, projected
    return soundest[:2]


class _Regressions:
    """Columns regressed on the basis, in scaled units."""

    def __init__(self, X: Floats, triangle: Triangle, scales: Floats) -> None:
        if len(X) < X.shape[1]:  # most of a wide X is outside the basis, so passes read a copy of that
            X, scales = X[:, triangle.basis], scales[np.append(triangle.basis, -1)]
            triangle = triangle._replace(basis=np.arange(X.shape[1]))
        self.X, self.triangle, self.scales = X, triangle, scales

    def solve(self, y: Floats, projected: Floats, scaled_by: int, bits: int) -> tuple[Floats, int]:
        """The words of B⁺y/2^shift, right to `bits` more bits than float64 has, and that shift."""
        triangle, shift = self.triangle, target_exponent(y)
        self.scales[-1] = math.ldexp(1.0, -shift)
        theta, bound = refine(
            triangle,
            first_guess(triangle.R, projected, scaled_by - shift, triangle.basis, self.X.shape[1]),
            lambda words: gradient(self.X, y, self.scales, words),
            lambda words: math.ldexp(AIM * np.abs(words[0]).max() / triangle.inverse_norm, -bits),
        )
        # An exact zero must be one here: in other units, noise in its place could outweigh all else.
        return np.where(np.abs(theta[0]) > bound * triangle.inverse_norm, theta[:-1], 0)[:, triangle.basis], shift

    def rounding_noise(self, column: Floats, words: Floats) -> Floats:
        """The entries of the last solution that merely fit the rounding errors in a computed column."""
        sizes = np.abs(words[0])
        small = (sizes > 0) & (sizes < math.sqrt(np.finfo(column.dtype).eps) * sizes.max())
        if small.any():  # the residual is zero if the dependency is exact
            theta = np.zeros((len(words), self.X.shape[1]))
            theta[:, self.triangle.basis] = words
            small &= sizes < self.triangle.inverse_norm * gradient(self.X, column, self.scales, theta)[1]
        return np.where(small, words[0], 0)


def solve_at_rank(X: Floats, Y: Floats, R: Floats, exponents: Exponents, scales: Floats, rank: int) -> Solution:
    """R is [R QᵀY] with X's part in scaled units. Raises NotConverged if the rank is too high."""
    cols = X.shape[1]
    if rank == 0:
        return Solution([Side(np.zeros((2, cols)), 0.0)] * Y.shape[1], 0, tuple(range(cols)))
    triangle, projected = _basis(R, exponents, cols, rank)
    basis, units, regressions = triangle.basis, exponents[:cols], _Regressions(X, triangle, scales)
    present = np.flatnonzero(R[:cols].any(axis=1))
    shortest = int(units[basis].min())

    layers = [np.zeros((rank, cols))]  # the words of [I C], in X's column order
    layers[0][np.arange(rank), basis] = 1
    noise = np.zeros((rank, cols))
    for j in np.setdiff1d(present, basis):
        # The norm weighs an error in C by the square of the ratio of units.
        column, bits = X[:, j : j + 1], 2 * max(0, int(units[j]) - shortest) + _MARGIN_BITS
        words, shift = regressions.solve(column, projected[j], units[j], bits)
        dropped = regressions.rounding_noise(column, words)
        noise[:, j] = np.ldexp(dropped, shift - units[j])
        layers += [np.zeros((rank, cols)) for _ in range(len(words) - len(layers))]
        for layer, word in zip(layers, np.where(dropped != 0, 0, words), strict=False):
            layer[:, j] = np.ldexp(word, shift - units[j])

    small_problem = MinimumNorm(np.array(layers), units)

    def shortest_fit(z: Floats, shift: int) -> Side:
        try:
            side = small_problem.solve(z, shift)
        except NotConverged:
            raise BreakdownError(
                "the dependent columns' units are too far apart to find the minimum-norm solution in "
                "floating point. Rescale or drop them, or use lsqbench.exact_solution."
            ) from None
        # The noise had no say in the choice among minimisers, but it still has in being one.
        terms = np.vstack([side.words, np.zeros(cols)])
        scaled = np.ldexp(side.words[0], units - shift)
        terms[2, basis] = -np.ldexp(noise @ scaled, shift - units[basis])
        distil(terms, 2)
        return Side(terms[:2], side.error + AIM)

    sides, bits = [], int(units[present].max()) - shortest + _MARGIN_BITS
    for k in range(Y.shape[1]):
        words, shift = regressions.solve(Y[:, k : k + 1], projected[cols + k], exponents[cols + k], bits)
        sides.append(shortest_fit(words, shift))

    ties = layers[0] != 0
    involved = np.ones(cols, bool)
    involved[basis] = ties.sum(axis=1) > 1
    dependent = tuple(np.flatnonzero(involved).tolist())
    return Solution(sides, rank, dependent, False, triangle, exponents, lambda z: shortest_fit(z[None], 0).words[0])
