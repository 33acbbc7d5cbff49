"""A problem in scaled units, and its QR factorisation in those units.

Column j of [X Y] is divided by 2^exponents[j], which changes no bit of it. That makes X's columns
between ½ and 1 long, and brings the largest entry of each y near 2^HEADROOM.
"""

import math
from typing import NamedTuple

import numpy as np

from lsqbench.inputs import FLOAT64, Exponents, Floats, largest_magnitudes, require_finite_problem
from lsqbench.kernels.correction import equilibrate
from lsqbench.kernels.residuals import HEADROOM
from lsqbench.kernels.triangular import row_lengths
from lsqbench.solvers.factor import factor, weighed
from lsqbench.solvers.refined.passes import Matrix


class Scaled(NamedTuple):
    matrix: Matrix
    exponents: Exponents
    R: Floats  # [R QᵀY], stored by columns. Of a wide X that was not factored, [X Y] itself
    intercept: bool = False  # the first column is spared the minimum norm
    cautious: bool = False  # keep a dependency in float32 even if that fits worse, unless by more than chance

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.X.shape

    @property
    def units(self) -> Exponents:
        return self.exponents[: self.shape[1]]

    @property
    def columns(self) -> Floats:
        return self.R[: self.shape[1]]

    @property
    def projected(self) -> Floats:
        """Qᵀy for each y."""
        return self.R[self.shape[1] :]

    @property
    def shifts(self) -> Exponents:
        """Sides × columns: the power of two that takes a coefficient to the user's units."""
        return self.exponents[self.shape[1] :, None] - self.units

    def on_basis(self, basis: Exponents) -> Matrix:
        return self.matrix._replace(basis=basis)

    def y_lengths(self) -> Floats:
        _, Y, scales, basis, _, weights = self.matrix
        return np.minimum(
            lengths(weighed(Y, weights).T) * scales[len(basis) :], math.sqrt(len(Y)) * 2.0**HEADROOM
        )  # if it overflows


def times_power_of_two(values: Floats, exponents: Exponents) -> Floats:
    """In float64. What overflows is infinite."""
    with np.errstate(over="ignore"):
        return np.ldexp(values, exponents.astype(np.int32), dtype=np.float64)


def exponents_of(values: Floats) -> Exponents:
    return np.frexp(values)[1].astype(np.int64)


def lengths(A: Floats) -> Floats:
    """Of each row, in float64, free of overflow and underflow."""
    if A.flags.carray and A.dtype is FLOAT64:
        row_lengths(A, found := np.empty(len(A)))
        return found
    squares = np.einsum("ij,ij->i", A, A, dtype=np.float64)
    found, unsafe = np.sqrt(squares), ~((squares > 1e-280) & (squares < 1e280))
    if unsafe.any():
        with np.errstate(over="ignore"):
            found[unsafe] = np.hypot.reduce(A[unsafe], axis=1, initial=0.0, dtype=np.float64)
    return found


def length_of(A: Floats) -> float:
    """Of all entries. `numpy.linalg.norm` would wake BLAS's threads, which then spin on the cores that ours need."""
    return float(lengths(A.reshape(1, -1))[0])


def scaled(X: Floats, Y: Floats, R: Floats, exponents: Exponents, weights: Floats | None = None) -> Scaled:
    """From [R QᵀY] with its columns divided by 2^exponents. Takes both over."""
    scales = np.empty(len(R))
    equilibrate(R, exponents_of(largest_magnitudes(Y)) - HEADROOM, exponents, scales)
    return Scaled(Matrix(X, Y, scales, np.arange(X.shape[1]), 1, weights), exponents, R)


def factored(X: Floats, Y: Floats, weights: Floats | None = None) -> Scaled:
    """Raises ValueError if a value is not finite."""
    R, exponents = factor(X, Y, FLOAT64, weights)
    return scaled(X, Y, R, np.zeros(len(R), np.int64) if exponents is None else exponents.astype(np.int64), weights)


def copied(X: Floats, Y: Floats, weights: Floats | None = None) -> Scaled:
    """For a wide X, of which R would be no smaller. Raises ValueError if a value is not finite."""
    R, exponents = np.empty((X.shape[1] + Y.shape[1], len(X))), np.zeros(X.shape[1] + Y.shape[1], np.int64)
    R[: X.shape[1]], R[X.shape[1] :] = X.T, Y.T
    if not 1e-140 < (sizes := lengths(R)).min(initial=1, where=sizes != 0) <= sizes.max() < 1e140:
        require_finite_problem(X, Y)
        exponents = exponents_of(largest_magnitudes(R.T))
        R = times_power_of_two(R, -exponents[:, None])
    if weights is not None:
        R *= np.sqrt(weights)
    return scaled(X, Y, R, exponents, weights)
