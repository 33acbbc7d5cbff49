"""Refine the solution of a problem with independent columns, to the last bit of every coefficient."""

from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.correction import last_bits, reaches
from lsqbench.kernels.residuals import OWN
from lsqbench.kernels.stopping import AIM, U
from lsqbench.solvers.refined.iteration import refine, towards, without_noise
from lsqbench.solvers.refined.passes import Matrix
from lsqbench.solvers.refined.scaled import Scaled, times_power_of_two
from lsqbench.solvers.refined.solution import Norm, Solution
from lsqbench.solvers.refined.steering import Steering


class Independent(NamedTuple):
    """Independent columns of X, and how to steer by them."""

    matrix: Matrix
    steering: Steering


def solve_full_rank(problem: Scaled, steering: Steering) -> Solution:
    (rows, cols), inverse_norm = problem.shape, steering.inverse_norm
    guesses = steering.first_guesses(problem.projected)
    sweep = towards(problem.matrix, np.full(len(guesses), OWN))

    def every_last_bit(thetas: Floats, *_: object) -> Floats:
        last_bits(thetas, guesses, inverse_norm, wanted := np.empty(len(thetas)))
        return wanted

    def reach_of(thetas: Floats) -> Floats:
        reaches(thetas, problem.exponents, rows, found := np.empty(len(thetas)))
        return found

    # This goal ignores the columns' units, so rescaling one by a power of two changes no other bit.
    thetas, bounds, least = refine(steering, guesses.copy(), sweep, every_last_bit)
    bounds, reach = bounds * inverse_norm, reach_of(thetas)
    again = (bounds > AIM * reach) & np.isfinite(bounds)
    if again.any():  # a negligible coefficient is, in the user's units, among the largest
        first, settled = thetas[:, :2].copy(), np.abs(thetas[:, :1]) * AIM >= bounds[:, None, None]
        thetas, closer, _ = refine(steering, thetas, sweep, lambda now, *_: AIM * reach_of(now) / inverse_norm, again)
        bounds, reach = np.where(again, closer * inverse_norm, bounds), reach_of(thetas)
        thetas = np.where(settled, first, thetas[:, :2])
    words = without_noise(thetas[:, :2], bounds)
    errors = np.where(np.isfinite(bounds), 0.0, np.inf)
    np.divide(bounds, reach, out=errors, where=words[:, 0].any(axis=1))
    words = times_power_of_two(words, problem.shifts[:, None])
    return Solution(
        words, 2 * (errors + U * again), least, least, cols, Norm.USER, Independent(problem.matrix, steering)
    )
