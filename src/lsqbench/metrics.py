"""Errors, bounds and slopes. Pure functions of arrays; docs/error.md gives the reasons."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from lsqbench.inputs import Floats

MAX_DIGITS = 16.0


def unit_roundoff(dtype: DTypeLike) -> float:
    return float(np.finfo(np.dtype(dtype)).eps) / 2  # type: ignore[type-var]


def _relative(error: Floats, truth: Floats) -> float:
    """‖error‖₂/‖truth‖₂ at any scale."""
    miss, size = math.hypot(*error), math.hypot(*truth)
    return miss / size if size else math.inf if miss else 0.0


def forward_error(coef: Floats, exact: Floats) -> float:
    """‖θ̂ − θ‖₂/‖θ‖₂."""
    with np.errstate(over="ignore"):
        return _relative(coef - exact, exact)


def digits(coef: Floats, exact: Floats, column_sizes: Floats) -> float:
    """Correct digits, from 0 to 16, in the largest-entry norm: the worse of plain and weighted.

    A norm alone hides a wrong small coefficient, so the second measure weighs each coefficient by
    its column's largest magnitude, that is by what it adds to the fit.
    """
    with np.errstate(divide="ignore", over="ignore"):
        miss, size, weights = (np.log10(np.abs(v, dtype=np.float64)) for v in (coef - exact, exact, column_sizes))
    found = [(size + w).max() - (miss + w).max() for w in (0.0, weights) if (miss + w).max() > -np.inf]
    return float(np.clip(min(found, default=MAX_DIGITS), 0, MAX_DIGITS))


def certified_digits(coef: Floats, certified: Floats) -> float:
    """NIST's measure: the fewest correct digits in any coefficient, up to the 15 that are certified."""
    worst = float(np.max(np.abs(coef - certified) / np.where(certified != 0, np.abs(certified), 1)))
    return min(max(-math.log10(worst), 0.0), 15.0) if worst else 15.0


def normalised_svd(X: Floats) -> tuple[Floats, Floats]:
    """The singular values of X/‖X‖₂, and Vᵀ."""
    scaled = np.ldexp(X, -np.frexp(max(X.max(), -X.min()))[1], dtype=np.float64)
    _, values, Vt = np.linalg.svd(np.linalg.qr(scaled, mode="r"), full_matrices=False)
    return values / (values[0] or 1), Vt


def backward_error(values: Floats, Vt: Floats, size: float, residual: float, gradient: Floats) -> float:
    """The least ‖ΔX‖/‖X‖ that would make θ̂ exact, by Karlson and Waldén's estimate (within √2).

    It is ‖(‖θ̂‖²XᵀX + ‖r‖²I)^(−1/2) Xᵀr‖ for ‖X‖ = 1. `size`, `residual` and `gradient` are ‖θ̂‖, ‖r‖ and
    Xᵀr, on any common scale.
    """
    return math.hypot(*(Vt @ gradient / np.hypot(size * values, residual))) if residual else 0.0


def stable_bound(kappa: float, rho: float, u: float) -> float:
    """The forward error to expect of a backward stable method, u(κ + κ²ρ), constants left out."""
    return u * kappa * (1 + kappa * rho) if math.isfinite(kappa) else math.inf


def normal_equations_bound(kappa: float, rho: float, u: float) -> float:
    """The same for a method that rounds XᵀX: uκ²(1 + ρ)."""
    return u * kappa * kappa * (1 + rho)


class Slope(NamedTuple):
    value: float
    low: float  # the 95% interval
    high: float
    points: int

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def loglog_slope(x: Floats, y: Floats) -> Slope | None:
    """The slope of log y against log x, or None if too few points, or too close together, remain."""
    from scipy.special import stdtrit

    usable = np.isfinite(x) & np.isfinite(y) & (x > 0) & (y > 0)
    across, up = np.log10(x[usable]), np.log10(y[usable])
    if len(across) < 3 or np.ptp(across) < 0.9:
        return None
    across, up = across - across.mean(), up - up.mean()
    slope = float(across @ up / (across @ across))
    freedom = len(across) - 2
    spread = float(stdtrit(freedom, 0.975) * np.linalg.norm(up - slope * across) / np.sqrt(freedom * across @ across))
    return Slope(slope, slope - spread, slope + spread, len(across))
