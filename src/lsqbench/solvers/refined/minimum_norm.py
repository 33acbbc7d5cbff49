"""The shortest θ with Aθ = b, for A with independent rows: θ = Aᵀw, where AAᵀw = b.

This is the wide problem, and also what is left of a rank-deficient one. QR of Aᵀ gives the R with
which w is refined.
"""

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import FLOAT64, Exponents, Floats, largest_magnitudes
from lsqbench.kernels.correction import HEADROOM, correct
from lsqbench.kernels.triangular import inverse_norm
from lsqbench.solvers.factor import factor
from lsqbench.solvers.refined.iteration import AIM, Triangle, refine
from lsqbench.solvers.refined.passes import residual
from lsqbench.solvers.refined.solution import Side

_ABSENT = -(2**20)


def _exponents_of(values: Floats) -> Exponents:
    return np.where(values != 0, np.frexp(values)[1], _ABSENT).astype(np.int64)


class MinimumNorm:
    def __init__(self, layers: Floats, units: Exponents | None = None) -> None:
        """A is the sum of `layers` (its words), with column j multiplied by 2^units[j]."""
        top = layers[0]
        # Scaling a row changes neither the equations nor the norm, so rows are brought to size one.
        if units is None:
            self._row_exponents = _exponents_of(largest_magnitudes(top.T)).clip(-1100)
            shifts = -self._row_exponents[:, None]
            self._weights = largest_magnitudes(top).astype(np.float64)
            self._weights /= self._weights.max() or 1
        else:
            self._row_exponents = (_exponents_of(top) + units).max(axis=1)
            shifts = units - self._row_exponents[:, None]
            self._weights = np.ldexp(1.0, units - units.max()) * top.any(axis=0)
        scaled = np.ldexp(layers, shifts.astype(np.int32), dtype=np.float64)
        self._across, self._down = _side_by_side(scaled), _side_by_side(scaled.transpose(0, 2, 1))
        self._layers, rows = len(layers), len(top)
        R, exponents = factor(scaled[0].T, scaled[0, :1].T, FLOAT64)
        self.R = R[:rows] if exponents is None else np.ldexp(R[:rows], exponents[:rows, None])
        self.triangle = Triangle(self.R, np.arange(rows), inverse_norm(self.R))

    def solve(self, b: Floats, exponent: int = 0) -> Side:
        """For the right-hand side whose words are b·2^exponent."""
        if not b.any():
            return Side(np.zeros((2, len(self._down))), 0.0)
        shift = int((_exponents_of(b[0]) - self._row_exponents).max()) - HEADROOM
        b = np.ldexp(b, -self._row_exponents - shift, dtype=np.float64)
        latest = np.empty(0)

        def theta_from(w: Floats) -> Floats:
            return residual(self._down, None, -np.tile(w, self._layers))

        def gradient(w: Floats) -> tuple[Floats, float]:
            nonlocal latest
            latest = theta_from(w)
            terms = np.vstack([b, residual(self._across, None, np.tile(latest, self._layers))])
            return np.ascontiguousarray(terms.T), float(np.abs(latest[0]).sum())

        def reach() -> float:
            """The error in θ that would leave no digit, plain or weighted by column size."""
            return float((np.abs(latest[0]) * self._weights).max()) / 2

        w = np.zeros((3, len(self.R)))
        correct(self.R, self.triangle.basis, np.ascontiguousarray(b.T), w)
        w, bound = refine(self.triangle, w, gradient, lambda _: AIM * reach())  # ‖Re‖ is θ's own error
        theta = theta_from(w[:-1])[:2]
        with np.errstate(over="ignore"):
            words = np.ldexp(np.where(np.abs(theta[0]) > bound, theta, 0), shift + exponent)
        if not np.isfinite(words).all():
            raise overflow(FLOAT64)
        return Side(words, min(1.0, 2 * bound * len(theta[0]) ** 0.5 / (reach() or bound)))


def _side_by_side(layers: Floats) -> Floats:
    return layers[0] if len(layers) == 1 else np.hstack(list(layers))
