"""The residuals of a solved system: those of the rounded coefficients, unless the rounding would swamp them."""

from functools import cached_property

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.metrics import unit_roundoff
from lsqbench.regression.predictions import Predictor
from lsqbench.regression.systems import System
from lsqbench.solvers.factor import weighed
from lsqbench.solvers.refined.scaled import length_of


class Misses:
    """On the rows that have weight."""

    def __init__(self, system: System, predictor: Predictor, determined: bool) -> None:
        self._system, self.predictor, self._determined = system, predictor, determined
        self._X, self._y, self._weights = system.data.X, system.data.Y[:, 0], system.data.weights

    def _by_rounding(self) -> Floats:
        """What rounding θ took from each fitted value."""
        (high, low), coef = self._system.words, self._system.coef[0]
        return np.einsum("ij,j->i", self._X, high - coef + low)

    @cached_property
    def lost(self) -> Floats:
        """The same where weights could magnify it beyond all else, and otherwise zero."""
        return self._by_rounding() if self._weights is not None and self._determined else np.zeros(1)

    @cached_property
    def _is_exact(self) -> bool:
        """Whether θ leaves no residual though there are rows to spare, and rounding it none to speak of."""
        X, y, coef = self._X, self._y, self._system.coef[0]
        if self._system.least != 0 or not self._determined or len(y) <= len(coef):
            return False
        rounded = self.predictor.residuals(X, y)
        terms = np.einsum("ij,j->i", np.abs(X), np.abs(coef), dtype=np.float64)  # by row, so that light ones count
        sizes = np.abs(y, dtype=np.float64) + (np.median(np.abs(y[y != 0])) if y.any() else 0)
        explained = np.abs(rounded - self._by_rounding()) <= 2.0**-63 * terms
        return bool((explained & (np.abs(rounded) <= unit_roundoff(coef.dtype) ** 0.75 * sizes)).all())

    def of_coef(self) -> Floats:
        return np.zeros(len(self._y)) if self._is_exact else self.predictor.residuals(self._X, self._y)

    def for_statistics(self) -> Floats:
        return self.of_coef() if self._is_exact else self.of_coef() - self.lost

    @cached_property
    def norm(self) -> float:
        """√Σwr², in the unit of the weights."""
        if self._weights is None:
            return 0.0 if self._is_exact else self.predictor.residual_norm(self._X, self._y)
        if self._determined and self._system.least > 0 and not self._system.ridge:
            return self._system.least  # which may have taken more than two words
        return length_of(weighed(self.for_statistics()[:, None], self._weights))
