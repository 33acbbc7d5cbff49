"""One least-squares problem in exact arithmetic, where the normal equations lose nothing."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz_mat

from lsqbench.exact.integers import as_integers, exact_gram
from lsqbench.exact.spectrum import gram_condition, spectral_norm
from lsqbench.inputs import Floats

# The exact solve grows faster than the cube of the smaller side.
MAX_SMALLER_SIDE = 1000
MAX_ENTRIES = {"tall": 200_000_000, "wide": 5_000_000}


def require_within_reach(rows: int, cols: int, way_on: str = "Use lsqbench.fit, which estimates its own error") -> None:
    limit = MAX_ENTRIES["tall" if rows >= cols else "wide"]
    if min(rows, cols) > MAX_SMALLER_SIDE or rows * cols > limit:
        raise ValueError(
            f"X is {rows} × {cols}, too large for the exact reference (at most {MAX_SMALLER_SIDE} on the "
            f"smaller side and {limit:,} entries). {way_on}."
        )


class Misfit(NamedTuple):
    """How an answer θ misses, scaled by D = √(‖X‖²‖θ‖² + ‖r‖²) so that nothing overflows."""

    size: float  # ‖X‖‖θ‖/D
    residual: float  # ‖r‖/D
    gradient: Floats  # Xᵀr/(‖X‖D)
    fitted_error: float  # ‖Xθ − Xθ*‖/‖Xθ*‖


class Reference:
    """The truth about a finite X and a one-dimensional y. Each fact is computed when first asked for."""

    def __init__(self, X: Floats, y: Floats) -> None:
        rows, cols = X.shape
        require_within_reach(rows, cols)
        self.X, self._wide = X, rows < cols
        # Scaling X and y alike changes none of the answers, so the power of two is dropped.
        if self._wide:
            self._X, self._y = _split(as_integers(np.column_stack([X, y]))[0], rows)
            self._gram = self._X * self._X.transpose()
            self._y_squared = _dot(self._y, self._y)
        else:
            both = exact_gram(X, y[:, None])[0]
            self._gram, self._moments = _split(both, cols)
            self._y_squared = both[cols, cols]

    @cached_property
    def rank(self) -> int:
        return int(self._gram.rank())

    @cached_property
    def _theta(self) -> fmpq_mat:
        gram, right = self._gram, self._y if self._wide else self._moments
        if self.rank == 0:
            return fmpq_mat(self.X.shape[1], 1)
        if self.rank == gram.nrows():
            solution = gram.solve(right)
        else:
            # `span` has independent rows that span the Gram matrix's range.
            echelon = gram.rref()[0].tolist()[: self.rank]
            pivots = [next(j for j, entry in enumerate(row) if entry) for row in echelon]
            table = gram.tolist()
            span = fmpz_mat([table[j] for j in pivots])
            pick = fmpz_mat([[int(i == j) for j in pivots] for i in range(len(table))])
            inner = span * span.transpose()
            if self._wide:  # θ = Xᵀw has the least norm for any w that minimises ‖y − XXᵀw‖
                solution = _times(pick, inner.solve(span * right))
            else:  # the solution of the normal equations that lies in their range
                solution = _times(span.transpose(), inner.solve(pick.transpose() * right))
        return _times(self._X.transpose(), solution) if self._wide else solution

    @cached_property
    def coef(self) -> Floats:
        return _rounded(self._theta.entries())

    @cached_property
    def gram_kappa(self) -> float:
        """κ₂(XᵀX), or κ₂(XXᵀ) if X is wide."""
        return float(self._gram_kappa)

    @cached_property
    def _gram_kappa(self) -> arb:
        return gram_condition(self._gram) if self.rank == self._gram.nrows() else arb("inf")

    @cached_property
    def kappa(self) -> float:
        return float(self._gram_kappa.sqrt()) if self._gram_kappa.is_finite() else math.inf

    @cached_property
    def kappa_unit(self) -> float:
        """κ₂ with every column scaled to length one."""
        if self.rank < self._gram.nrows():
            return math.inf
        # Integer weights within 2^-64 of a constant over each column's length.
        if self._wide:
            table = self._X.transpose().tolist()
            squares = [sum(x * x for x in column) for column in table]
        else:
            table = self._gram.tolist()
            squares = [row[j] for j, row in enumerate(table)]
        top = max(squares) << 128
        weights = [(top // square).isqrt() if square else 0 for square in squares]
        scaled = fmpz_mat([[w * x for x in row] for w, row in zip(weights, table, strict=True)])
        if self._wide:
            gram = scaled.transpose() * scaled
        else:
            gram = fmpz_mat([[w * x for w, x in zip(weights, row, strict=True)] for row in scaled.tolist()])
        return float(gram_condition(gram).sqrt())

    @cached_property
    def rho(self) -> float:
        """ρ = ‖r‖/(‖X‖‖θ‖) at the solution."""
        size = self._norm * sum((arb(x) * arb(x) for x in self._theta.entries()), arb(0)).sqrt()
        return float(arb(self._least_squares).sqrt() / size) if size != 0 else math.inf

    def misfit(self, coef: Floats) -> Misfit:
        """The residual and gradient of a finite answer. They cancel, so they are formed exactly."""
        integers, exponent = as_integers(coef[:, None])
        theta = fmpq_mat(integers) * fmpq(2) ** exponent
        squares, gradient = self._residual(theta)
        size, residual = self._norm * arb(_dot(theta, theta)).sqrt(), arb(squares).sqrt()
        scale = (size * size + arb(squares)).sqrt()
        if scale == 0 or self.rank == 0:
            return Misfit(0.0, 1.0, np.zeros(len(coef)), 0.0)
        excess, fit = squares - self._least_squares, self._y_squared - self._least_squares  # Pythagoras
        return Misfit(
            float(size / scale),
            float(residual / scale),
            np.array([float(arb(x) / (self._norm * scale)) for x in gradient.entries()]),
            float((arb(excess) / arb(fit)).sqrt()) if fit else math.inf if excess else 0.0,
        )

    @cached_property
    def _norm(self) -> arb:
        return spectral_norm(self._gram).sqrt()

    @cached_property
    def _least_squares(self) -> fmpq:
        """‖r‖² at the solution: yᵀy − θᵀXᵀy."""
        if self.rank == len(self.X):
            return fmpq(0)
        moments = self._X.transpose() * self._y if self._wide else self._moments
        return self._y_squared - _times(moments.transpose(), self._theta)[0, 0]

    def _residual(self, theta: fmpq_mat) -> tuple[fmpq, fmpq_mat]:
        """‖r‖² and Xᵀr."""
        if self._wide:
            r = fmpq_mat(self._y) - _times(self._X, theta)
            return _dot(r, r), _times(self._X.transpose(), r)
        moments = fmpq_mat(self._moments)
        gradient = moments - _times(self._gram, theta)
        return self._y_squared - _dot(theta, moments + gradient), gradient


def _split(matrix: fmpz_mat, rows: int) -> tuple[fmpz_mat, fmpz_mat]:
    """The first rows of a matrix, as all but the last column and the last."""
    table = matrix.tolist()[:rows]
    return fmpz_mat([row[:-1] for row in table]), fmpz_mat([row[-1:] for row in table])


def _dot(a: fmpq_mat, b: fmpq_mat) -> fmpq:
    return (a.transpose() * b)[0, 0]


def _times(matrix: fmpz_mat, vector: fmpq_mat) -> fmpq_mat:
    numerators, denominator = vector.numer_denom()
    return fmpq_mat(matrix * numerators) / denominator


def _rounded(values: Iterable[fmpq]) -> Floats:
    """Python rounds the quotient of two integers correctly."""
    try:
        return np.array([int(value.p) / int(value.q) for value in values])
    except OverflowError:
        raise ValueError("the solution is too large for float64; rescale the columns of X, or y") from None
