"""The O(n²) steps of iterative refinement, for several right-hand sides at once.

They work in *scaled units*: column j of [X Y] is divided by 2^exponents[j], which changes no bit of it.
Each θ is an array of its words and a spare row, and has a `PROGRESS` record. Those that are no longer
going on are left alone.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsqbench.inputs import Exponents, Flags, Floats
from lsqbench.kernels import stopping
from lsqbench.kernels.compensated import distil
from lsqbench.kernels.jit import helper, kernel
from lsqbench.kernels.stopping import DONE, GO_ON
from lsqbench.kernels.tiles import clear
from lsqbench.kernels.triangular import absolute_sum, length, solve_transposed, solve_upper

Progress = NDArray[Any]
PROGRESS = np.dtype(
    [
        ("verdict", "i8"),
        ("step", "f8"),  # ‖Rδ‖
        ("previous", "f8"),  # the step before, or zero
        ("bound", "f8"),  # on ‖Re‖, for the error e
        ("least", "f8"),  # ‖r‖ at the solution
    ]
)


@helper
def exponent_of(size: float) -> int:
    """The power of two just over `size`. The margin keeps rounding from tipping a length of exactly one."""
    return math.frexp(size * 1.0001)[1]


@kernel
def equilibrate(R: Floats, y_exponents: Exponents, exponents: Exponents, scales: Floats) -> None:
    """Bring [R QᵀY] to scaled units, with X's columns between ½ and 1 long. `exponents` has any scaling so far."""
    cols = len(R) - len(y_exponents)
    for j in range(len(R)):
        exponent = exponents[j] + exponent_of(length(R[j])) if j < cols else y_exponents[j - cols]
        exponent = min(max(exponent, -1022), 1060)  # as far as a factor can reach
        scales[j] = math.ldexp(1.0, -exponent)
        factor = math.ldexp(1.0, exponents[j] - exponent) if exponents[j] else scales[j]
        for i in range(R.shape[1]):
            R[j, i] *= factor
        exponents[j] = exponent


@kernel
def first_guesses(R: Floats, projected: Floats, thetas: Floats) -> None:
    """θ ← R⁻¹·projected, for each of its rows."""
    for side in range(len(thetas)):
        clear(thetas[side], 1, 0, thetas.shape[2])
        for j in range(thetas.shape[2]):
            thetas[side, 0, j] = projected[side, j]
        solve_upper(R, thetas[side, 0])


@kernel
def solve_steps(R: Floats, terms: Floats, progress: Progress) -> None:
    """Solve RᵀRδ = g, where g is the sum of a side's terms. δ takes the place of the first."""
    for side in range(len(terms)):
        if progress[side]["verdict"] == GO_ON:
            distil(terms[side], min(terms.shape[1] - 1, stopping.WORD_COUNTS[-1]))
            delta = terms[side, 0]
            solve_transposed(R, delta)
            progress[side]["step"] = length(delta)
            solve_upper(R, delta)


@kernel
def add_steps(thetas: Floats, deltas: Floats, words: int, progress: Progress) -> None:
    """θ ← θ + the first `words` rows of δ."""
    count = thetas.shape[1] - 1
    for side in range(len(thetas)):
        for word in range(words if progress[side]["verdict"] == GO_ON else 0):
            for j in range(thetas.shape[2]):
                thetas[side, count, j] = deltas[side, word, j]
            distil(thetas[side], count)


@kernel
def assess(
    thetas: Floats, squares: Floats, wanted: Floats, inverse_norm: float, shrink: float, progress: Progress
) -> int:
    """Give each side its verdict, if ‖Re‖ is to be at most `wanted`. Returns how many go on."""
    count, going = thetas.shape[1] - 1, 0
    for side in range(len(thetas)):
        state = progress[side]
        if state["verdict"] != GO_ON:
            continue
        step, size, residual = state["step"], absolute_sum(thetas[side, 0]), math.sqrt(squares[side])
        noise = stopping.pass_noise(size, residual, inverse_norm, thetas.shape[2], count)
        state["verdict"] = stopping.verdict(
            step, state["previous"] or math.inf, shrink * step, noise, wanted[side], count
        )
        state["previous"], state["bound"] = step, shrink * step + noise
        state["least"] = stopping.least_residual(residual, step, shrink, noise)
        if size == residual == 0:
            state["verdict"], state["bound"] = DONE, 0.0
        going += state["verdict"] == GO_ON
    return going


@kernel
def last_bits(thetas: Floats, guesses: Floats, inverse_norm: float, wanted: Floats) -> None:
    """wanted ← the ‖Re‖ at which each θ has its `last_bit`."""
    for side in range(len(thetas)):
        wanted[side] = stopping.last_bit(thetas[side, 0], guesses[side, 0]) / inverse_norm


@kernel
def reaches(thetas: Floats, exponents: Exponents, rows: int, out: Floats) -> None:
    for side in range(len(thetas)):
        out[side] = stopping.reach(thetas[side, 0], exponents, rows)


@kernel
def widen(thetas: Floats, wider: Floats, inverse_norm: float, progress: Progress) -> int:
    """Copy each θ into more words, and let those go on that need them. Returns how many do."""
    going = 0
    for side in range(len(thetas)):
        state, words = progress[side], thetas.shape[1] - 1
        if state["verdict"] == stopping.WIDEN:
            state["verdict"], state["previous"], going = GO_ON, 0.0, going + 1
            if absolute_sum(thetas[side, 0]) <= state["bound"] * inverse_norm:
                words = 0  # all noise, so start again: if the answer is zero, that lands on it
        clear(wider[side], words, 0, wider.shape[2])
        for word in range(words):
            for j in range(wider.shape[2]):
                wider[side, word, j] = thetas[side, word, j]
    return going


@kernel
def rounding_doubts(
    words: Floats, shifts: Exponents, projected: Floats, least: Floats, roundoff: float, out: Flags
) -> None:
    """out ← `rounding_matters` for each θ that is finite, given in the user's units."""
    for side in range(len(words)):
        size = 0.0
        for j in range(words.shape[2]):
            size += abs(math.ldexp(words[side, 0, j], -shifts[side, j]))
        out[side] = size < 1e150 and stopping.rounding_matters(size, least[side], length(projected[side]), roundoff)
