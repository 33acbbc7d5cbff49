"""One small problem, through its columns. Each function returns the rank, or −1 if it leaves a side unsolved."""

import math
from typing import Any

import numpy as np

from lsqbench.inputs import Exponents, Flags, Floats
from lsqbench.kernels import stopping
from lsqbench.kernels.compensated import two_sum
from lsqbench.kernels.jit import allocating_part, part
from lsqbench.kernels.pivoted import copy_of
from lsqbench.kernels.residuals import OWN, SKIP, new_room, residual_pass
from lsqbench.kernels.rows import RANGE, survey_rows, to_typical_scales
from lsqbench.kernels.triangular import length
from lsqbench.refined import rank as rule
from lsqbench.refined.dependencies import EVEN_UNITS
from lsqbench.refined.rounding import is_worth_mending, surely_fits
from lsqbench.refined.small.batch import (
    DETERMINED,
    FIRST_RESIDUAL,
    NEXT_TIER,
    UNSOLVED,
    Batch,
    Settings,
    column_length,
    mark,
)
from lsqbench.refined.small.null_space import (
    MOST_WORK,
    SHARES,
    TWO_WORDS,
    NullSpace,
    find_null_space,
    on_basis,
    orthogonalise,
    places,
    project_out,
)
from lsqbench.refined.truncated import STEPS, add_truncated_steps, fit_truncated, lowest_level


@part
def write_full_rank(batch: Batch, inverse_norm: float, roundoff: float, coef: Floats, residuals: Floats) -> int:
    cols = rank = len(batch.basis)
    for side in range(coef.shape[1]):
        state = batch.progress[side]
        theta = batch.thetas[side]
        unit = 1 / batch.scales[cols + side]
        residuals[side] = state["least"] * unit
        total = 0.0 if state["verdict"] == stopping.DONE else math.nan
        for j in range(cols):
            value = stopping.rounded(theta[0, j], theta[1, j], roundoff)[0]
            coef[j, side] = value * batch.scales[j] * unit if abs(value) > state["bound"] * inverse_norm else 0.0
            total += 0 * coef[j, side]  # NaN if it overflows
        if total != 0:
            rank = mark(coef[:, side : side + 1], UNSOLVED)
    return rank


@part
def _shortest(
    batch: Batch, null: NullSpace, others: Exponents, side: int, accuracy: float, spared: int, theta: Floats
) -> None:
    """theta ← the two words of the shortest θ in the user's units, and in its third row a bound on each one's error."""
    basis = batch.basis
    scales = batch.scales
    cols = theta.shape[1]
    unit = 1 / scales[cols + side]
    for j in range(cols):
        theta[0, j] = theta[1, j] = theta[2, j] = 0
    for i in range(len(basis)):
        theta[0, basis[i]] = batch.thetas[side, 0, i] * scales[basis[i]] * unit
        theta[1, basis[i]] = batch.thetas[side, 1, i] * scales[basis[i]] * unit
    basic = length(theta[0, spared:])
    project_out(null.vectors, theta, spared)

    # Errors in z and in C move each coefficient of the basis directly. Those in C also tilt the null vectors.
    direct = batch.progress[side]["bound"] * null.inverse_norm * unit
    if null.miss:  # then `dependent.py` settles for less, and the last bits of a far smaller coefficient could differ
        direct += 2.0**-80 * length(batch.thetas[side, 0]) * unit
    tilt = 0.0
    for j in others:
        direct += null.error * abs(theta[0, j]) / scales[j]
        tilt += null.error / scales[j]
    shared = accuracy * basic
    for j in basis:
        theta[2, j] = direct * scales[j] + TWO_WORDS * abs(theta[0, j])
        if j >= spared:
            shared += tilt * scales[j] * abs(theta[0, j])
            for k in range(len(others)):
                shared += theta[2, j] * (null.vectors[k, 0, j] != 0)
    for k in range(len(others)):
        for j in range(cols):
            if null.vectors[k, 0, j]:
                theta[2, j] += shared * (max(abs(null.vectors[k, 0, j]), 1.0) if j < spared else 1.0)
            if null.noise[k, j]:  # it had no say in the choice among minimisers, but it still has in being one
                theta[0, j], theta[1, j] = two_sum(theta[0, j], theta[1, j] + null.noise[k, j] * theta[0, others[k]])


@part
def write_rounded(theta: Floats, sizes: Floats, roundoff: float, coef: Floats, side: int) -> bool:
    """From two words, their errors and a spare row. Returns whether the rounding is sure."""
    is_sure = stopping.round_shortest(theta, 0.0, sizes, roundoff, theta[3])
    for j in range(len(sizes)):
        coef[j, side] = theta[3, j]
        is_sure &= math.isfinite(coef[j, side])
    return is_sure


@allocating_part
def _has_heavy_rows(X: Floats, scales: Floats) -> bool:
    typical = copy_of(scales.reshape(1, len(scales)))[0, : X.shape[1]]
    to_typical_scales(X, typical)
    counts = np.zeros(2 * RANGE, np.int64)
    return rule.ordinary_row(counts, survey_rows(X, typical, counts), X.shape[1])[1]


@allocating_part
def _solve_dependent(
    whole: Batch,
    X: Floats,
    Y: Floats,
    basis: Exponents,
    others: Exponents,
    settings: Settings,
    coef: Floats,
    residuals: Floats,
) -> tuple[int, bool]:
    """Also returns whether a dependency is inexact."""
    cols = X.shape[1]
    spared = settings.limits.spared
    batch = on_basis(whole, whole.R, basis, others)
    theta = np.empty((4, cols))
    sizes = np.zeros(cols)
    for columns in (basis, others):
        for j in columns:
            sizes[j] = 1 / whole.scales[j]
    found = -1
    miss = 0.0
    for share in SHARES:
        null = find_null_space(batch, X, Y, others, share, True)
        miss = null.miss
        if null.error == math.inf:
            return mark(coef, UNSOLVED), miss > 0
        accuracy = orthogonalise(null.vectors, spared)
        found = len(basis)
        for side in range(Y.shape[1]):
            _shortest(batch, null, others, side, accuracy, spared, theta)
            is_sure = write_rounded(theta, sizes, settings.roundoff, coef, side)
            residuals[side] = batch.progress[side]["least"] / whole.scales[cols + side]
            for j in range(cols):
                theta[0, j] /= whole.scales[j]
            y_length = length(whole.R[cols + side]) / whole.scales[cols + side]  # or more
            fits = surely_fits(length(theta[0]), cols, miss, residuals[side], y_length, settings.roundoff)
            if not (is_sure and fits and batch.progress[side]["verdict"] == stopping.DONE):
                found = mark(coef[:, side : side + 1], UNSOLVED)
        if found >= 0:
            break
    return found, miss > 0


@allocating_part
def _solve_truncated(
    R: Floats, scales: Floats, X: Floats, Y: Floats, roundoff: float, coef: Floats, residuals: Floats
) -> int:
    rows, cols = X.shape
    sides = Y.shape[1]
    thetas = np.zeros((sides, 2, cols))
    y_lengths = np.empty(sides)
    targets = np.empty(sides, np.int64)
    rough = np.empty(sides, np.bool_)
    for side in range(sides):
        y_lengths[side] = column_length(Y, side) * scales[cols + side]
    level = lowest_level(rule.faded_zero(rows, cols), roundoff)
    V, triangle = fit_truncated(R, cols, level, y_lengths, thetas, residuals, rough)
    any_rough = False
    for side in range(sides):
        targets[side] = OWN if rough[side] else SKIP
        any_rough |= rough[side]
    if any_rough:
        room = new_room(rows, cols, sides, 2, scales)
        everything = np.empty(cols, np.int64)
        for j in range(cols):
            everything[j] = j
        sums = np.empty((sides, 2, cols))
        for _ in range(STEPS):
            residual_pass(
                room, X, Y, scales, everything, targets, thetas, np.empty(sides), sums, sums[:0], None, None, (0, 0)
            )
            add_truncated_steps(V, triangle, sums, rough, thetas)
    found = len(V)
    for side in range(sides):
        total = 0.0
        for j in range(cols):
            value = stopping.rounded(thetas[side, 0, j], thetas[side, 1, j], roundoff)[0]
            coef[j, side] = value * scales[j] / scales[cols + side]
            total += 0 * coef[j, side]  # NaN if it overflows
        if (
            total != 0
            or len(V) == cols
            or is_worth_mending(length(thetas[side, 0]), residuals[side], y_lengths[side], roundoff)
        ):
            found = mark(coef[:, side : side + 1], UNSOLVED)
    return found


@allocating_part
def judge(R: Floats, exponents: Exponents, rows: int, single: Flags, limits: rule.Tolerances) -> Any:
    """The rank rule with no look at y. Returns its spectrum, the basis, the dependent columns and any tiny one."""
    cols = len(single)
    flags = np.zeros((2, cols), np.bool_)
    spectrum = rule.apply_rule(copy_of(R[:cols]), exponents, rows, single, limits, flags[1], flags[:1])
    has_tiny = False
    for j in range(cols):
        has_tiny |= flags[1, j] and length(R[j]) > 0
        flags[1, j] = not flags[0, j] and not flags[1, j] and length(R[j]) > 0
    return spectrum, places(flags[0]), places(flags[1]), has_tiny


@allocating_part
def solve_in_doubt(
    whole: Batch, X: Floats, Y: Floats, settings: Settings, coef: Floats, notes: Floats, tier: Any
) -> int:
    """Where the rank is not plainly full. `whole.R` is the triangle of a tall [X Y], or a wide one itself."""
    rows, cols = X.shape
    spectrum, basis, others, has_tiny = judge(whole.R, whole.exponents, rows, settings.single, settings.limits)
    if spectrum.sound < spectrum.rank or not len(basis):
        return mark(coef, UNSOLVED)
    residuals = notes[FIRST_RESIDUAL:]
    found = -1
    if not spectrum.fades:
        if rows < cols or len(others) ** 2 * cols > MOST_WORK:
            return mark(coef, UNSOLVED)
        found, is_inexact = _solve_dependent(whole, X, Y, basis, others, settings, coef, residuals)
        if not (is_inexact or has_tiny):  # no scaling of the rows can undo an exact dependency
            return found
        for j in others:
            for i in basis:
                if whole.exponents[j] - whole.exponents[i] > EVEN_UNITS:  # another basis would be taken
                    return mark(coef, UNSOLVED)
    if len(tier) < 3:
        return mark(coef, NEXT_TIER)
    else:
        if _has_heavy_rows(X, whole.scales) or (spectrum.fades and has_tiny):
            return mark(coef, UNSOLVED)
        if not spectrum.fades:
            return found
        notes[DETERMINED] = 0
        return _solve_truncated(copy_of(whole.R), whole.scales, X, Y, settings.roundoff, coef, residuals)
