"""Condition numbers in ball arithmetic.

Float64 finds a matrix's largest singular value accurately, and only that. So the smallest is
taken from the inverse, formed with as many bits as it needs.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpz_mat

from lsqbench.exact.integers import as_integers
from lsqbench.inputs import Floats

_LARGE = 200  # columns from which an inverse takes seconds


def _certain(compute: Callable[[], arb_mat]) -> arb_mat:
    """`compute()` at doubling precision, until 60 bits of its largest entry are proven."""
    bits = 192
    while True:
        with ctx.workprec(bits), suppress(ZeroDivisionError):  # too few bits to tell it from singular
            matrix = compute()
            entries = matrix.entries()
            if all(x.is_finite() for x in entries):
                largest = max(abs(x.mid()) for x in entries)
                if max(x.rad() for x in entries) * 2**60 < largest:
                    return matrix
        bits *= 2


def _singular_values(matrix: Any) -> tuple[Floats, arb]:
    """Those of matrix/scale in float64, and the scale."""
    entries = [arb(x).mid() for x in matrix.entries()]
    scale = max(map(abs, entries))
    if scale == 0:
        return np.zeros(1), scale
    rounded = np.array([float(x / scale) for x in entries]).reshape(matrix.nrows(), -1)
    return np.linalg.svd(rounded, compute_uv=False), scale


def spectral_norm(matrix: fmpz_mat | arb_mat) -> arb:
    values, scale = _singular_values(matrix)
    return scale * float(values[0])


def gram_condition(gram: fmpz_mat) -> arb:
    """κ₂ of a positive definite matrix."""
    values, scale = _singular_values(gram)
    if len(values) >= _LARGE and values[-1] > 1e-7 * values[0]:  # float64 has 8 digits of it
        return arb(float(values[0] / values[-1]))
    return scale * float(values[0]) * spectral_norm(_certain(lambda: arb_mat(gram).inv()))


def condition_by_orthogonalising(X: Floats) -> float:
    """κ₂ of a full-rank tall X by Gram–Schmidt, a route that never forms XᵀX."""
    integers = as_integers(X)[0]
    rows, cols = X.shape

    def inverse_of_triangle() -> arb_mat:
        columns = [arb_mat(rows, 1, column) for column in integers.transpose().tolist()]
        R = arb_mat(cols, cols)
        for j, column in enumerate(columns):
            R[j, j] = (column.transpose() * column)[0, 0].sqrt()
            unit = column * (1 / R[j, j])
            across = unit.transpose()
            for k in range(j + 1, cols):
                R[j, k] = (across * columns[k])[0, 0]
                columns[k] = columns[k] - unit * R[j, k]
        return R.inv()

    return float(spectral_norm(integers) * spectral_norm(_certain(inverse_of_triangle)))
