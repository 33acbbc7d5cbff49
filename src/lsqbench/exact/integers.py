"""Floating-point matrices, and their Gram matrices, as exact integers times a power of two."""

from collections import defaultdict
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from lsqbench.inputs import Floats, largest_magnitudes

# A sum of 2^17 products of 18-bit integers stays within 2^53, so BLAS forms it without rounding.
_SLICE_BITS, _BLOCK_ROWS = 18, 2**17


def as_integers(A: Floats) -> tuple[fmpz_mat, int]:
    """Z and e with A = Z·2^e."""
    fractions, exponents = np.frexp(A.astype(np.float64))
    nonzero = fractions != 0
    lowest = int(exponents[nonzero].min()) if nonzero.any() else 0
    shifts = np.where(nonzero, exponents - lowest, 0).astype(object)
    return fmpz_mat((np.ldexp(fractions, 53).astype(np.int64).astype(object) << shifts).tolist()), lowest - 53


def exact_gram(*blocks: Floats) -> tuple[fmpz_mat, int]:
    """Z and e with AᵀA = Z·4^e, for A = the blocks side by side.

    Turning every entry into a big integer would take minutes at a million rows. Instead each column
    is cut into slices of a few bits, whose products BLAS sums exactly.
    """
    largest = np.concatenate([largest_magnitudes(block) for block in blocks])
    tops = np.frexp(largest.astype(np.float64))[1]
    by_depth: dict[int, Any] = defaultdict(int)
    height = min(_BLOCK_ROWS, max(4096, 2**20 // len(tops)))
    for start in range(0, len(blocks[0]), height):
        slices = _slices(np.hstack([block[start : start + height] for block in blocks], dtype=np.float64), tops)
        sums: dict[int, Any] = defaultdict(int)
        for i, (depth, left) in enumerate(slices):
            for other, right in slices[i:]:
                product = (left.T @ right).astype(np.int64)
                sums[depth + other] += product if other == depth else product + product.T
        for depth, total in sums.items():
            by_depth[depth] += total.astype(object)
    deepest = max(by_depth, default=0)
    gram = np.zeros((len(tops), len(tops)), object)
    for depth, total in by_depth.items():
        gram += total << (_SLICE_BITS * (deepest - depth))
    shifts = (tops - tops.min()).astype(object)
    return fmpz_mat((gram << np.add.outer(shifts, shifts)).tolist()), int(tops.min()) - _SLICE_BITS * deepest // 2


def _slices(A: Floats, tops: NDArray[np.int32]) -> list[tuple[int, Floats]]:
    """Small integer matrices S with A = Σ S·2^(tops − 18·depth). Overwrites A."""
    slices, depth = [], 0
    while A.any():
        depth += 1
        digits = np.trunc(np.ldexp(A, _SLICE_BITS * depth - tops))
        if digits.any():
            A -= np.ldexp(digits, tops - _SLICE_BITS * depth)
            slices.append((depth, digits))
    return slices
