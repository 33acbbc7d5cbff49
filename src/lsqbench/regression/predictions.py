"""Xθ and y − Xθ for the rounded coefficients, right to the last digit however much their terms cancel."""

from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Floats, largest_magnitudes
from lsqbench.kernels.compensated import two_sum
from lsqbench.kernels.passes import Matrix, in_words
from lsqbench.kernels.residuals import HEADROOM, OWN
from lsqbench.kernels.scaling import exponents_of, times_power_of_two


class Predictor(NamedTuple):
    """Columns are scaled by their coefficients' sizes, so that a row's anchor is that of its own terms."""

    scales: Floats  # of [X y]
    theta: Floats

    @classmethod
    def of(cls, coef: Floats, y: Floats) -> "Predictor":
        shift = np.maximum(exponents_of(largest_magnitudes(y[:, None])) - HEADROOM, -1022)
        exponents = (exponents_of(coef) - shift).clip(-1022, 1023)
        scales = times_power_of_two(np.append(coef != 0, 1.0), np.append(exponents, -shift))
        return cls(scales, in_words(times_power_of_two(coef, -shift - exponents)[None], 2))

    def _matrix(self, X: Floats, y: Floats) -> Matrix:
        return Matrix(X, y[:, None], self.scales, np.arange(X.shape[1]))

    def words(self, X: Floats) -> Floats:
        """Of Xθ."""
        return Matrix.of(X, self.scales[:-1]).times(self.theta)[0] / self.scales[-1]

    def residuals(self, X: Floats, y: Floats) -> Floats:
        found = self._matrix(X, y).sweep(self.theta, np.array([OWN]), gradients=False, residuals=1)
        return found.residuals[0, 0] / self.scales[-1]

    def residual_norm(self, X: Floats, y: Floats) -> float:
        return float(self._matrix(X, y).residual_norms(self.theta)[0]) / float(self.scales[-1])


def predict(X: Floats, coef: Floats, intercepts: Floats | float) -> Floats:
    """Xθ + intercept in float64, with a column for each row θ of `coef`."""
    largest = np.abs(coef).max(axis=0).astype(np.float64)
    exponents = exponents_of(largest).clip(-1022, 1023)
    scales = times_power_of_two(largest != 0, exponents)
    words = Matrix.of(X, scales).times(in_words(times_power_of_two(coef, -exponents), 2))
    high, low = two_sum(words[:, 0], np.reshape(intercepts, (-1, 1)).astype(np.float64))
    return np.ascontiguousarray((high + (low + words[:, 1])).T)
