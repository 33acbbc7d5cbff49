"""The result of `fit`."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.inputs import Floats, as_design, column_names, require_finite
from lsqbench.metrics import unit_roundoff
from lsqbench.regression import inference
from lsqbench.regression.data import Rows, copy_rows
from lsqbench.regression.misses import Misses
from lsqbench.regression.predictions import Predictor, explained_share
from lsqbench.regression.printout import Printout, describe
from lsqbench.regression.systems import System
from lsqbench.solvers.refined import analyse
from lsqbench.solvers.refined.rank import CUTOFF, SINGLE
from lsqbench.solvers.refined.scaled import lengths


class Fit:
    """A fitted linear model. Statistics describe `coef`, and are computed when first read; docs/api.md lists them."""

    def __init__(
        self, system: System, names: tuple[str, ...] | None, rows: Rows | None = None, unit: float = 1.0
    ) -> None:
        """Use `lsqbench.fit`, which checks the arguments. `rows` has any of weight zero, and `unit` is the weights'."""
        data = system.data
        self._system, self._X, self._y, self._weights, self._unit = system, data.X, data.Y[:, 0], data.weights, unit
        self._rows = rows or Rows(data.X, data.Y, None)
        self.has_intercept, self._given_names = data.intercept, names
        self.names = ("intercept", *names) if names and data.intercept else names
        self.coef: Floats = system.coef[0].copy()
        self.norm: str = system.norm.value
        error, dtype = float(system.errors[0]), self.coef.dtype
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
    def _misses(self) -> Misses:
        return Misses(self._system, Predictor.of(self._system.coef[0], self._rows.Y[:, 0]), self.determined)

    @cached_property
    def residuals(self) -> Floats:
        """y − Xθ, not weighted, for every row that was given."""
        (X, Y, order), count = self._rows, len(self._y)
        if order is None:
            return self._misses.of_coef()
        return self._rows.as_given(
            np.append(self._misses.of_coef(), self._misses.predictor.residuals(X[count:], Y[count:, 0]))
        )

    @cached_property
    def fitted(self) -> Floats:
        return self._rows.as_given(self._misses.predictor.words(self._rows.X)[0].copy())

    def predict(self, X: ArrayLike) -> Floats:
        """Xθ for new rows, with any intercept added. A data frame's columns are matched by name."""
        design, names = as_design(X), column_names(X)
        require_finite("X", design)
        own, cols = self._given_names, len(self.coef) - self.has_intercept
        if names and own and sorted(names) != sorted(own):
            raise ValueError(f"X has the columns {names}, but the fit has {own}")
        if design.shape[1] != cols:
            beside = " beside its intercept" * self.has_intercept
            raise ValueError(f"X has {design.shape[1]} columns, but the fit has {cols}{beside}")
        if names and own and names != own:
            if len(set(names)) < len(names):
                raise ValueError(
                    f"X has the columns {names}, but the fit has {own}, and a repeated name hides which is which"
                )
            design = design[:, [names.index(name) for name in own]]
        return self._misses.predictor.words(copy_rows(design, None, True) if self.has_intercept else design)[0].copy()

    @property
    def mse(self) -> float:
        """Σwr²/Σw."""
        total = len(self._y) if self._weights is None else float(self._weights.sum())
        return self._misses.norm * (self._misses.norm / total)

    @property
    def df_resid(self) -> int:
        """The rows that have weight, less the rank."""
        return len(self._y) - self.rank

    @property
    def sigma2(self) -> float:
        """Σwr²/df_resid, the variance of a row of weight one; NaN if no degree of freedom is left."""
        norm = self._misses.norm * self._unit
        return norm * (norm / (self.df_resid or math.nan))

    @cached_property
    def r2(self) -> float:
        """Centred if the columns span a constant, else about zero. NaN if there is nothing to explain."""
        fitted = self._misses.predictor.words(self._X)
        fitted[1] += self._misses.lost
        return explained_share(self._y, fitted, self._misses.for_statistics(), self.centred, self._weights)

    @cached_property
    def centred(self) -> bool:
        """Whether the columns span a constant, so that `r2` is about the mean."""
        X, single = self._X, self._system.data.single
        if any((X[:, j] == X[0, j]).all() for j in np.flatnonzero((X[0] == X[-1]) & (X[0] != 0))):
            return True
        problem, _, _, (solution,) = analyse(X, np.ones((len(X), 1)), single)
        miss = solution.least[0] / problem.matrix.scales[-1] / math.sqrt(len(X))
        return bool(miss <= (CUTOFF if single is None and X.itemsize == 8 else 16 * SINGLE))

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal. It sums to the rank, or with ridge to the effective degrees of freedom."""
        return self._rows.as_given(np.pad(self._system.leverage(), (0, len(self._rows.X) - len(self._y))))

    @cached_property
    def _covariance_root(self) -> Floats:
        if not self.df_resid:
            return np.full((len(self.coef), 1), np.nan)
        return self._system.covariance_root(self._misses.norm / math.sqrt(self.df_resid))

    @cached_property
    def covariance(self) -> Floats:
        """Of θ̂: σ²G⁻¹ for G = XᵀWX, with the pseudoinverse if rank-deficient, and σ²A⁻¹GA⁻¹ for A = G + λI."""
        with np.errstate(over="ignore"):  # as in `sigma2`, a square that is too large is inf
            return self._covariance_root @ self._covariance_root.T

    @cached_property
    def stderr(self) -> Floats:
        return lengths(self._covariance_root)

    @cached_property
    def tvalues(self) -> Floats:
        return inference.t_values(self.coef, self.stderr)

    @cached_property
    def pvalues(self) -> Floats:
        """Two-sided, for the hypothesis that a coefficient is zero."""
        return inference.p_values(self.tvalues, self.df_resid)

    def conf_int(self, alpha: float = 0.05) -> Floats:
        """A row for each coefficient, with the ends of its 1 − alpha confidence interval."""
        return inference.intervals(self.coef, self.stderr, self.df_resid, alpha)

    def _printout(self) -> Printout:
        ridge, dropped = self._system.ridge * self._unit * self._unit, len(self._rows.X) - len(self._y)
        return describe(self, len(self._y), ridge, self._weights is not None, dropped)

    def __repr__(self) -> str:
        return self._printout().as_text()

    def _repr_html_(self) -> str:
        return self._printout().as_html()
