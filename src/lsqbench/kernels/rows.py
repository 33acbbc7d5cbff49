"""How large each row of a matrix is, to find rows that outweigh the rest."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lsqbench.inputs import FLOAT64, Exponents, Floats
from lsqbench.kernels.jit import allocating, for_any_layout, packed, part, strided
from lsqbench.kernels.tiles import load_rows, new_tile

RANGE = 1100  # of exponents, to either side
_HEIGHT = 64
_SAMPLE = 15  # rows from which a column's typical size is taken


@part
def _typical_scales(X: Floats, scales: Floats, sample: Floats) -> None:
    """Divide the scales by each column's median magnitude, which a few heavy rows do not move as they do its length."""
    for j in range(len(scales)):
        count = 0
        for i in range(0, len(X), -(-len(X) // _SAMPLE)):
            size, place = abs(X[i, j]) * scales[j], count
            if size:
                while place and sample[place - 1] > size:
                    sample[place] = sample[place - 1]
                    place -= 1
                sample[place], count = size, count + 1
        if count:
            scales[j] = min(scales[j] / max(sample[(count - 1) // 2], 1e-150), 1e308)


@part
def _extremes(tile: Floats, largest: Floats, smallest: Floats) -> None:
    for i in range(len(largest)):
        largest[i], smallest[i] = 0.0, math.inf
    for j in range(len(tile)):
        for i in range(len(largest)):
            size = abs(tile[j, i])
            largest[i] = size if size > largest[i] else largest[i]
            smallest[i] = size if (size > 0) & (size < smallest[i]) else smallest[i]


@allocating
def _survey(X: Floats, scales: Floats, counts: Exponents) -> int:
    tile, extremes, solid = new_tile(len(scales), _HEIGHT, scales), np.empty((2, _HEIGHT)), 0.0
    _typical_scales(X, scales, extremes[0])
    for top in range(0, len(X), _HEIGHT):
        count = min(_HEIGHT, len(X) - top)
        load_rows(X, top, count, 0, scales, tile)
        _extremes(tile, extremes[0, :count], extremes[1, :count])
        for i in range(count):
            if extremes[0, i]:
                counts[math.frexp(extremes[0, i])[1] + RANGE] += 1
                solid = max(solid, extremes[1, i])
    return math.frexp(solid)[1] + RANGE


@functools.cache
def row_survey(x_type: np.dtype[Any]) -> Callable[[Floats, Floats, Exponents], int]:
    """f(X, scales, counts) changes the scales to those of typical entries, and counts rows by their largest entry.

    A row's place in `counts` is that entry's exponent plus `RANGE`. It returns the highest such place for
    any row's smallest entry, zeros aside.
    """
    return for_any_layout(_survey, strided(x_type), packed(FLOAT64, 1), packed(np.dtype(np.int64), 1))
