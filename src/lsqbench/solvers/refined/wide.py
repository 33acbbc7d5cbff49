"""The quick way for a wide X: through its transpose, which is tall.

With a basis B among the rows, X = [I; C]B. Then Bθ = z for the z that minimises ‖y − [I; C]z‖, which takes any weights.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.residuals import OWN
from lsqbench.kernels.stopping import AIM, U
from lsqbench.kernels.triangular import MARGIN
from lsqbench.solvers.factor import weighed
from lsqbench.solvers.refined.centred import Centring, centring_of
from lsqbench.solvers.refined.dependencies import MARGIN_BITS, fades_out, find_dependencies, independent_columns
from lsqbench.solvers.refined.full_rank import Independent
from lsqbench.solvers.refined.iteration import regress
from lsqbench.solvers.refined.minimum_norm import Differences, Equations
from lsqbench.solvers.refined.passes import Matrix, in_words
from lsqbench.solvers.refined.rank import clear_below, pivot
from lsqbench.solvers.refined.scaled import Scaled, factored, length_of, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import NO_DIGIT, Norm, Solution
from lsqbench.solvers.refined.steering import Steering, steering_for

# Ratios of sizes, in bits. Beyond them the slow way, through the columns, judges the rank better.
_EVEN_COLUMNS, _UNEVEN_COLUMNS, _UNEVEN_ROWS, _UNEVEN_WEIGHTS = 3, 40, 12, 16
_MAY_BE_CENTRED = 1e9  # `inverse_norm` from which it is worth a look


class Mixing(NamedTuple):
    """[I; C], in X's order of rows and the user's units."""

    words: Floats
    miss: float  # how far the other rows are from B's span, relative to their length
    bits: int  # beyond float64's, that θ needs of z
    weights: Floats | None

    def unmix(self, Y: Floats) -> tuple[Floats, Exponents, Floats]:
        """For each y: the words of z/2^exponent, that exponent, and the residual in the same unit."""
        small = factored(self.words[0], Y.astype(np.float64, copy=False), self.weights)
        scales, rank = small.matrix.scales, len(small.columns)
        matrix = Matrix.in_layers(self.words, scales[:rank])
        matrix = matrix._replace(Y=small.matrix.Y, scales=np.append(matrix.scales, scales[rank:]), weights=self.weights)
        z, _, least = regress(matrix, Steering.by(small.R), np.full(Y.shape[1], OWN), small.projected, self.bits)
        return z[:, :-1] * scales[:rank], small.exponents[rank:], least


class ByRows(NamedTuple):
    equations: Equations | Differences  # Bθ = z
    basis: Exponents  # B's places among the rows
    units: Exponents  # by which the columns were divided, if the norm is that in scaled units
    mixing: Mixing | None = None  # None if the rows are independent

    def solve(self, Y: Floats) -> tuple[Floats, Floats, Floats]:
        """For each y: θ's words in the user's units or NaN, its relative error, and the residual in scaled units."""
        unmixed = in_words(Y.T, 1), np.zeros(Y.shape[1], np.int64), np.zeros(Y.shape[1])
        z, exponents, least = self.mixing.unmix(Y) if self.mixing else unmixed
        words, errors = self.equations.solve(z, exponents - self.units.max())
        if self.mixing:
            with np.errstate(divide="ignore", invalid="ignore"):
                kappa = self.equations.inverse_norm * 2.0 ** _weight_bits(self.mixing.weights)
                unfitted = np.where(least > 0, least / lengths(z[:, 0]), 0)
                errors = errors + self.mixing.miss * kappa * (1 + kappa * unfitted) * 2.0 ** np.ptp(self.units)
            words[unfitted > 2.0**MARGIN_BITS] = np.nan  # errors in C would count for more than its bits allow
        words = times_power_of_two(words, self.units.max() - self.units)
        return words, np.where(errors < NO_DIGIT, errors + AIM, np.inf), least

    def fitted_basis(self, rows: int) -> Floats:
        """Orthonormal columns that span those of √w·X."""
        return np.linalg.qr(weighed(self.mixing.words[0], self.mixing.weights))[0] if self.mixing else np.eye(rows)


def _weight_bits(weights: Floats | None) -> int:
    """By how many the rows' factors √w differ."""
    return 0 if weights is None else math.ceil(math.log2(weights.max() / weights.min()) / 2)


def _equations(rows: Scaled, independent: Independent | None, units: Exponents) -> Equations | None:
    if independent is None:
        return None
    weights = times_power_of_two(np.ones(len(units)), units - units.max())
    return Equations(independent.matrix, rows.exponents[independent.matrix.basis], independent.steering, weights)


def _transposed(problem: Scaled, norm: Norm) -> Scaled:
    """Without any weights, which independent rows do not feel."""
    A = problem.matrix.X.T
    if norm == Norm.SCALED:
        A = problem.columns if problem.matrix.weights is None else times_power_of_two(A, -problem.units[:, None])
    return factored(A, A[:, :0])


def _units(problem: Scaled) -> Exponents:
    """With the others' for columns of zeros, which have none."""
    present = lengths(problem.columns) > 0
    return np.where(present, problem.units, problem.units[present.argmax()])


def has_even_rows(problem: Scaled) -> bool:
    """Weights and rows of zeros aside. The transpose has its light columns scaled up, though they may be only noise."""
    sizes, weights = lengths(problem.columns.T), problem.matrix.weights
    sizes = sizes if weights is None else sizes / np.sqrt(weights)
    return bool(sizes.max() <= 2.0**_UNEVEN_ROWS * sizes.min(initial=np.inf, where=sizes > 0))


def _in_words(problem: Scaled, words: Floats) -> Equations | Differences | None:
    """For rows given as the sum of `words`, and for sparing an intercept."""
    units = _units(problem)
    return (Differences if problem.intercept else Equations).from_words(times_power_of_two(words, -units), units)


def by_independent_rows(problem: Scaled, low: Floats | None) -> ByRows | None:
    """For rows that are known to be independent, however nearly they are not. `low` is any second word of X."""
    X, units = problem.matrix.X, _units(problem)
    if problem.intercept or low is not None:
        equations = _in_words(problem, X[None] if low is None else np.array([X, low]))
    else:
        rows = _transposed(problem, Norm.USER)
        steering = steering_for(rows.matrix, Steering.by(rows.R))
        equations = _equations(rows, steering and Independent(rows.matrix, steering), units)
    return None if equations is None else ByRows(equations, np.arange(len(X)), 0 * units)


def _dependent_rows(
    rows: Scaled, roundoff: float, spread: int, weights: Floats | None
) -> tuple[Independent, Mixing] | None:
    """From the transpose, whose rows differ in size by `spread` bits in the user's units. None without a clear gap."""
    (cols, count), roundoffs = rows.shape, np.full(rows.shape[1], roundoff)
    pivots = pivot(rows.columns, roundoffs)
    if not pivots.revealing or fades_out(rows, pivots):
        return None
    basis, others, bits = pivots.basis, pivots.others, 2 * MARGIN_BITS + spread + int(math.log2(MARGIN * pivots.kappa))
    bits += 2 * _weight_bits(weights)
    found = find_dependencies(rows, pivots, roundoffs, bits)
    # With few columns, the usual cutoff might keep one more direction.
    if found is None or (roundoff == U and found.dropped * 2.0 ** min(spread, _EVEN_COLUMNS) > 2 * U * cols):
        return None
    miss, kappa = length_of(found.misses), found.independent.steering.inverse_norm * 2.0 ** _weight_bits(weights)
    if weights is not None and miss * kappa**2 * 2.0**spread > roundoff**0.25:  # the columns give a closer bound
        return None
    C = (found.C + in_words(found.noise, found.C.shape[1])).transpose(1, 0, 2)
    words = np.zeros((len(C), count, len(basis)))
    words[0, basis, np.arange(len(basis))] = 1
    words[:, others] = times_power_of_two(C, rows.units[others, None] - rows.units[basis])
    return found.independent, Mixing(words, miss, bits, weights)


def _dependent_or_centred_rows(
    rows: Scaled, roundoff: float, spread: int, weights: Floats | None, centring: Callable[[], Centring]
) -> tuple[Independent, Mixing] | None:
    """Where rounding each entry explains no dependency, rounding the means may. It must not drop too many rows."""
    found = _dependent_rows(rows, roundoff, spread, weights)
    if (found and len(found[0].matrix.basis) < rows.shape[1]) or centring().roundoff <= roundoff:
        return found
    centred = _dependent_rows(rows, centring().roundoff, spread, weights)
    return centred if centred and len(centred[0].matrix.basis) >= centring().rank else found


def solve_by_rows(problem: Scaled, roundoff: float) -> Iterator[Solution]:
    """The shortest θ in the user's units, then in scaled units. Nothing if the rank is unclear."""
    transposed, units = functools.cache(functools.partial(_transposed, problem)), _units(problem)
    judged, spread, mixing = Norm.USER, int(np.ptp(units)), None
    independent = Independent(transposed(judged).matrix, Steering.by(transposed(judged).R))
    inverse_norm, centring = independent.steering.inverse_norm, functools.cache(lambda: centring_of(problem.matrix.X))
    in_doubt = inverse_norm >= clear_below(problem.shape[0], roundoff)
    if in_doubt or (inverse_norm > _MAY_BE_CENTRED and centring().roundoff):
        weights = problem.matrix.weights
        if spread > _UNEVEN_COLUMNS or not has_even_rows(problem) or _weight_bits(weights) > _UNEVEN_WEIGHTS:
            return
        judged = Norm.USER if spread <= _EVEN_COLUMNS else Norm.SCALED
        if (found := _dependent_or_centred_rows(transposed(judged), roundoff, spread, weights, centring)) is None:
            return
        independent, mixing = found
    basis = independent.matrix.basis
    for norm in Norm:
        scaled = norm == Norm.SCALED
        if problem.intercept and not scaled:
            equations = _in_words(problem, problem.matrix.X[None, basis] if mixing else problem.matrix.X[None])
        else:
            rows = transposed(norm)
            own = independent if norm == judged else independent_columns(rows, basis, basis[:0])[0]
            equations = _equations(rows, own, units * (not scaled))
        if equations is not None:
            method = ByRows(equations, basis, units * scaled, mixing)
            words, errors, least = method.solve(problem.matrix.Y)
            yield Solution(words, errors, least, least, len(basis), norm, method, not (mixing and mixing.miss))
