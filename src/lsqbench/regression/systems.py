"""The least-squares system behind a fit, with or without weights and a penalty, and its answer mapped back to X."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from lsqbench.inputs import Floats, largest_magnitudes, require_memory
from lsqbench.regression.data import LIGHTEST, Data
from lsqbench.regression.geometry import Geometry, wide_condition
from lsqbench.solvers.factor import weighed
from lsqbench.solvers.refined import analyse
from lsqbench.solvers.refined.choice import SLACK, allowances
from lsqbench.solvers.refined.rounding import measure
from lsqbench.solvers.refined.scaled import copied, lengths
from lsqbench.solvers.refined.solution import Norm
from lsqbench.solvers.refined.wide import by_independent_rows

_ROOT_ERROR = 4 * 2.0**-53  # what rounding √λ adds to the error


class System:
    """min Σw(y − Xθ)², for each column of Y. The statistics are for the first.

    `coef` has a row for each column of Y, and `errors` bound their relative errors but for their own rounding.
    `words` are those of the first θ before it was rounded, and `least` is its residual, with any penalty: zero if
    it cannot be told from zero.
    """

    ridge = 0.0  # in the unit of the data's weights

    def __init__(self, data: Data) -> None:
        self.data = data
        self._solve(data)

    def _solve(self, posed: Data) -> None:
        X, Y, single, weights, intercept, cautious = posed
        problem, self.coef, self.errors, solutions = analyse(
            X, Y, single, self.data.Y.dtype, weights, intercept, cautious
        )
        self.norm, self.words = solutions[0].norm, solutions[0].words[0]
        self.least = float(solutions[0].least[0]) / float(problem.matrix.scales[X.shape[1]])
        self._geometry = Geometry(problem, solutions[0])

    @cached_property
    def geometry(self) -> Geometry:
        """Of X itself, with or without a penalty."""
        return System(self.data._replace(Y=self.data.Y[:, :1])).geometry if self.ridge else self._geometry

    def covariance_root(self, sigma: float) -> Floats:
        return self._geometry.covariance_root(sigma, len(self.data.X))

    def leverage(self) -> Floats:
        return self._geometry.leverage(len(self.data.X))

    def condition(self, unit_columns: bool) -> float:
        return self._geometry.condition(unit_columns)


def _within(data: Data, X: Floats) -> Data:
    """The same data, with X taken from a float64 matrix that holds it."""
    return data._replace(X=X, single=np.ones(X.shape[1], bool) if data.X.itemsize == 4 else data.single)


class TallRidge(System):
    """X stacked on √λ·I, and y on zeros. An intercept has no such row."""

    def __init__(self, data: Data, ridge: float) -> None:
        (rows, cols), weights = data.X.shape, data.weights
        penalised, root = cols - data.intercept, np.full(cols - data.intercept, math.sqrt(ridge))
        require_memory(rows + cols, cols, copies=1 if rows >= cols else 4)
        if weights is not None:
            # Then weights carry λ, unrounded. Rows as large as the data's show the solver that the rank is full.
            sizes = largest_magnitudes(data.X)[data.intercept :].astype(np.float64)
            root = np.ldexp(1.0, np.frexp(np.fmin(np.fmax(sizes, root), 1e145 * root))[1])
            weights = np.concatenate([weights, ridge / root / root])
        stacked = np.zeros((rows + penalised, cols))
        stacked[:rows] = data.X
        np.fill_diagonal(stacked[rows:, data.intercept :], root)
        self.data, self.ridge = _within(data, stacked[:rows]), ridge
        Y = np.vstack([data.Y, np.zeros((penalised, data.Y.shape[1]))])
        self._solve(Data(stacked, Y, None, weights, data.intercept))
        self.errors = self.errors + _ROOT_ERROR


def _slack(ridge: float, weights: Floats) -> tuple[Floats, Floats]:
    """√(λ/w) in two words. Rounded to one, it would stand for other weights."""
    high = math.sqrt(ridge) / np.sqrt(weights)
    pairs = zip(map(Fraction, weights.tolist()), map(Fraction, high.tolist()), strict=True)
    return high, np.array([float((Fraction(ridge) / w - h * h) / (2 * h)) for w, h in pairs])


class WideRidge(System):
    """The shortest [θ; r√(w/λ)] with Xθ + r = y, which needs no cols × cols matrix. Of use only if it `fits`."""

    least = math.nan

    def __init__(self, data: Data, ridge: float) -> None:
        (rows, cols), Y, weights = data.X.shape, data.Y, data.weights
        high, low = (np.full(rows, math.sqrt(ridge)), None) if weights is None else _slack(ridge, weights)
        self._slack: Floats = high
        self._joined = np.hstack([data.X, np.diag(self._slack)])
        self.data, self.ridge, self.norm = _within(data, self._joined[:, :cols]), ridge, Norm.USER
        problem = copied(self._joined, Y.astype(np.float64), weights)._replace(intercept=data.intercept)
        lower = None if low is None else np.hstack([np.zeros((rows, cols)), np.diag(low)])
        self._rows, self.fits = by_independent_rows(problem, lower), False
        if self._rows is None:
            return
        words, errors, _ = self._rows.solve(problem.matrix.Y)
        whole, self.words = words[:, 0], words[0, :, :cols]
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            self.coef = whole[:, :cols].astype(Y.dtype)
            shares = np.abs(whole[:, :cols]).max(axis=1) / np.abs(whole).max(axis=1)
            self.errors = np.where(shares > 0, errors / shares, 0.0) + _ROOT_ERROR
            # Rounding θ must not add more to the residual than a fit may have over the penalised least.
            added = measure(problem, np.hstack([self.coef, whole[:, cols:]]))[0]
            least = math.sqrt(ridge) * lengths(whole[:, data.intercept :]) * problem.matrix.scales[cols + rows :]
        self.fits = bool(((added <= (SLACK - 1) * least + allowances(problem, Y.dtype)) & (self.errors < 1)).all())

    @cached_property
    def _operator(self) -> Floats:
        """Row i is that shortest vector for the i-th unit vector as y."""
        assert self._rows
        return self._rows.solve(np.eye(len(self._slack)))[0][:, 0]

    def covariance_root(self, sigma: float) -> Floats:
        return sigma * (self._slack / math.sqrt(self.ridge)) * self._operator[:, : self.data.X.shape[1]].T

    def leverage(self) -> Floats:
        X, cols = self.data.X, self.data.X.shape[1]
        unfitted = self._slack * np.diag(self._operator[:, cols:])
        # Each form cancels where the other does not.
        return np.where(unfitted < 0.999, 1 - unfitted, np.einsum("ij,ij->i", X, self._operator[:, :cols]))

    def condition(self, unit_columns: bool) -> float:
        return wide_condition(weighed(self._joined, self.data.weights), unit_columns)


def solved_system(data: Data, ridge: float, unit: float) -> System:
    """`unit` is that of the weights."""
    if not ridge:
        return System(data)
    if data.weights is not None:
        ridge = min(max(ridge / unit / unit, LIGHTEST), 1 / LIGHTEST)
    if len(data.X) < data.X.shape[1] and (wide := WideRidge(data, ridge)).fits:
        return wide
    return TallRidge(data, ridge)
