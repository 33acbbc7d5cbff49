"""The quick way for a wide X: through its transpose, which is tall.

With a basis B among the rows, X = [I; C]B. Then Bθ = z for the z that minimises ‖y − [I; C]z‖.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.residuals import OWN
from lsqbench.kernels.stopping import AIM, U
from lsqbench.solvers.refined.dependencies import MARGIN_BITS, fades_out, find_dependencies, independent_columns
from lsqbench.solvers.refined.full_rank import Independent
from lsqbench.solvers.refined.iteration import regress
from lsqbench.solvers.refined.minimum_norm import Equations
from lsqbench.solvers.refined.passes import Matrix, in_words
from lsqbench.solvers.refined.rank import clear_below, pivot
from lsqbench.solvers.refined.scaled import Scaled, factored, length_of, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import NO_DIGIT, Norm, Solution
from lsqbench.solvers.refined.steering import Steering, steering_for

# Ratios of sizes, in bits. Beyond them the slow way, through the columns, judges the rank better.
_EVEN_COLUMNS, _UNEVEN_COLUMNS, _UNEVEN_ROWS = 3, 40, 12


class ByRows(NamedTuple):
    equations: Equations  # Bθ = z
    units: Exponents  # by which the columns were divided, if the norm is that in scaled units
    mixing: Floats | None = None  # the words of [I; C], in X's order of rows and the user's units; None for I
    miss: float = 0.0  # how far the other rows are from B's span, relative to their length
    bits: int = 0  # beyond float64's, that θ needs of z

    def solve(self, Y: Floats) -> tuple[Floats, Floats, Floats]:
        """For each y: θ's words in the user's units or NaN, its relative error, and the residual in scaled units."""
        z, exponents, least = in_words(Y.T, 1), np.zeros(Y.shape[1], np.int64), np.zeros(Y.shape[1])
        if self.mixing is not None:
            small = factored(self.mixing[0], Y.astype(np.float64, copy=False))
            scales, rank = small.matrix.scales, len(small.columns)
            matrix = Matrix.in_layers(self.mixing, scales[:rank])
            matrix = matrix._replace(Y=small.matrix.Y, scales=np.append(matrix.scales, scales[rank:]))
            words, _, least = regress(matrix, Steering.by(small.R), np.full(len(z), OWN), small.projected, self.bits)
            z, exponents = words[:, :-1] * scales[:rank], small.exponents[rank:]
        words, errors = self.equations.solve(z, exponents - self.units.max())
        if self.mixing is not None:
            kappa, fits = self.equations.steering.inverse_norm, lengths(z[:, 0])
            with np.errstate(divide="ignore", invalid="ignore"):
                unfitted = np.where(least > 0, least / fits, 0)
            errors = errors + self.miss * kappa * (1 + kappa * unfitted) * 2.0 ** np.ptp(self.units)
            words[unfitted > 2.0**MARGIN_BITS] = np.nan  # errors in C would count for more than `bits` allows
        return (
            times_power_of_two(words, self.units.max() - self.units),
            np.where(errors < NO_DIGIT, errors + AIM, np.inf),
            least,
        )


def _equations(rows: Scaled, independent: Independent | None, units: Exponents) -> Equations | None:
    if independent is None:
        return None
    weights = times_power_of_two(np.ones(len(units)), units - units.max())
    return Equations(independent.matrix, rows.exponents[independent.matrix.basis], independent.steering, weights)


def _transposed(problem: Scaled, norm: Norm) -> Scaled:
    A = problem.matrix.X.T if norm == Norm.USER else problem.columns
    return factored(A, A[:, :0])


def _units(problem: Scaled) -> Exponents:
    """With the others' for columns of zeros, which have none."""
    present = lengths(problem.columns) > 0
    return np.where(present, problem.units, problem.units[present.argmax()])


def has_even_rows(problem: Scaled) -> bool:
    """Rows of zeros aside. The transpose has its light columns scaled up, though they may hold only noise."""
    sizes = lengths(problem.columns.T)
    return bool(sizes.max() <= 2.0**_UNEVEN_ROWS * sizes.min(initial=np.inf, where=sizes > 0))


def by_independent_rows(problem: Scaled) -> ByRows | None:
    """For rows that are known to be independent, however nearly they are not."""
    rows, units = _transposed(problem, Norm.USER), _units(problem)
    steering = steering_for(rows.matrix, Steering.by(rows.R))
    equations = _equations(rows, steering and Independent(rows.matrix, steering), units)
    return None if equations is None else ByRows(equations, 0 * units)


def solve_by_rows(problem: Scaled, roundoff: float) -> Iterator[Solution]:
    """The shortest θ in the user's units, then in scaled units. Nothing if the rank is unclear."""
    (count, cols), units, rows = problem.shape, _units(problem), _transposed(problem, Norm.USER)
    spread, steering = int(np.ptp(units)), Steering.by(rows.R)
    known, basis, mixing, miss, bits = {Norm.USER: rows}, np.arange(count), None, 0.0, 0
    found: dict[Norm, Independent | None] = {}
    if steering.inverse_norm < clear_below(count, roundoff):
        found[Norm.USER] = Independent(rows.matrix, steering)
    else:
        if spread > _UNEVEN_COLUMNS or not has_even_rows(problem):
            return
        judged = Norm.USER if spread <= _EVEN_COLUMNS else Norm.SCALED
        rows = known[judged] = known.get(judged) or _transposed(problem, judged)
        pivots = pivot(rows.columns, roundoffs := np.full(count, roundoff))
        if not pivots.revealing or fades_out(rows, pivots):
            return
        bits = 2 * MARGIN_BITS + spread + int(math.log2(Steering.by(pivots.rotated[pivots.basis]).inverse_norm))
        dependencies = find_dependencies(rows, pivots, roundoffs, bits)
        if dependencies is None:
            return
        basis, others, found[judged] = pivots.basis, pivots.others, dependencies.independent
        C = dependencies.C + in_words(dependencies.noise, dependencies.C.shape[1])
        mixing, miss = np.zeros((C.shape[1], count, len(basis))), length_of(dependencies.misses)
        mixing[0, basis, np.arange(len(basis))] = 1
        mixing[:, others] = times_power_of_two(C.transpose(1, 0, 2), rows.units[others, None] - rows.units[basis])
        if roundoff == U and dependencies.dropped * 2.0 ** min(spread, _EVEN_COLUMNS) > 2 * U * cols:
            return  # with so few columns, the usual cutoff might keep one more direction

    for norm in Norm:
        rows = known.get(norm) or _transposed(problem, norm)
        independent = found.get(norm) or independent_columns(rows, basis, basis[:0])[0]
        scaled = norm == Norm.SCALED
        if equations := _equations(rows, independent, units * (not scaled)):
            method = ByRows(equations, units * scaled, mixing, miss, bits)
            words, errors, least = method.solve(problem.matrix.Y)
            yield Solution(words, errors, least, least, len(basis), norm, method)
