"""The result of `fit`."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.inputs import Floats, as_design, column_names, require_finite
from lsqbench.metrics import unit_roundoff
from lsqbench.regression.predictions import Predictor, explained_share
from lsqbench.regression.printout import describe
from lsqbench.regression.systems import System
from lsqbench.solvers.refined import analyse
from lsqbench.solvers.refined.rank import CUTOFF, SINGLE
from lsqbench.solvers.refined.scaled import lengths


class Fit:
    """A fitted linear model. Statistics describe `coef`, and are computed when first read; docs/api.md lists them."""

    def __init__(self, system: System, names: tuple[str, ...] | None) -> None:
        """Use `lsqbench.fit`, which checks the arguments."""
        self._system, self._X, self._y, self.names = system, system.X, system.y, names
        self.coef: Floats = system.coef.copy()
        self.norm: str = system.norm.value
        error, dtype = system.error, self.coef.dtype
        if largest := float(np.abs(self.coef).max()):
            error += math.sqrt(len(self.coef)) * float(np.finfo(dtype).smallest_subnormal) / largest
        # Its own rounding, and that of the answer it is held against.
        self.error_estimate: float = error + unit_roundoff(dtype) + 2.0**-53

    @property
    def determined(self) -> bool:
        """False if the data determines only the fit. Then `error_estimate` is infinite."""
        return self.error_estimate < math.inf

    @property
    def rank(self) -> int:
        return self._system.geometry.rank

    @property
    def rank_lowered(self) -> bool:
        """Whether the rank was cut where refinement could go no further, and not at a gap in the spectrum."""
        return not self._system.geometry.has_gap

    def _named(self, columns: list[int]) -> tuple[int | str, ...]:
        return tuple(self.names[j] for j in columns) if self.names else tuple(columns)

    @property
    def dependent_columns(self) -> tuple[int | str, ...]:
        """The columns that take part in a dependency: by name for a data frame, else by position."""
        return self._named(self._system.geometry.dependent)

    @property
    def nearly_dependent_columns(self) -> tuple[int | str, ...]:
        """At full column rank, those that lie close to the span of the others, the closest first."""
        return self._named(self._system.geometry.nearly_dependent)

    @property
    def heavy_rows(self) -> bool:
        """Whether much of κ comes from rows that far outweigh the rest."""
        return self._system.geometry.has_heavy_rows

    @cached_property
    def kappa(self) -> float:
        """κ₂ of X, or with ridge of the augmented matrix. inf if that is rank-deficient."""
        return self._system.condition(unit_columns=False)

    @cached_property
    def kappa_unit(self) -> float:
        """The same with every column scaled to length one: the part of κ that no change of units cures."""
        return self._system.condition(unit_columns=True)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor.of(self._system.coef, self._y)

    @cached_property
    def residuals(self) -> Floats:
        return self._predictor.residuals(self._X, self._y)

    @cached_property
    def fitted(self) -> Floats:
        return self._predictor.words(self._X)[0].copy()

    def predict(self, X: ArrayLike) -> Floats:
        """Xθ for new rows. A data frame's columns are matched by name."""
        design, names = as_design(X), column_names(X)
        require_finite("X", design)
        if design.shape[1] != len(self.coef):
            raise ValueError(f"X has {design.shape[1]} columns, but the fit has {len(self.coef)}")
        if names and self.names and names != self.names:
            if sorted(names) != sorted(self.names) or len(set(names)) < len(names):
                raise ValueError(f"X has the columns {names}, but the fit has {self.names}")
            design = design[:, [names.index(name) for name in self.names]]
        return self._predictor.words(design)[0].copy()

    @cached_property
    def _residual_norm(self) -> float:
        return self._predictor.residual_norm(self._X, self._y)

    @property
    def mse(self) -> float:
        return self._residual_norm * (self._residual_norm / len(self._y))

    @property
    def _freedom(self) -> float:
        return len(self._y) - self.rank or math.nan

    @property
    def sigma2(self) -> float:
        """RSS/(rows − rank); NaN if no degree of freedom is left."""
        return self._residual_norm * (self._residual_norm / self._freedom)

    @cached_property
    def r2(self) -> float:
        """Centred if the columns span a constant, else about zero. NaN if there is nothing to explain."""
        fitted, residuals = self._predictor.words(self._X), self._predictor.residuals(self._X, self._y)
        return explained_share(self._y, fitted, residuals, self.centred)

    @cached_property
    def centred(self) -> bool:
        """Whether the columns span a constant, so that `r2` is about the mean."""
        X, single = self._X, self._system.single
        if any((X[:, j] == X[0, j]).all() for j in np.flatnonzero((X[0] == X[-1]) & (X[0] != 0))):
            return True
        problem, _, _, (solution,) = analyse(X, np.ones((len(X), 1)), single)
        miss = solution.least[0] / problem.matrix.scales[-1] / math.sqrt(len(X))
        return bool(miss <= (CUTOFF if single is None and X.itemsize == 8 else 16 * SINGLE))

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal. It sums to the rank, or with ridge to the effective degrees of freedom."""
        return self._system.leverage()

    @cached_property
    def _covariance_root(self) -> Floats:
        if math.isnan(self._freedom):
            return np.full((len(self.coef), 1), np.nan)
        return self._system.covariance_root(self._residual_norm / math.sqrt(self._freedom))

    @cached_property
    def covariance(self) -> Floats:
        """Of θ̂: σ²(XᵀX)⁻¹, with the pseudoinverse if rank-deficient, and σ²A⁻¹XᵀXA⁻¹ for A = XᵀX + λI."""
        with np.errstate(over="ignore"):  # as in `sigma2`, a square that is too large is inf
            return self._covariance_root @ self._covariance_root.T

    @cached_property
    def stderr(self) -> Floats:
        return lengths(self._covariance_root)

    def __repr__(self) -> str:
        return describe(self, len(self._y), self._system.ridge)
