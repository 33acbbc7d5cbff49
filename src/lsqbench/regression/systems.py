"""The least-squares system behind a fit, with or without a penalty, and its answer mapped back to X."""

import math
from functools import cached_property

import numpy as np

from lsqbench.inputs import Flags, Floats, require_memory
from lsqbench.regression.geometry import Geometry, wide_condition
from lsqbench.solvers.refined import analyse
from lsqbench.solvers.refined.choice import SLACK, allowances
from lsqbench.solvers.refined.rounding import measure
from lsqbench.solvers.refined.scaled import copied, lengths
from lsqbench.solvers.refined.solution import Norm
from lsqbench.solvers.refined.wide import by_independent_rows
from lsqbench.solvers.threads import row_shares, side_by_side

_ROOT_ERROR = 4 * 2.0**-53  # what rounding √λ adds to the error


class System:
    """min ‖y − Xθ‖. `error` bounds the relative error of `coef`, but for its own rounding."""

    ridge = 0.0

    def __init__(self, X: Floats, y: Floats, single: Flags | None) -> None:
        self.X, self.y, self.single = X, y, single
        self._solve(X, y)

    def _solve(self, A: Floats, b: Floats) -> None:
        problem, coef, errors, (solution,) = analyse(A, b[:, None], None if self.ridge else self.single, self.y.dtype)
        self.coef, self.error, self.norm = coef[0], float(errors[0]), solution.norm
        self._geometry = Geometry(problem, solution)

    @cached_property
    def geometry(self) -> Geometry:
        """Of X itself, with or without a penalty."""
        return System(self.X, self.y, self.single).geometry if self.ridge else self._geometry

    def covariance_root(self, sigma: float) -> Floats:
        return self._geometry.covariance_root(sigma, len(self.y))

    def leverage(self) -> Floats:
        return self._geometry.leverage(len(self.y))

    def condition(self, unit_columns: bool) -> float:
        return self._geometry.condition(unit_columns)


class TallRidge(System):
    """X stacked on √λ·I, and y on zeros."""

    def __init__(self, X: Floats, y: Floats, single: Flags | None, ridge: float) -> None:
        rows, cols = X.shape
        require_memory(rows + cols, cols, copies=1 if rows >= cols else 4)
        stacked = np.zeros((rows + cols, cols))
        stacked[:rows] = X
        np.fill_diagonal(stacked[rows:], math.sqrt(ridge))
        self.X, self.y, self.ridge = stacked[:rows], y, ridge
        self.single = np.ones(cols, bool) if X.itemsize == 4 else single
        self._solve(stacked, np.concatenate([y, np.zeros(cols)]))
        self.error += _ROOT_ERROR


class WideRidge(System):
    """The shortest [θ; r/√λ] with Xθ + r = y, which needs no cols × cols matrix. Of use only if it `fits`."""

    def __init__(self, X: Floats, y: Floats, single: Flags | None, ridge: float) -> None:
        rows, cols = X.shape
        self._joined = np.hstack([X, math.sqrt(ridge) * np.eye(rows)])
        self.X, self.y, self.ridge, self.norm = self._joined[:, :cols], y, ridge, Norm.USER
        self.single = np.ones(cols, bool) if X.itemsize == 4 else single
        problem = copied(self._joined, y[:, None].astype(np.float64))
        self._rows, self.fits = by_independent_rows(problem), False
        if self._rows is None:
            return
        words, errors, _ = self._rows.solve(problem.matrix.Y)
        whole = words[0, 0]
        with np.errstate(over="ignore", invalid="ignore"):
            self.coef = whole[:cols].astype(y.dtype)
            share = np.abs(whole[:cols]).max() / np.abs(whole).max()
            self.error = float(errors[0] / share if share > 0 else 0.0) + _ROOT_ERROR
            # Rounding θ must not add more to the residual than a fit may have over the penalised least.
            added = measure(problem, np.append(self.coef, whole[cols:])[None])[0]
            least = math.sqrt(ridge) * lengths(whole[None]) * problem.matrix.scales[-1]
        self.fits = bool(added <= (SLACK - 1) * least + allowances(problem, y.dtype)) and self.error < 1

    @cached_property
    def _operator(self) -> Floats:
        """Row i is [θ; r/√λ] for the i-th unit vector as y."""
        assert self._rows
        return self._rows.solve(np.eye(len(self.y)))[0][:, 0]

    def covariance_root(self, sigma: float) -> Floats:
        return sigma * self._operator[:, : self.X.shape[1]].T

    def leverage(self) -> Floats:
        cols = self.X.shape[1]
        unfitted = math.sqrt(self.ridge) * np.diag(self._operator[:, cols:])
        # Each form cancels where the other does not.
        return np.where(unfitted < 0.999, 1 - unfitted, np.einsum("ij,ij->i", self.X, self._operator[:, :cols]))

    def condition(self, unit_columns: bool) -> float:
        return wide_condition(self._joined, unit_columns)


def _copy(X: Floats) -> Floats:
    """On threads: touching fresh memory takes about as long as the solve."""
    copy, shares = np.empty_like(X), row_shares(len(X), min(X.size // 2**19, len(X)))
    side_by_side(lambda rows: np.copyto(copy[rows], X[rows]), shares)
    return copy


def solved_system(X: Floats, y: Floats, ridge: float, single: Flags | None) -> System:
    """Statistics are computed later, and must not see the caller's edits: so each system holds a copy of X."""
    if not ridge:
        read_only_file = isinstance(X.base, np.memmap) and X.base.mode == "r"
        return System(X if read_only_file else _copy(X), y, single)
    if len(X) < X.shape[1] and (wide := WideRidge(X, y, single, ridge)).fits:
        return wide
    return TallRidge(X, y, single, ridge)
