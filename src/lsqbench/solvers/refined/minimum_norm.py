"""The shortest θ with Aθ = b, for A with independent rows: θ = Aᵀw, where AAᵀw = b.

This is the wide problem, and also what is left of a rank-deficient one. A pass over Aᵀ with w for
its coefficients and zero for its target gives −θ as its residual and −Aθ as its gradient.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Flags, Floats, largest_magnitudes
from lsqbench.kernels.compensated import two_sum
from lsqbench.kernels.correction import PROGRESS
from lsqbench.kernels.residuals import HEADROOM, SKIP, ZEROS
from lsqbench.kernels.stopping import AIM
from lsqbench.solvers.factor import BLOCK_ENTRIES
from lsqbench.solvers.refined.iteration import refine, without_noise
from lsqbench.solvers.refined.passes import Matrix, Pass, in_words
from lsqbench.solvers.refined.scaled import exponents_of, factored, times_power_of_two
from lsqbench.solvers.refined.steering import Steering, steering_for

_ABSENT = -(2**20)


def _top_exponents(values: Floats, shifts: Exponents) -> Exponents:
    """Of the largest entry in each row of values·2^shifts."""
    return np.where(values != 0, exponents_of(values) + shifts, _ABSENT).max(axis=1)


class Equations(NamedTuple):
    transposed: Matrix  # Aᵀ, with row i of A divided by 2^exponents[i]: that changes neither θ nor its norm
    exponents: Exponents
    steering: Steering
    weights: Floats  # the sizes of A's columns, the largest one

    @classmethod
    def from_words(cls, words: Floats, units: Exponents, closer: int = 0) -> "Equations | None":
        """A is the sum of `words`, with column j multiplied by 2^units[j]. None if its rows look dependent.

        θ gets `closer` more bits, for an intercept that is worked out from it and may cancel.
        """
        return cls.from_rows(lambda run: words[:, run], words.shape[:2], units, closer)

    @classmethod
    def from_rows(
        cls, words_of: Callable[[slice], Floats], shape: tuple[int, ...], units: Exponents, closer: int
    ) -> "Equations | None":
        """The same for words × rows of this `shape`, which are made a few rows at a time, within the cache."""
        (count, rows), height = shape, max(1, BLOCK_ENTRIES // len(units))
        layers, exponents = np.empty((count, rows, len(units))), np.empty(rows, np.int64)
        for run in (slice(top, top + height) for top in range(0, rows, height)):
            words = words_of(run)
            exponents[run] = _top_exponents(words[0], units)
            layers[:, run] = times_power_of_two(words, units - exponents[run, None])
        top = factored(layers[0].T, layers[0, :0].T)
        transposed = Matrix.of(layers.reshape(count * rows, -1).T, np.tile(top.matrix.scales, count), count)
        steering = steering_for(transposed, Steering.by(top.R))
        weights = times_power_of_two(np.ones(len(units)), units - units.max() - closer)
        return None if steering is None else cls(transposed, exponents + top.exponents, steering, weights)

    @property
    def inverse_norm(self) -> float:
        return self.steering.inverse_norm

    def solve(self, b: Floats, exponents: Exponents) -> tuple[Floats, Floats]:
        """θ's two words and a bound on its relative error, for each b·2^exponent, given in words."""
        shifts = (_top_exponents(b[:, 0], -self.exponents) - HEADROOM).clip(-(2**15))
        b, zeros = times_power_of_two(b, -self.exponents - shifts[:, None, None]), np.full(len(b), ZEROS)

        def sweep(w: Floats, going: Flags) -> Pass:
            found = self.transposed.sweep(w, np.where(going, zeros, SKIP), residuals=1)
            return found._replace(gradients=np.hstack([b, found.gradients]))

        w = self.steering.first_guesses(np.zeros_like(b[:, 0]))
        self.steering.correct(b.copy(), w, np.zeros(len(b), PROGRESS))
        # ‖Re‖ for the error e in w is θ's own error.
        w, bounds, _ = refine(self.steering, w, sweep, lambda _, found, __: AIM * self._reaches(found.residuals))
        thetas = self._thetas(w[:, :-1])
        errors, reaches = np.where(bounds > 0, np.inf, 0.0), self._reaches(thetas)
        np.divide(2 * math.sqrt(thetas.shape[2]) * bounds, reaches, out=errors, where=reaches > bounds)
        return times_power_of_two(without_noise(thetas, bounds), (shifts + exponents)[:, None, None]), errors

    def _thetas(self, w: Floats) -> Floats:
        """Aᵀw, each in as many words as it has: its bits must not depend on what the other sides needed."""
        if w.shape[1] == 2:
            return self.transposed.times(w)
        thetas = np.zeros((len(w), 2, len(self.weights)))
        counts = np.select([w[:, start:].any(axis=(1, 2)) for start in (5, 3, 2)], [w.shape[1], 5, 3], 2)
        for count in set(counts.tolist()):
            thetas[counts == count] = self.transposed.times(w[counts == count, :count], 2)
        return thetas

    def _reaches(self, thetas: Floats) -> Floats:
        """The error in θ that would leave no digit, plain or weighted by column size."""
        return (np.abs(thetas[:, 0]) * self.weights).max(axis=1) / 2


class Differences(NamedTuple):
    """The same when A's first column is ones, and its coefficient is spared the norm.

    Taking one equation from the others removes that column. In two words this is exact, unlike centring.
    """

    equations: Equations | None  # None if there is only that one
    pivot: int  # its place
    row: Matrix  # without its one, in scaled units
    units: Exponents  # of its columns

    @classmethod
    def from_words(cls, words: Floats, units: Exponents) -> "Differences | None":
        """Where an entry has a second word, the rest of its column must be zero."""
        closer, words, units = int(units.max() - units[0]) + len(units).bit_length(), words[:, :, 1:], units[1:]
        pivot = int(largest_magnitudes(words[0].T).argmin())  # a large row would swamp the others
        others, row = np.delete(np.arange(words.shape[1]), pivot), words[:, [pivot]]

        def less_that_row(run: slice) -> Floats:
            own = words[:, others[run]]
            high, low = two_sum(own[0], -row[0])
            return np.array([high, low + (own[1] - row[1]) if len(own) > 1 else low])

        equations = Equations.from_rows(less_that_row, (2, len(others)), units, closer) if len(others) else None
        return None if len(others) and equations is None else cls(equations, pivot, Matrix.in_layers(row), units)

    @property
    def inverse_norm(self) -> float:
        return 1.0 if self.equations is None else self.equations.inverse_norm

    @np.errstate(all="ignore")
    def solve(self, b: Floats, exponents: Exponents) -> tuple[Floats, Floats]:
        b, thetas, errors = in_words(b, 2), np.zeros((len(b), 2, len(self.units))), np.zeros(len(b))
        others, b = np.delete(b, self.pivot, axis=2), b[:, :, [self.pivot]]
        if self.equations is not None:
            high, low = two_sum(others[:, 0], -b[:, 0])
            high, low = two_sum(high, low + (others[:, 1] - b[:, 1]))
            thetas, errors = self.equations.solve(np.stack([high, low], axis=1), exponents)
        fitted = self.row.times(times_power_of_two(thetas, self.units - exponents[:, None, None]))
        high, low = two_sum(b[:, :1], -fitted[:, :1])
        intercepts = np.hstack(two_sum(high, low + (b[:, 1:] - fitted[:, 1:])))
        return np.dstack([times_power_of_two(intercepts, exponents[:, None, None]), thetas]), errors
