"""How large each row of a matrix is, to find rows that outweigh the rest."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lsqbench.inputs import FLOAT64, Floats
from lsqbench.kernels.jit import for_any_layout, kernel, packed, part, strided
from lsqbench.kernels.tiles import load_rows, new_tile

_HEIGHT = 64


@part
def _extremes(tile: Floats, largest: Floats, smallest: Floats) -> None:
    for i in range(len(largest)):
        largest[i], smallest[i] = 0.0, math.inf
    for j in range(len(tile)):
        for i in range(len(largest)):
            size = abs(tile[j, i])
            largest[i] = size if size > largest[i] else largest[i]
            smallest[i] = size if (size > 0) & (size < smallest[i]) else smallest[i]


@kernel
def _row_extremes(X: Floats, scales: Floats) -> Floats:
    tile, found = new_tile(len(scales), _HEIGHT, scales), np.empty((2, len(X)))
    for top in range(0, len(X), _HEIGHT):
        count = min(_HEIGHT, len(X) - top)
        load_rows(X, top, count, 0, scales, tile)
        _extremes(tile, found[0, top : top + count], found[1, top : top + count])
    return found


@functools.cache
def row_extremes(x_type: np.dtype[Any]) -> Callable[[Floats, Floats], Floats]:
    """f(X, scales): the largest magnitude in each row of X·diag(scales), and the smallest that is not zero."""
    return for_any_layout(_row_extremes, strided(x_type), packed(FLOAT64, 1))
