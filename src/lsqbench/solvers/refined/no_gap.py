"""A θ that fits, when singular values fade into the rounding errors and no coefficient is determined.

Rounding θ costs about u‖θ‖ of residual in scaled units. So minimise ‖y − Xθ‖² + λ²‖θ‖² there, with λ a
few times u. That is the shortest θ among those that fit as well, and it needs no decision on the rank.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Flags, Floats
from lsqbench.kernels.correction import PROGRESS, add_steps, first_guesses, solve_steps
from lsqbench.kernels.residuals import OWN, SKIP
from lsqbench.kernels.stopping import DONE, U
from lsqbench.solvers.factor import damped, triangle_of
from lsqbench.solvers.refined.passes import in_words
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

    def beyond_rank(self, side: int) -> float:
        """The length of the part of Qᵀy that the basis cannot fit."""
        columns = np.vstack([self.problem.R[self.basis], self.problem.projected[side]])
        return abs(triangle_of(columns.T)[-1, -1])


def _each_times(vectors: Floats, A: Floats | None) -> Floats:
    """One at a time: in a matrix product, the bits of one would depend on the others."""
    return vectors if A is None else np.array([vector @ A for vector in vectors])


def _polish(method: Damped, thetas: Floats, going: Flags, enough: Floats, residuals: Floats) -> None:
    """Steps of refinement remove the rounding errors of QR, and most of what λ has left unfitted."""
    progress, V = np.zeros(len(thetas), PROGRESS), method.V
    for _ in range(_MOST_STEPS):
        found = method.problem.matrix.sweep(thetas[:, :2], np.where(going, OWN, SKIP))
        steps = np.ascontiguousarray(_each_times(found.gradients.sum(axis=1), V)[:, None])
        solve_steps(method.R, steps, progress)
        residuals[going] = np.sqrt(found.squares[going])
        going = going & (progress["step"] > np.maximum(_WORTH_A_STEP * residuals, enough))
        if not going.any():
            return
        progress["verdict"][~going] = DONE
        add_steps(thetas, _each_times(steps[:, 0], None if V is None else V.T)[:, None].copy(), 1, progress)


def solve_damped(problem: Scaled, pivots: Pivots, roundoffs: Floats) -> Solution:
    (rows, cols), R, V = problem.shape, problem.R, None
    # Well under the usual cutoff, eps·max(rows, cols), and well over the rounding errors of QR.
    relative = min(max(6, max(rows, cols) / 4) * U, CUTOFF)
    penalties = np.maximum(roundoffs, relative * pivots.largest)
    if rows < cols:  # no cols × cols matrix
        spanning = pivot(problem.columns, np.full(cols, U), cutoff=max(relative / math.sqrt(cols), 2 * U))
        V = np.linalg.qr(spanning.rotated)[0]
        R, penalties = triangle_of(problem.columns.T @ V, problem.projected.T), np.full(V.shape[1], penalties.max())
    rank = pivots.rank - (pivots.rank == min(rows, cols) > 1)  # pivoting has missed a small singular value
    method = Damped(problem, pivots.basis[:rank], damped(R, penalties), penalties, V)
    projected = method.R[len(penalties) :]
    first_guesses(method.R, projected, thetas := np.empty((len(projected), 3, len(penalties))))
    held_back = lengths(thetas[:, 0] * penalties)  # the most that a step could gain
    if V is not None:
        thetas = in_words(_each_times(thetas[:, 0], V.T), 3)

    y_lengths = problem.y_lengths()
    squares = y_lengths**2 - lengths(projected) ** 2 - held_back**2  # of the residuals, but for rounding
    residuals, enough = np.sqrt(np.maximum(squares - 1e3 * U * y_lengths**2, 0)), 0.1 * math.sqrt(U) * y_lengths
    if (going := held_back > np.maximum(_WORTH_A_STEP * residuals, enough)).any():
        _polish(method, thetas, going, enough, residuals)
    words = times_power_of_two(thetas[:, :2], problem.shifts[:, None])
    return Solution(words, np.full(len(words), np.inf), residuals, residuals, rank, Norm.SCALED, method, exact=False)
