"""Residuals in more than double precision, from error-free sums and products.

A number is held as several *words*: doubles, each about 2^-53 of the one before, whose sum it is.
The count of words is a compile-time constant, passed as the length of a tuple. Nothing here may be
compiled with fast-math, which would simplify the rounding errors away.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

from lsqbench.inputs import FLOAT64, Floats
from lsqbench.kernels.jit import for_any_layout, helper, kernel, packed, reduction, strided
from lsqbench.kernels.tiles import load_problem, new_tile, next_ahead, plan_ahead
from lsqbench.kernels.vectors import VECTOR_BYTES, Array, Code, Value, Variable, emitted

Number = TypeVar("Number", float, Value)
LANES = VECTOR_BYTES // 8


@helper
def _two_sum(a: Number, b: Number) -> tuple[Number, Number]:
    """a + b rounded, and exactly what the rounding lost (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _plus_product(words: list[Value], x: Value, factor: list[Value]) -> list[Value]:
    """words + x·factor. Each word hands its rounding errors down to the next; only the last rounds."""
    result: list[Value] = []
    handed_down: list[Value] = []
    for word, part in zip(words[:-1], factor, strict=False):
        product = x * part
        terms, handed_down = [*handed_down, product], [(-product).plus_product(x, part, fused=True)]
        for term in terms:
            word, lost = _two_sum(word, term)
            handed_down.append(lost)
        result.append(word)
    last = functools.reduce(Value.__add__, handed_down).plus_product(x, factor[-1])
    return [*result, words[-1] + last]


def _tidied(words: list[Value]) -> list[Value]:
    """The same sum, with the words in order of size again after cancellation."""
    words = list(words)
    for _ in words[1:]:
        for i in reversed(range(len(words) - 1)):
            words[i], words[i + 1] = _two_sum(words[i], words[i + 1])
    return words


@emitted
def _subtract_column(
    code: Code, tile: Array, col: Value, stop: Value, theta: Array, r: Array, ahead: Value, count: int
) -> None:
    """r ← r − θⱼxⱼ."""
    factor = [-theta.broadcast(word, col) for word in range(count)]
    for row in code.loop(stop * 0, stop, LANES):
        code.prefetch(ahead + row * 8)
        words = _plus_product([r.load(word, row) for word in range(count)], tile.load(col, row), factor)
        for word, value in enumerate(words):
            r.store(value, word, row)


@emitted
def _tidy_residual(code: Code, r: Array, stop: Value, count: int) -> None:
    for row in code.loop(stop * 0, stop, LANES):
        for word, value in enumerate(_tidied([r.load(word, row) for word in range(count)])):
            r.store(value, word, row)


@emitted
def _dot_column(
    code: Code, tile: Array, col: Value, stop: Value, r: Array, sums: Array, ahead: Value, count: int
) -> None:
    """sums[j] ← sums[j] + xⱼᵀr, lane by lane."""
    total = [Variable(sums.load(col, word * LANES)) for word in range(count)]
    for row in code.loop(stop * 0, stop, LANES):
        code.prefetch(ahead + row * 8)
        residual = [r.load(word, row) for word in range(count)]
        words = _plus_product([part.value for part in total], tile.load(col, row), residual)
        for part, value in zip(total, words, strict=True):
            part.value = value
    for word, value in enumerate(_tidied([part.value for part in total])):
        sums.store(value, col, word * LANES)


@reduction
def _sum_of_squares(r: Floats, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += r[0, i] * r[0, i]
    return total


def _residual_pass(X: Floats, y: Floats, scales: Floats, theta: Floats, sums: Floats, out: Floats, words: Any) -> float:
    """One pass over [X y]·diag(scales) that forms r = y − Xθ and returns ‖r‖².

    If `out` has room, r's words go there. Otherwise terms that add up to (Xᵀr)ⱼ are added to sums[j].
    """
    rows, cols = X.shape
    height = min(max(2**15 // cols, LANES), 256, rows + LANES - 1) & -LANES
    tile, r = new_tile(cols + 1, height, scales), new_tile(len(words), height, scales)
    queue, squares = np.empty(cols + 3, np.intp), 0.0
    for top in range(0, rows, height):
        count = min(height, rows - top)
        stop = (count + LANES - 1) & -LANES
        load_problem(X, y, top, count, 0, scales, tile)
        plan_ahead(X, y, top + height, height, queue)
        for i in range(count, stop):
            for j in range(cols + 1):
                tile[j, i] = 0
        for word in range(len(words)):
            for i in range(stop):
                r[word, i] = 0 if word else tile[cols, i]
        for j in range(cols):
            _subtract_column(tile, j, stop, theta, r, next_ahead(queue), words)
        _tidy_residual(r, stop, words)
        squares += _sum_of_squares(r, stop)
        for word in range(len(out)):
            for i in range(count):
                out[word, top + i] = r[word, i]
        if not len(out):
            for j in range(cols):
                _dot_column(tile, j, stop, r, sums, next_ahead(queue), words)
    return squares


@functools.cache
def residual_pass(x_type: np.dtype[Any], y_type: np.dtype[Any], count: int) -> Callable[..., float]:
    """`_residual_pass`, compiled for these precisions and this many words."""
    matrix, words = packed(FLOAT64, 2), numba.types.UniTuple(numba.intp, count)
    return for_any_layout(
        _residual_pass, strided(x_type), strided(y_type), packed(FLOAT64, 1), matrix, matrix, matrix, words
    )


@kernel
def distil(terms: Floats, count: int) -> None:
    """Rearrange the rows of `terms`, keeping each column's sum, so that the first `count` are its words."""
    for _ in range(count):
        for i in range(len(terms) - 1, 0, -1):
            for j in range(terms.shape[1]):
                terms[i - 1, j], terms[i, j] = _two_sum(terms[i - 1, j], terms[i, j])
