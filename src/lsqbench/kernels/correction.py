"""The O(n²) steps of iterative refinement, compiled because on small problems Python would dominate.

They work in *scaled units*: column j of X is divided by 2^exponents[j], which brings its length
near one and changes no bit of it.
"""

import math

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.compensated import distil
from lsqbench.kernels.jit import kernel
from lsqbench.kernels.triangular import length, solve_transposed, solve_upper

# y is scaled to 2^HEADROOM rather than to one, so that even the last words of θ do not underflow.
HEADROOM = 300


@kernel
def equilibrate(R: Floats, exponents: Exponents, scales: Floats) -> None:
    """Bring X's columns of R to scaled units. `exponents` arrives with any scaling already done."""
    for j in range(len(scales) - 1):
        total = min(max(exponents[j] + math.frexp(length(R[j]))[1], -1022), 1060)
        factor = math.ldexp(1.0, exponents[j] - total)
        for i in range(R.shape[1]):
            R[j, i] *= factor
        exponents[j], scales[j] = total, math.ldexp(1.0, -total)


@kernel
def target_exponent(y: Floats) -> int:
    """The power of two by which to divide a column y."""
    a = b = c = d = 0.0  # four running maxima do not wait for each other
    last = len(y) - 1
    for i in range(0, len(y), 4):
        a, b = max(a, abs(y[i, 0])), max(b, abs(y[min(i + 1, last), 0]))
        c, d = max(c, abs(y[min(i + 2, last), 0])), max(d, abs(y[min(i + 3, last), 0]))
    return max(math.frexp(max(a, b, c, d))[1] - HEADROOM, -1022)


@kernel
def first_guess(R: Floats, projected: Floats, shift: int, basis: Exponents, cols: int) -> Floats:
    """θ = R⁻¹·projected·2^shift on the basis and zero elsewhere, as two words and a spare row."""
    guess, theta = np.empty(len(basis)), np.zeros((3, cols))
    for i in range(len(basis)):
        guess[i] = math.ldexp(projected[i], shift)
    solve_upper(R, guess)
    for i in range(len(basis)):
        theta[0, basis[i]] = guess[i]
    return theta


@kernel
def correct(R: Floats, basis: Exponents, sums: Floats, theta: Floats) -> tuple[float, float]:
    """Solve RᵀRδ = g, where gⱼ is the sum of sums[j], and add δ to θ's words. Returns ‖Rδ‖₂ and ‖θ‖₁."""
    count = len(theta) - 1
    terms = np.empty((sums.shape[1], len(basis)))
    for i in range(len(basis)):
        for k in range(len(terms)):
            terms[k, i] = sums[basis[i], k]
    distil(terms, count + 1)
    delta = terms[0]
    solve_transposed(R, delta)
    step = length(delta)
    solve_upper(R, delta)
    for i in range(len(basis)):
        theta[count, basis[i]] = delta[i]
    distil(theta, count)
    size = 0.0
    for j in range(theta.shape[1]):
        size += abs(theta[0, j])
    return step, size


@kernel
def extent(theta: Floats, guess: Floats, exponents: Exponents) -> tuple[float, float, float, float]:
    """θ's smallest magnitude, its smallest that stayed near `guess`, its largest, and that in the user's units.

    The last is measured on the scale of the shortest column, where an error weighs most.
    """
    smallest, steady, largest, in_user_units, shortest = math.inf, math.inf, 0.0, 0.0, exponents[0]
    for j in range(theta.shape[1]):
        shortest = min(shortest, exponents[j])
    for j in range(theta.shape[1]):
        size = abs(theta[0, j])
        smallest, largest = min(smallest, size), max(largest, size)
        in_user_units = max(in_user_units, math.ldexp(size, shortest - exponents[j]))
        if abs(theta[0, j] - guess[j]) < size / 2:
            steady = min(steady, size)
    return smallest, steady, largest, in_user_units


@kernel
def to_user_units(theta: Floats, noise: float, exponents: Exponents, shift: int) -> tuple[Floats, bool]:
    """θ's first two words, with zeros for entries under `noise`, and whether they are finite."""
    words, finite = np.zeros((2, theta.shape[1])), True
    for j in range(theta.shape[1]):
        if abs(theta[0, j]) > noise:
            for word in range(2):
                words[word, j] = math.ldexp(theta[word, j], shift - exponents[j])
            finite &= math.isfinite(words[0, j])
    return words, finite
