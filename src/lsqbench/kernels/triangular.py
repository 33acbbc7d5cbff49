"""Solves with a triangle that is stored by columns: `R[j, i]` is row i of column j."""

import math

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.jit import kernel, reduction


@reduction
def solve_upper(R: Floats, x: Floats) -> None:
    """x ← R⁻¹x."""
    for j in range(len(x) - 1, -1, -1):
        x[j] /= R[j, j]
        known = x[j]
        for i in range(j):
            x[i] -= known * R[j, i]


@kernel
def back_substitute(R: Floats) -> bool:
    """Turn [R QᵀY] into [R R⁻¹QᵀY]. Returns whether the result is finite."""
    cols, finite = R.shape[1], True
    for k in range(cols, len(R)):
        solve_upper(R, R[k])
        for j in range(cols):
            finite &= math.isfinite(R[k, j])
    return finite
