"""The minimum-norm solution when columns are dependent, and the spectrum has a clear gap.

With X = B[I C] and z = B⁺y, all minimisers satisfy [I C]θ = z: a small wide problem.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.compensated import two_sum
from lsqbench.kernels.residuals import OWN
from lsqbench.kernels.stopping import AIM, U
from lsqbench.solvers.refined.dependencies import MARGIN_BITS, Dependencies, find_dependencies, in_large_units
from lsqbench.solvers.refined.iteration import regress
from lsqbench.solvers.refined.minimum_norm import Equations
from lsqbench.solvers.refined.rank import Pivots
from lsqbench.solvers.refined.scaled import Scaled, length_of, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import NO_DIGIT, Norm, Solution

_LIFT = 60  # bits by which an intercept's column counts as longer than any other. The norm sees their square


def _lift(problem: Scaled) -> Exponents:
    """Powers of two that make an intercept's column so long that its coefficient counts for nothing in the norm."""
    units, lift = problem.units, np.zeros_like(problem.units)
    lift[0] = problem.intercept * (units.max() - units[0] + _LIFT)
    return lift


class Dependent(NamedTuple):
    """The shortest θ that fits as given coefficients on the basis do."""

    dependencies: Dependencies
    units: Exponents  # of X's columns
    norm_units: Exponents  # the same, or zeros for the norm in scaled units
    lift: Exponents  # what an intercept adds to those
    tied: Exponents  # places in the basis of the columns that take part in a dependency
    equations: Equations | None  # [I C] for those. None if the only other columns are zero

    @classmethod
    def of(cls, dependencies: Dependencies, problem: Scaled, norm: Norm) -> "Dependent | None":
        tied, C = np.flatnonzero(dependencies.ties.any(axis=0)), dependencies.C
        units, as_given = problem.units, norm == Norm.USER
        found = cls(dependencies, units, units * as_given, _lift(problem) * as_given, tied, None)
        if not len(tied):
            return found
        words = np.zeros((C.shape[1], len(tied), len(tied) + len(C)))
        words[0, :, : len(tied)], words[:, :, len(tied) :] = np.eye(len(tied)), C[:, :, tied].transpose(1, 2, 0)
        lifted, closer = (found.norm_units + found.lift)[found.involved], max(int(found.lift[0]) - _LIFT, 0)
        equations = Equations.from_words(words[words.any(axis=(1, 2))], lifted, closer)
        return None if equations is None else found._replace(equations=equations)

    @property
    def involved(self) -> Exponents:
        return np.concatenate([self.dependencies.basis[self.tied], self.dependencies.others])

    def spread(self, z: Floats, exponents: Exponents) -> tuple[Floats, Floats]:
        """θ's words in the user's units, and its relative error, for each z·2^exponent in scaled units."""
        basis, others, noise = self.dependencies.basis, self.dependencies.others, self.dependencies.noise
        shifts, errors = exponents[:, None] - self.units, np.zeros(len(z))
        words = np.zeros((len(z), 2, len(self.units)))
        words[:, :, basis] = times_power_of_two(z[:, :2], shifts[:, None, basis])
        if self.equations is not None:
            involved, extra = self.involved, (self.norm_units + self.lift - self.units)[self.involved]
            # Only the columns' ratios count, so take the unit in which nothing overflows before θ does.
            found, errors = self.equations.solve(z[:, :, self.tied], exponents + extra.min())
            if (lifted := self.lift[involved] > 0).any():  # the trace that it leaves in the others is not theirs
                found = np.where(
                    lifted | (np.abs(found[:, :1]) > 2.0 ** (10 - _LIFT) * np.abs(found[:, :1, lifted])), found, 0
                )
            words[:, :, involved] = times_power_of_two(found, extra - extra.min())
        if noise.any():  # it had no say in the choice among minimisers, but it still has in being one
            with np.errstate(invalid="ignore"):
                fitted = np.einsum("kj,ji->ki", times_power_of_two(words[:, 0, others], -shifts[:, others]), noise)
                low = words[:, 1, basis] - times_power_of_two(fitted, shifts[:, basis])
                words[:, 0, basis], words[:, 1, basis] = two_sum(words[:, 0, basis], low)
        return words, errors

    @np.errstate(all="ignore")
    def openness(self, thetas: Floats, least: Floats, shifts: Exponents) -> Floats:
        """How far, relative to its length, θ depends on which column is taken to hold the rounding errors."""
        found, involved, norm_units = self.dependencies, self.involved, self.norm_units
        if not found.misses.any():
            return np.zeros(len(thetas))
        # A perturbation E of X moves z by B⁺Eθ + (BᵀB)⁻¹Eᵀr.
        sizes = lengths(times_power_of_two(thetas[:, involved], -shifts[:, involved]))
        pushes = length_of(found.misses) * (sizes + found.sensitivities[self.tied].max() * least)
        through_z = lengths(times_power_of_two(pushes[:, None] * found.sensitivities, shifts[:, found.basis]))
        # And one of C moves the shortest θ by at most twice its size, in the units of the norm.
        blur = times_power_of_two(found.blur, norm_units[found.others, None] - norm_units[found.basis])
        extra = (self.units - norm_units)[involved]
        through_C = 2 * length_of(blur) * lengths(times_power_of_two(thetas[:, involved], extra - extra.min()))
        errors = 4 * (through_z + through_C) / lengths(thetas)
        return np.where(errors < NO_DIGIT, errors, np.where(thetas.any(axis=1), np.inf, 0.0))


def solve_dependent(problem: Scaled, judged: Floats, soundest: Pivots, roundoffs: Floats) -> Iterator[Solution]:
    """The shortest θ in the user's units, then in scaled units. `judged` are the columns that gave the pivots."""
    (rows, cols), units = problem.shape, problem.units
    lifted = units + _lift(problem)
    pivots = in_large_units(judged, roundoffs, soundest, lifted)
    shortest, longest = units[pivots.basis].min(), units[np.append(pivots.basis, pivots.others)].max()
    # The norm weighs an error in C by the square of the ratio of units.
    dependencies = find_dependencies(
        problem, pivots, roundoffs, 2 * (lifted[pivots.others] - shortest).clip(0) + MARGIN_BITS
    )
    if dependencies is None:
        return
    targets, bits = np.full(len(problem.projected), OWN), int(longest - shortest) + MARGIN_BITS
    z, bounds, least = regress(*dependencies.independent, targets, dependencies.projected, bits)
    floors = least
    # With few rows the usual cutoff lies under ours, and a dropped direction might still be fitted.
    if roundoffs.max() == U and dependencies.dropped > 2 * U * max(rows, cols):
        unfitted = lengths(problem.projected - np.einsum("ki,ij->kj", z[:, 0], problem.R[pivots.basis]))
        floors = np.sqrt(np.maximum(least - unfitted, 0) * (least + unfitted))
    for norm in Norm:
        if method := Dependent.of(dependencies, problem, norm):
            words, errors = method.spread(z[:, :-1], problem.exponents[cols:])
            errors = errors + AIM + method.openness(words[:, 0], least, problem.shifts)
            words[np.isinf(bounds)] = np.nan
            yield Solution(words, errors, least, floors, pivots.rank, norm, method, not dependencies.misses.any())
