"""Refine the solution of a problem with independent columns, to the last bit of every coefficient."""

from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.correction import goals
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

    def last_bits_and_reaches(thetas: Floats) -> Floats:
        found = np.empty((2, len(thetas)))
        goals(thetas, guesses, problem.exponents, rows, found)
        return found

    # This goal ignores the columns' units, so rescaling one by a power of two changes no other bit.
    thetas, bounds, least = refine(
        steering, guesses.copy(), sweep, lambda thetas, *_: last_bits_and_reaches(thetas)[0] / inverse_norm
    )
    bounds, reaches, slack = bounds * inverse_norm, last_bits_and_reaches(thetas)[1], 0.0
    again = (bounds > AIM * reaches) & np.isfinite(bounds)
    if again.any():  # a negligible coefficient is, in the user's units, among the largest
        first, settled = thetas[:, :2].copy(), np.abs(thetas[:, :1]) * AIM >= bounds[:, None, None]
        thetas, closer, _ = refine(
            steering, thetas, sweep, lambda thetas, *_: AIM * last_bits_and_reaches(thetas)[1] / inverse_norm, again
        )
        bounds, reaches = np.where(again, closer * inverse_norm, bounds), last_bits_and_reaches(thetas)[1]
        thetas, slack = np.where(settled, first, thetas[:, :2]), U * again
    words = without_noise(thetas[:, :2], bounds)
    errors = np.where(np.isfinite(bounds), 0.0, np.inf)
    np.divide(bounds, reaches, out=errors, where=words[:, 0].any(axis=1))
    words = times_power_of_two(words, problem.shifts[:, None])
    return Solution(words, 2 * (errors + slack), least, least, cols, Norm.USER, Independent(problem.matrix, steering))
