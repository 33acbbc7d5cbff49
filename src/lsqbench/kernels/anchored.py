"""Sums of products in two words, at four operations a term where `compensated` would take eleven.

Start a sum s at an *anchor* σ, four times the most that its terms can add up to. Every s then lies
within a quarter of σ, so s − s′ is exact for s′ = fma(x, θ, s), and fma(x, θ, s − s′) is what the
rounding of s′ lost. The error is about u²σ a term: relative to σ, not to the terms themselves.
"""

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.compensated import LANES, two_sum
from lsqbench.kernels.jit import part
from lsqbench.kernels.tiles import LINE_BYTES, Queue
from lsqbench.kernels.vectors import Array, Code, Value, Variable, emitted, lane_totals

ABREAST = 4  # sums in flight, which hide the latency of a multiply-add
STRIDE = ABREAST * LANES  # rows that are taken at a time


class _Sum:
    def __init__(self, bound: Value, zero: Value) -> None:
        self.anchor = (bound + bound) + (bound + bound)
        self.high, self.low = Variable(self.anchor), Variable(zero)

    def add_product(self, x: Value, high: Value, low: Value | None = None) -> None:
        """Add x·(high + low)."""
        before = self.high.value
        self.high.value = before.plus_product(x, high, fused=True)
        lost = (before - self.high.value).plus_product(x, high, fused=True)
        self.low.value += lost if low is None else lost.plus_product(x, low)

    @property
    def words(self) -> tuple[Value, Value]:
        return self.high.value - self.anchor, self.low.value


def _fetch_half(code: Code, piece: Value, row: Value) -> None:
    """Each of the two loops fetches half of the next tile, at four bytes for each of its rows."""
    for offset in range(0, 4 * STRIDE, LINE_BYTES):
        code.prefetch(piece + row * 4 + offset)


@emitted
def _measure_rows(code: Code, tile: Array, basis: Array, count: Value, stop: Value, sizes: Value) -> None:
    for row in code.loop(stop * 0, stop, STRIDE):
        largest = [Variable(tile.zeros()) for _ in range(ABREAST)]
        for j in code.loop(count * 0, count):
            for k, size in enumerate(largest):
                size.value = size.value.larger(abs(tile.load(basis[j], row + k * LANES)))
        for k, size in enumerate(largest):
            tile.store(size.value, sizes, row + k * LANES)


@part
def measure_rows(tile: Floats, basis: Exponents, stop: int) -> None:
    """The tile's last column ← each row's largest magnitude. Its own anchor makes a light row as accurate as any."""
    _measure_rows(tile, basis, len(basis), stop, len(tile) - 1)


@emitted
def _subtract(
    code: Code,
    tile: Array,
    basis: Array,
    count: Value,
    stop: Value,
    theta: Array,
    has_low: Value,
    theta_size: Value,
    sizes: Value,
    r: Array,
    queue: Array,
) -> None:
    for two_words in code.cases(has_low, (0, 1)):
        for row in code.loop(stop * 0, stop, STRIDE):
            places, sums = [row + k * LANES for k in range(ABREAST)], []
            for place in places:
                y = r.load(0, place)
                sums.append(_Sum(abs(y).plus_product(tile.load(sizes, place), theta_size), r.zeros()))
                sums[-1].add_product(y, r.constant(1.0))
            for j in code.loop(count * 0, count):
                column, factor = basis[j], [-theta.broadcast(word, j) for word in range(1 + two_words)]
                _fetch_half(code, queue[column + 1], row)
                for place, total in zip(places, sums, strict=True):
                    total.add_product(tile.load(column, place), *factor)
            for place, total in zip(places, sums, strict=True):
                for word, value in enumerate(two_sum(*total.words)):
                    r.store(value, word, place)


@part
def subtract_anchored(
    tile: Floats, basis: Exponents, used: int, stop: int, theta: Floats, size: float, low: bool, r: Floats, queue: Queue
) -> None:
    """r ← r[0] − Xθ, for the first `used` of the basis. `size` is ‖θ‖₁, and `low` whether θ has a second word."""
    _subtract(tile, basis, used, stop, theta, low, size, len(tile) - 1, r, queue)


@emitted
def _dot(
    code: Code,
    tile: Array,
    basis: Array,
    first: Value,
    last: Value,
    stop: Value,
    r: Array,
    r_length: Value,
    totals: Array,
    queue: Array,
) -> None:
    columns = [basis[(first + k).smaller(last)] for k in range(ABREAST)]
    sums, pieces = [_Sum(r_length, r.zeros()) for _ in columns], [queue[column + 1] + stop * 4 for column in columns]
    for row in code.loop(stop * 0, stop, STRIDE):
        for k, piece in enumerate(pieces):
            _fetch_half(code, piece, row)
            place = row + k * LANES
            residual = r.load(0, place), r.load(1, place)
            for column, total in zip(columns, sums, strict=True):
                total.add_product(tile.load(column, place), *residual)
    # The high words are multiples of one power of two, and small beside the anchor, so lanes add exactly.
    for word, lanes in enumerate(zip(*(total.words for total in sums), strict=True)):
        totals.store(lane_totals(lanes), word, first)


@part
def dot_anchored(
    tile: Floats, basis: Exponents, stop: int, r: Floats, r_length: float, totals: Floats, sums: Floats, queue: Queue
) -> None:
    """sums ← sums + Xᵀr, for columns no longer than one. `totals` is scratch, a vector wider than `sums`."""
    for first in range(0, len(basis), ABREAST):
        _dot(tile, basis, first, len(basis) - 1, stop, r, r_length, totals, queue)
    for j in range(len(basis)):
        sums[0, j], lost = two_sum(sums[0, j], totals[0, j])
        sums[1, j] += lost + totals[1, j]
