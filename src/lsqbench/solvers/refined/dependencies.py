"""How dependent columns are made of a basis B among the others: X = B[I C], refined on the data."""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Flags, Floats
from lsqbench.kernels.correction import PROGRESS
from lsqbench.kernels.residuals import HEADROOM
from lsqbench.kernels.stopping import U
from lsqbench.kernels.triangular import inverse_norm
from lsqbench.solvers.factor import triangle_of
from lsqbench.solvers.refined.full_rank import Independent
from lsqbench.solvers.refined.iteration import regress
from lsqbench.solvers.refined.rank import CUTOFF, Pivots, pivot
from lsqbench.solvers.refined.scaled import Scaled, length_of, lengths
from lsqbench.solvers.refined.steering import STEERS_BELOW, Steering, steering_for

MARGIN_BITS = 12  # for the conditioning of the problem that C goes into
_FADING_FROM = 1e12  # κ of a basis beside which only an exact dependency leaves a gap
_EXACT_UP_TO = 2e13  # κ of a basis beside which an exact dependency is still looked for
_NOISE_SHARE = 1e-3  # of a dependency's largest term, under which a term that could be noise is taken for it


class Dependencies(NamedTuple):
    """In scaled units. C has a row for each of the `others`, and a column for each of the basis."""

    independent: Independent
    others: Exponents
    projected: Floats  # Qᵀy for each y, with the Q of the basis
    C: Floats  # others × words × basis, without the entries that only fit rounding errors
    noise: Floats  # those entries
    misses: Floats  # how far each of the others is from the span: zero if its dependency is exact
    sensitivities: Floats  # how far a unit of residual can move each coefficient; zeros if all is exact

    @property
    def basis(self) -> Exponents:
        return self.independent.matrix.basis

    @property
    def ties(self) -> Flags:
        return self.C[:, 0] != 0

    @property
    def blur(self) -> Floats:
        """How far rounding leaves each entry of C open."""
        return self.ties * self.misses[:, None] * self.sensitivities

    @property
    def dropped(self) -> float:
        """About the largest singular value that is taken for zero, with unit columns, or more."""
        return 2 * length_of(self.misses / np.hypot(1, lengths(self.C[:, 0])))


def in_large_units(columns: Floats, roundoffs: Floats, soundest: Pivots, units: Exponents) -> Pivots:
    """A basis that takes columns in large units where conditioning allows.

    C is then small in the user's units, which keeps the minimum-norm problem well conditioned.
    """
    if len(soundest.others) and units[soundest.others].max() - units[soundest.basis].min() > MARGIN_BITS:
        for threshold in (2.0**-40, 2.0**-30, 2.0**-15, 2.0**-8, 2.0**-4):
            found = pivot(columns, roundoffs, most=soundest.rank, threshold=threshold, units=units)
            # It must span the others as well as the soundest basis does, or it has taken noise for a column.
            spans = found.rank == soundest.rank and found.remainders.max() <= max(
                30 * soundest.remainders.max(), CUTOFF
            )
            if spans and inverse_norm(found.rotated[found.basis]) < STEERS_BELOW:
                return found
    return soundest


def independent_columns(problem: Scaled, basis: Exponents, beside: Exponents) -> tuple[Independent | None, Floats]:
    """Also Qᵀ of the columns `beside` of [X Y], for the Q of the basis."""
    matrix, R = problem.on_basis(basis), triangle_of(problem.R[basis].T, problem.R[beside].T)
    steering = steering_for(matrix, Steering.by(R[: len(basis)]))
    return None if steering is None else Independent(matrix, steering), R[len(basis) :]


def fades_out(problem: Scaled, pivots: Pivots) -> bool:
    """A quick sign that the spectrum has no gap: the basis is barely independent, and its span is missed."""
    if not len(pivots.others) or pivots.kappa < _FADING_FROM:
        return False
    if pivots.kappa > _EXACT_UP_TO or pivots.remainders.max() > 20 * U * pivots.largest:
        return True
    steering = Steering.by(pivots.rotated[pivots.basis])
    furthest, progress = pivots.others[[pivots.remainders.argmax()]], np.zeros(1, PROGRESS)
    theta = steering.first_guesses(pivots.rotated[furthest] * 2.0**HEADROOM)
    found = problem.on_basis(pivots.basis).sweep(theta[:, :2], furthest)
    steering.correct(found.gradients, theta, progress)
    return bool(progress["step"][0] ** 2 < found.squares[0] / 2 > (U * U * 2.0 ** (HEADROOM + 20)) ** 2)


def _noise(C: Floats, misses: Floats, sensitivities: Floats, basis: Floats) -> Flags:
    """The entries that only fit rounding errors. In other units, they could outweigh the real ones."""
    sizes = np.abs(C)
    suspect, small = sizes < misses[:, None] * sensitivities, sizes < _NOISE_SHARE * sizes.max(axis=1, keepdims=True)
    # On ill-conditioned columns noise can be large. But then it cancels, and the dependency holds without it.
    for j in (suspect & ~small).any(axis=1).nonzero()[0]:
        without = triangle_of(np.vstack([basis[~suspect[j]], C[j] * suspect[j] @ basis]).T)
        small[j] |= abs(without[-1, -1]) <= misses[j]
    return suspect & small


def find_dependencies(problem: Scaled, pivots: Pivots, roundoffs: Floats, bits: Exponents | int) -> Dependencies | None:
    """With each row of C right to `bits` more bits than float64 has. None unless the spectrum has a clear gap."""
    basis, others, cols = pivots.basis, pivots.others, problem.shape[1]
    independent, projected = independent_columns(problem, basis, np.append(others, np.arange(cols, len(problem.R))))
    if independent is None:
        return None
    C, misses = np.zeros((0, 2, len(basis))), np.zeros(0)
    if len(others):
        words, bounds, least = regress(*independent, others, projected[: len(others)] * 2.0**HEADROOM, bits, rough=True)
        if not np.isfinite(bounds).all():
            return None
        C, misses = words[:, :-1] * 2.0**-HEADROOM, least * 2.0**-HEADROOM
    sensitivities = lengths(independent.steering.inverse().T) if misses.any() else np.zeros(len(basis))
    noise = _noise(C[:, 0], 8 * misses, sensitivities, problem.R[basis])
    found = Dependencies(
        independent, others, projected[len(others) :], C * ~noise[:, None], C[:, 0] * noise, misses, sensitivities
    )
    # The gap is clear if rounding leaves over half of the digits of each dependency, and none is near the cutoff.
    roundoff = roundoffs[others].max(initial=U)
    if max(found.blur.max(initial=0), misses.max(initial=0)) > math.sqrt(roundoff) / 4:
        return None
    near_cutoff = roundoff == U and min(misses.max(initial=0), found.dropped / 2) > CUTOFF * pivots.largest / 4
    return None if near_cutoff else found
