"""Iterative refinement without Q: form g = Xᵀ(y − Xθ) in extra precision, solve RᵀRδ = g, add δ.

R is the exact triangle of a matrix within u of X, so each step shrinks the error e by about uκ
when that is measured as ‖Re‖. The step ‖Rδ‖ therefore bounds the error that it leaves.
`kernels/stopping.py` has the rules for when to stop, and when to take more words.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Flags, Floats
from lsqbench.kernels.correction import PROGRESS, Progress, assess, widen
from lsqbench.kernels.residuals import SKIP
from lsqbench.kernels.stopping import AIM, DONE, GO_ON, WIDEN, WORD_COUNTS
from lsqbench.solvers.refined.passes import Matrix, Pass
from lsqbench.solvers.refined.steering import Steering

Sweep = Callable[[Floats, Flags], Pass]  # from the words of each θ, and which are going on
Goal = Callable[[Floats, Pass, Progress], Floats]  # the ‖Re‖ at which each θ is good enough


class Refined(NamedTuple):
    """For each right-hand side."""

    thetas: Floats  # words, then a spare row
    bounds: Floats  # on ‖Re‖. It misses the goal if even the most words cannot reach that, and is inf if steps stalled
    least: Floats  # ‖r‖ at the solution; zero if it cannot be told from zero


def refine(steering: Steering, thetas: Floats, sweep: Sweep, goal: Goal, chosen: Flags | None = None) -> Refined:
    """Improve each θ, or each `chosen` one, in place until it needs more words."""
    progress, inverse_norm, shrinkage = np.zeros(len(thetas), PROGRESS), steering.inverse_norm, steering.shrinkage
    verdicts = progress["verdict"]
    if chosen is not None:
        verdicts[~chosen] = DONE
    while True:
        count, going = thetas.shape[1] - 1, True
        while going:
            found = sweep(thetas[:, :count], verdicts == GO_ON)
            steering.correct(found.gradients, thetas, progress)
            going = bool(
                assess(thetas, found.squares, goal(thetas, found, progress), inverse_norm, shrinkage, progress)
            )
        if WIDEN not in verdicts:
            return Refined(thetas, np.where(verdicts == DONE, progress["bound"], np.inf), progress["least"])
        wider = np.empty((len(thetas), WORD_COUNTS[WORD_COUNTS.index(count) + 1] + 1, thetas.shape[2]))
        widen(thetas, wider, inverse_norm, progress)
        thetas = wider


def towards(matrix: Matrix, targets: Exponents) -> Sweep:
    """For least squares, with targets as `Matrix.sweep` takes them."""
    return lambda thetas, going: matrix.sweep(thetas, np.where(going, targets, SKIP))


def regress(
    matrix: Matrix,
    steering: Steering,
    targets: Exponents,
    projected: Floats,
    bits: Exponents | int,
    rough: bool = False,
) -> Refined:
    """Least squares, right to `bits` more bits than float64 gives the largest coefficient.

    If `rough`, a target that turns out to have a residual needs an error only far below that.
    """
    inverse_norm, share = steering.inverse_norm, np.ldexp(AIM, -np.asarray(bits, np.int32))

    def goal(thetas: Floats, _: Pass, progress: Progress) -> Floats:
        wanted = share * np.abs(thetas[:, 0]).max(axis=1) / inverse_norm
        return np.maximum(wanted, progress["least"] / inverse_norm * 2.0**-10) if rough else wanted

    thetas, bounds, least = refine(steering, steering.first_guesses(projected), towards(matrix, targets), goal)
    # An exact zero must be one here: in other units, noise in its place could outweigh all else.
    return Refined(without_noise(thetas, bounds * inverse_norm), bounds, least)


def without_noise(words: Floats, bounds: Floats) -> Floats:
    """With zeros for the entries that lie within each side's error bound."""
    return np.where(np.abs(words[:, :1]) > bounds[:, None, None], words, 0.0)
