"""The result of `fit`."""

import math
from functools import cached_property

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from lsqbench.inputs import Floats, as_design, column_names, require_finite
from lsqbench.metrics import unit_roundoff
from lsqbench.regression.geometry import Frame, condition, lengths, orthonormal_frame, with_unit_columns
from lsqbench.solvers.refined import CUTOFF, analyse, rounded
from lsqbench.solvers.refined.passes import residual
from lsqbench.solvers.refined.solution import Solution
from lsqbench.text import printable


class Fit:
    """A fitted linear model. Statistics are computed when first read, in float64; docs/api.md lists them."""

    def __init__(self, X: Floats, y: Floats, damping: float, names: tuple[str, ...] | None) -> None:
        """`damping` is √λ. Use `lsqbench.fit`, which checks the arguments."""
        self._X, self._y, self._damping, self.names = X, y, damping, names
        rows, cols = X.shape
        self._system, side = X, y
        if damping and rows >= cols:
            self._system, side = np.vstack([X, damping * np.eye(cols)]), np.concatenate([y, np.zeros(cols)])
        elif damping:  # the shortest [θ; r/√λ] with Xθ + r = y: no cols × cols matrix
            self._system, side = np.hstack([X, damping * np.eye(rows)]), y.astype(np.float64)
        self._solution = analyse(self._system, side[:, None])
        words, error = self._solution.sides[0]
        self._words = words[:, :cols]
        self.coef: Floats = rounded(self._words[0].copy(), y)

        largest = float(np.abs(self._words[0]).max())
        if largest:
            error *= float(np.abs(words[0]).max()) / largest
            error += math.sqrt(cols) * float(np.finfo(y.dtype).smallest_subnormal) / largest
        # Its own rounding, that of the answer it is held against, and with ridge that of √λ.
        self.error_estimate: float = error + unit_roundoff(y.dtype) + (5 if damping else 1) * 2.0**-53

    @cached_property
    def _plain(self) -> Solution:
        """Rank and dependencies describe X itself, with or without ridge."""
        return analyse(self._X, self._y[:, None]) if self._damping else self._solution

    @property
    def rank(self) -> int:
        return self._plain.rank

    @property
    def rank_lowered(self) -> bool:
        """Whether refinement failed at the rank that R showed, so that a lower one was taken."""
        return self._plain.lowered or self._solution.lowered

    @cached_property
    def dependent_columns(self) -> tuple[int | str, ...]:
        """The columns that take part in a dependency: by name for a data frame, else by position."""
        found = self._plain.dependent
        if not found and self.rank < self._X.shape[1]:  # wide: all but the columns that no others can replace
            Q = np.linalg.qr(with_unit_columns(self._X).T)[0]
            found = tuple(np.flatnonzero((Q * Q).sum(axis=1) < 1 - 1e-12).tolist())
        return tuple(self.names[j] for j in found) if self.names else found

    @cached_property
    def kappa(self) -> float:
        """κ₂ of X, or with ridge of the augmented matrix. inf if that is rank-deficient."""
        return self._condition(unit_columns=False)

    @cached_property
    def kappa_unit(self) -> float:
        """The same with every column scaled to length one: the part of κ that no change of units cures."""
        return self._condition(unit_columns=True)

    def _condition(self, unit_columns: bool) -> float:
        full_rank = self._solution.rank == min(self._system.shape)
        return condition(self._system, unit_columns) if full_rank else math.inf

    @cached_property
    def residuals(self) -> Floats:
        return residual(self._X, self._y, self._words)[0]

    @cached_property
    def fitted(self) -> Floats:
        return residual(self._X, None, -self._words)[0]

    def predict(self, X: ArrayLike) -> Floats:
        """Xθ for new rows. A data frame's columns are matched by name."""
        design, names = as_design(X), column_names(X)
        require_finite("X", design)
        if design.shape[1] != len(self.coef):
            raise ValueError(f"X has {design.shape[1]} columns, but the fit has {len(self.coef)}")
        if names and self.names and names != self.names:
            if sorted(names) != sorted(self.names) or len(set(names)) < len(names):
                raise ValueError(f"X has the columns {names}, but the fit has {self.names}")
            design = design[:, [names.index(name) for name in self.names]]
        return residual(design, None, -self._words)[0]

    @cached_property
    def _residual_norm(self) -> float:
        return _norm(self.residuals)

    @property
    def mse(self) -> float:
        return self._residual_norm * (self._residual_norm / len(self._y))

    @property
    def _freedom(self) -> float:
        return len(self._y) - self.rank or math.nan

    @property
    def sigma2(self) -> float:
        """RSS/(rows − rank); NaN if no degree of freedom is left."""
        return self._residual_norm * (self._residual_norm / self._freedom)

    @cached_property
    def r2(self) -> float:
        """Centred if the columns span a constant, else about zero. NaN if there is nothing to explain."""
        y = self._y.astype(np.float64)
        if self._spans_constant():
            y = y - y[0]  # exact under a large offset, so that the mean's rounding does not count
            y -= y.mean()
        total = _norm(y)
        return 1 - (self._residual_norm / total) ** 2 if total else math.nan

    def _spans_constant(self) -> bool:
        X, ones = self._X, np.ones(len(self._y))
        if any((X[:, j] == X[0, j]).all() for j in np.flatnonzero((X[0] == X[-1]) & (X[0] != 0))):
            return True
        miss = residual(X, ones, analyse(X, ones[:, None]).sides[0].words)[0]
        return bool(np.abs(miss).max() <= CUTOFF[X.itemsize])

    @cached_property
    def _frame(self) -> Frame:
        """θ̂ = PQᵀy, and the hat matrix is QQᵀ. With ridge, Q is no longer orthonormal."""
        rows, cols = self._X.shape
        if rows < cols and self._damping:  # X = RᵀVᵀ turns it into a square problem
            V, R = np.linalg.qr(self._X.T.astype(np.float64))
            Q, P = Fit(R.T, self._y.astype(np.float64), self._damping, None)._frame
            return Frame(Q, V @ P)
        Q, P = orthonormal_frame(self._system, self._solution)
        return Frame(Q[:rows], P)

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal. It sums to the rank, or with ridge to the effective degrees of freedom."""
        if not self._damping and self.rank == len(self._y):
            return np.ones(self.rank)
        return np.einsum("ij,ij->i", self._frame.Q, self._frame.Q)

    @cached_property
    def _covariance_root(self) -> Floats:
        if math.isnan(self._freedom):
            return np.full((len(self.coef), 1), np.nan)
        Q, P = self._frame
        sigma = self._residual_norm / math.sqrt(self._freedom)
        return sigma * (P @ np.transpose(np.linalg.qr(Q, mode="r")) if self._damping else P)

    @cached_property
    def covariance(self) -> Floats:
        """Of θ̂: σ²(XᵀX)⁻¹, with the pseudoinverse if rank-deficient, and σ²A⁻¹XᵀXA⁻¹ for A = XᵀX + λI."""
        return self._covariance_root @ self._covariance_root.T

    @cached_property
    def stderr(self) -> Floats:
        return lengths(self._covariance_root, 1)

    def __repr__(self) -> str:
        rows, cols = self._X.shape
        labels = [printable(name) for name in self.names or (f"x{j}" for j in range(cols))]
        width = max(map(len, [*labels, "column"]))
        ridge = f", ridge {self._damping**2:.6g}" if self._damping else ""
        lines = [
            f"Least-squares fit: {rows} rows, {cols} columns, rank {self.rank}{ridge}",
            f"{'column':<{width}} {'coef':>24} {'stderr':>12}",
            *(
                f"{label:<{width}} {value!s:>24} {error:>12.4g}"
                for label, value, error in zip(labels, self.coef, self.stderr, strict=True)
            ),
            f"R² {self.r2:.6g}, MSE {self.mse:.6g}, σ² {self.sigma2:.6g}",
            f"κ {self.kappa:.3g} ({self.kappa_unit:.3g} with unit columns), "
            f"relative error of coef at most {self.error_estimate:.1e}",
        ]
        if self.dependent_columns:
            names = (labels[j] if isinstance(j, int) else printable(j) for j in self.dependent_columns)
            chosen = "" if self._damping else " This is the minimum-norm solution at that rank."
            lines.append(f"Dependent, exactly or to rounding: {', '.join(names)}.{chosen}")
        if self.rank_lowered:
            lines.append("Refinement did not converge at a higher rank, so the rank was lowered.")
        return "\n".join(lines)


def _norm(values: Floats) -> float:
    return float(scipy.linalg.norm(values))  # BLAS's nrm2, safe at any scale
