"""What the statistics need to know of X's shape, from what the solver found and never from XᵀX."""

import math
from functools import cached_property

import numpy as np

from lsqbench.inputs import FLOAT64, Floats
from lsqbench.kernels.residuals import HEADROOM
from lsqbench.kernels.stopping import U
from lsqbench.solvers.factor import BLOCK_ENTRIES, factor, weighed
from lsqbench.solvers.refined.dependencies import independent_columns
from lsqbench.solvers.refined.dependent import Dependent
from lsqbench.solvers.refined.full_rank import Independent
from lsqbench.solvers.refined.heavy_rows import balanced_columns
from lsqbench.solvers.refined.no_gap import Damped
from lsqbench.solvers.refined.passes import in_words
from lsqbench.solvers.refined.rank import pivot
from lsqbench.solvers.refined.scaled import Scaled, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import Solution
from lsqbench.solvers.refined.steering import Steering, product_triangle
from lsqbench.solvers.refined.wide import ByRows

NOTABLE_KAPPA = 1e3  # under this, even the normal equations keep ten digits
_ACCURATE_BELOW = 2000  # `inverse_norm` under which R⁻¹ has 13 digits as it is


class Geometry:
    """Of a solved system. Where a method takes `rows`, only that many hold data: the rest are a penalty."""

    def __init__(self, problem: Scaled, solution: Solution) -> None:
        self._problem, self._method, self.rank = problem, solution.method, solution.rank
        self.has_gap = not isinstance(self._method, Damped)

    @cached_property
    def _orthonormal(self) -> Independent:
        """Independent columns B, steered so that BWR⁻¹ is orthonormal. R alone is only right to uκ."""
        found = self._method
        if isinstance(found, Dependent):
            found = found.dependencies.independent
        elif isinstance(found, Damped):
            found = independent_columns(self._problem, found.basis, found.basis[:0])[0]
        matrix, steering = found
        if steering.inverse_norm < _ACCURATE_BELOW:
            return found
        W = steering.precise_inverse()
        return Independent(matrix, Steering.by(product_triangle(matrix, W), W))

    def covariance_root(self, sigma: float, rows: int) -> Floats:
        """σ times a matrix P with θ̂ = Pe, for uncorrelated e."""
        method, (height, cols) = self._method, self._problem.shape
        if method is None:
            return np.zeros((cols, 1))
        if isinstance(method, ByRows):
            # Only what can be fitted moves θ. A y that is nearly orthogonal to that would be declined.
            Q, weights = method.fitted_basis(rows), self._problem.matrix.weights
            return sigma * method.solve(weighed(Q, None if weights is None else 1 / weights))[0][:, 0].T
        if isinstance(method, Damped):
            columns = self._damped_inverse
        else:
            matrix, steering = self._orthonormal
            columns = steering.inverse()
            if rows < height:
                columns = product_triangle(matrix.on_rows(slice(rows)), steering.precise_inverse()).T @ columns
        fraction, exponent = math.frexp(sigma)
        if isinstance(method, Dependent):
            z = in_words(columns * (fraction * 2.0**HEADROOM), 2)
            return method.spread(z, np.full(len(z), exponent - HEADROOM))[0][:, 0].T
        return times_power_of_two(fraction * columns, exponent - self._problem.units).T

    @cached_property
    def _damped_inverse(self) -> Floats:
        R, V = self._method.R, self._method.V
        columns = Steering.by(R[: R.shape[1]]).inverse()
        return columns if V is None else columns @ V.T

    def leverage(self, rows: int) -> Floats:
        if self.rank in (0, self._problem.shape[0]):
            return np.full(rows, float(self.rank > 0))
        if isinstance(self._method, ByRows):
            return lengths(self._method.fitted_basis(rows)) ** 2
        matrix, steering = self._orthonormal
        W, height = steering.precise_inverse(), max(1024, BLOCK_ENTRIES // self.rank)
        blocks = (
            matrix.on_rows(slice(top, min(top + height, rows))).times(W, 1)[:, 0] for top in range(0, rows, height)
        )
        return np.concatenate([np.einsum("ji,ji->i", block, block) for block in blocks])

    @cached_property
    def dependent(self) -> list[int]:
        """The columns that take part in a dependency."""
        method, columns = self._method, self._problem.columns
        found = lengths(columns) == 0
        if isinstance(method, Dependent):
            found[method.involved] = True
        elif isinstance(method, ByRows):
            found |= _replaceable(np.linalg.qr(columns[:, method.basis])[0])
        elif isinstance(method, Damped):  # those with a share in directions that only λ holds
            found |= lengths(self._damped_inverse.T) * method.penalties[: len(found) if method.V is None else 1] > 1e-6
            found |= method.V is not None and _replaceable(method.V)
        return np.flatnonzero(found).tolist()

    def condition(self, unit_columns: bool) -> float:
        """κ₂ as ‖R‖‖R⁻¹‖, which unlike an SVD stays accurate when units differ widely. inf below full rank."""
        problem = self._problem
        if self.rank < min(problem.shape) or not self.has_gap:
            return math.inf
        if not isinstance(self._method, Independent):
            return wide_condition(weighed(problem.matrix.X, problem.matrix.weights), unit_columns)
        R, inverse = problem.columns, self._method.steering.inverse()
        if unit_columns:
            return _norm(R / lengths(R)[:, None]) * _norm(inverse * lengths(R))
        units = problem.units
        product = _norm(times_power_of_two(R, units[:, None] - units.max())) * _norm(
            times_power_of_two(inverse, units.min() - units)
        )
        return float(times_power_of_two(np.array(product), np.array(np.ptp(units))))

    @cached_property
    def _evenly_weighted(self) -> tuple[Floats, Floats] | None:
        """R with unit columns and its inverse, once heavy rows are scaled down. None unless that cures much of κ."""
        if not isinstance(self._method, Independent) or (kappa := self.condition(True)) <= NOTABLE_KAPPA:
            return None
        R = balanced_columns(self._problem)
        if R is None or not (steering := Steering.by(R)).inverse_norm < math.inf:
            return None
        inverse = steering.inverse()
        return (R, inverse) if 30 * _norm(R) * _norm(inverse) < kappa else None

    @property
    def has_heavy_rows(self) -> bool:
        if isinstance(self._method, Independent) or self.rank in (0, min(self._problem.shape)):
            return self._evenly_weighted is not None
        R = balanced_columns(self._problem)
        return R is not None and (found := pivot(R, np.full(len(R), U))).rank > self.rank and found.revealing

    @cached_property
    def nearly_dependent(self) -> list[int]:
        """At full column rank, the columns that lie closest to the span of the others, the closest first."""
        if not isinstance(self._method, Independent):
            return []
        R = self._problem.columns
        R, inverse = self._evenly_weighted or (R / lengths(R)[:, None], self._method.steering.inverse() * lengths(R))
        if _norm(R) * _norm(inverse) <= NOTABLE_KAPPA:
            return []
        closeness = lengths(inverse.T)  # one over the sine of a column's angle to that span
        return [j for j in np.argsort(-closeness).tolist() if closeness[j] > min(closeness.max() / 10, NOTABLE_KAPPA)]


def _replaceable(Q: Floats) -> Floats:
    """Which columns others can stand in for, from an orthonormal basis of the row space."""
    return lengths(Q) ** 2 < 1 - 1e-12


def _norm(A: Floats) -> float:
    return float(np.linalg.norm(A, 2)) if np.isfinite(A).all() else math.inf


def wide_condition(X: Floats, unit_columns: bool) -> float:
    """κ₂ of a wide X of full rank."""
    sizes = lengths(X.T)
    A = X / np.where(sizes > 0, sizes, 1) if unit_columns else X[:, np.argsort(-sizes)]  # heavy first, as QR likes
    R, exponents = factor(A.T, A.T[:, :0], FLOAT64)
    R = R if exponents is None else np.ldexp(R, exponents[:, None] - exponents.max())
    return _norm(R) * _norm(Steering.by(R).inverse())
