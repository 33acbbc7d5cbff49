"""Xθ and y − Xθ for the rounded coefficients, right to the last digit however much their terms cancel."""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Floats, largest_magnitudes
from lsqbench.kernels.residuals import HEADROOM, OWN
from lsqbench.solvers.refined.passes import Matrix, in_words
from lsqbench.solvers.refined.scaled import exponents_of, times_power_of_two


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


def explained_share(y: Floats, fitted: Floats, residuals: Floats, centred: bool, weights: Floats | None) -> float:
    """R², from the two words of the fitted values. NaN if there is nothing to explain."""

    def dot(a: Floats, b: Floats) -> float:
        return float((a * b if weights is None else a * b * weights).sum())

    exponent = -exponents_of(largest_magnitudes(y[:, None]))
    y, (high, low), residuals = (times_power_of_two(values, exponent) for values in (y, fitted, residuals))
    if centred:  # on a mean of two words, so that its rounding does not count under a large offset
        start = y[0 if weights is None else weights.argmax()]
        centre = start + np.average(y - start, weights=weights)
        rest = np.average(y - centre, weights=weights)
        y, high, low = y - centre - rest, high - centre, low - rest
    total, unexplained, explained = dot(y, y), dot(residuals, residuals), high + low
    if not total:
        return math.nan
    if unexplained < total / 2:
        return 1 - unexplained / total
    # 1 − RSS/TSS would cancel. TSS − RSS is Σe² + 2Σer, and the second sum is about zero.
    return (dot(explained, explained) + 2 * dot(explained, residuals)) / total
