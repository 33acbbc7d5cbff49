"""A θ that fits, when singular values fade into the rounding errors and no coefficient is determined.

Rounding θ costs about u‖θ‖ of residual in scaled units. So minimise ‖y − Xθ‖² + λ²‖θ‖² there, with λ a
few times u. That is the shortest θ among those that fit as well, and it needs no decision on the rank.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.correction import PROGRESS, add_steps, first_guesses, solve_steps
from lsqbench.kernels.residuals import OWN, SKIP
from lsqbench.kernels.stopping import DONE, GO_ON, U
from lsqbench.solvers.factor import damped, triangle_of
from lsqbench.solvers.refined.rank import CUTOFF, Pivots, pivot
from lsqbench.solvers.refined.scaled import Scaled, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import Norm, Solution

_MOST_STEPS = 6
_WORTH_A_STEP = 0.3  # of the residual: leaving that much unfitted makes it 5% longer


class Damped(NamedTuple):
    problem: Scaled
    basis: Exponents  # as many columns as are numerically independent
    R: Floats  # of XV stacked on diag(λ)
    penalties: Floats  # λ
    V: Floats | None  # for a wide X, orthonormal columns that span its rows


def _each_times(vectors: Floats, A: Floats | None) -> Floats:
    """One at a time: in a matrix product, the bits of one would depend on the others."""
    return vectors if A is None else np.array([vector @ A for vector in vectors])


def solve_damped(problem: Scaled, pivots: Pivots, roundoffs: Floats) -> Solution:
    (rows, cols), R, V = problem.shape, problem.R, None
    # Well under the usual cutoff, eps·max(rows, cols), and well over the rounding errors of QR.
    relative = min(max(6, max(rows, cols) / 4) * U, CUTOFF)
    penalties = np.maximum(roundoffs, relative * pivots.largest)
    if rows < cols:  # no cols × cols matrix
        spanning = pivot(problem.columns, np.full(cols, U), cutoff=max(relative / math.sqrt(cols), 2 * U))
        V = np.linalg.qr(spanning.rotated)[0]
        R, penalties = triangle_of(problem.columns.T @ V, problem.projected.T), np.full(V.shape[1], penalties.max())
    R = damped(R, penalties)
    thetas = first_guesses(R, R[len(penalties) :])
    if V is not None:
        thetas = np.pad(_each_times(thetas[:, 0], V.T)[:, None], ((0, 0), (0, 2), (0, 0)))

    # A step of refinement removes the rounding errors of QR, and most of what λ has left unfitted.
    progress, residuals = np.zeros(len(thetas), PROGRESS), np.zeros(len(thetas))
    enough = 0.1 * math.sqrt(U) * lengths(problem.projected)
    for _ in range(_MOST_STEPS):
        going = progress["verdict"] == GO_ON
        found = problem.matrix.sweep(thetas[:, :2], np.where(going, OWN, SKIP))
        steps = np.ascontiguousarray(_each_times(found.gradients.sum(axis=1), V)[:, None])
        solve_steps(R, steps, progress)
        residuals[going] = np.sqrt(found.squares[going])
        progress["verdict"][progress["step"] <= np.maximum(_WORTH_A_STEP * residuals, enough)] = DONE
        if (progress["verdict"] == DONE).all():
            break
        add_steps(thetas, _each_times(steps[:, 0], None if V is None else V.T)[:, None].copy(), 1, progress)

    rank = pivots.rank - (pivots.rank == min(rows, cols) > 1)  # pivoting has missed a small singular value
    words, method = (
        times_power_of_two(thetas[:, :2], problem.shifts[:, None]),
        Damped(problem, pivots.basis[:rank], R, penalties, V),
    )
    return Solution(words, np.full(len(words), np.inf), residuals, residuals, rank, Norm.SCALED, method)
