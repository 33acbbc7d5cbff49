"""A minimiser first, the shortest second: each column of Y takes the first way to solve that fits as well as any.

What counts is the fit of the *rounded* coefficients. No choice for one column depends on another.
"""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lsqbench.inputs import Flags, Floats
from lsqbench.kernels.stopping import U
from lsqbench.solvers.refined.no_gap import Damped, solve_damped
from lsqbench.solvers.refined.rank import CUTOFF, SINGLE, pivot
from lsqbench.solvers.refined.rounding import measure, round_solution
from lsqbench.solvers.refined.scaled import Scaled, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import NO_DIGIT, Norm, Solution
from lsqbench.solvers.refined.ways import Way, ways_to_solve

SLACK = 1.2  # times the best residual, plus `allowances`, counts as fitting


class Choice(NamedTuple):
    """With an entry for each column of Y. Residuals and sizes are in scaled units."""

    solutions: Any  # an array of `Solution`s, in which entry i of the i-th is meant
    coef: Floats
    errors: Floats
    ranks: Floats
    least: Floats
    residuals: Floats
    sizes: Floats  # ‖θ‖
    bars: Floats  # the residuals, without their luck

    def unless(self, condition: Flags, other: "Choice") -> "Choice":
        return Choice(*(np.where(condition, theirs.T, ours.T).T for ours, theirs in zip(self, other, strict=True)))


def _rounding_cost(dtype: np.dtype[Any], rank: Any) -> Any:
    """The residual, per unit of ‖θ‖, that a stable solver in float64 seldom gets under once its θ is rounded.

    To float32, that is a third of a roundoff on average. It is luckier the fewer directions its errors can take.
    """
    return U if dtype.itemsize == 8 else SINGLE * np.minimum(0.15, 0.33 * 0.05 ** (1 / np.maximum(0.6 * rank, 1)))


def _measured(problem: Scaled, solution: Solution, dtype: np.dtype[Any]) -> Choice:
    coef, errors = round_solution(problem, solution, dtype)
    (residuals, sizes), solutions = measure(problem, coef), np.empty(len(coef), object)
    solutions.fill(solution)
    cost = _rounding_cost(dtype, solution.rank) if solution.norm == Norm.SCALED else U
    ranks, bars = np.full(len(coef), solution.rank), np.maximum(residuals, cost * sizes)
    return Choice(solutions, coef, errors, ranks, solution.least, residuals, sizes, bars)


def allowances(problem: Scaled, dtype: np.dtype[Any]) -> Floats:
    """Just under √eps·‖y‖."""
    return 0.9 * math.sqrt(np.finfo(dtype).eps) * problem.y_lengths()


@np.errstate(all="ignore")
def _instead_of(preferred: Choice, found: Choice) -> Choice:
    """An answer that stands in for another is as far from right as it is from that."""
    distances = lengths(np.subtract(found.coef, preferred.coef, dtype=np.float64)) / lengths(preferred.coef)
    errors = distances + preferred.errors
    return found._replace(errors=np.where(errors < NO_DIGIT, errors, np.inf))


def _first_that_fits(problem: Scaled, ways: Iterable[Way], dtype: np.dtype[Any], allowed: Floats) -> Choice:
    tried: list[Choice] = []
    undecided, best = np.ones(len(allowed), bool), np.full(len(allowed), np.inf)
    for solution, last in ways:
        found = _measured(problem, solution, dtype)
        cannot_be_beaten = found.bars <= SLACK * solution.floors + allowed
        best = np.minimum(best, found.bars)
        if not tried:
            choice = preferred = found
        else:
            none_yet = np.isnan(preferred.coef[:, 0])  # a way may leave a column to the next
            first = found = _instead_of(preferred, found).unless(none_yet, found)
            for earlier in reversed(tried):
                first = first.unless(earlier.residuals <= SLACK * best + allowed, earlier)
            choice, preferred = choice.unless(undecided, first), preferred.unless(none_yet, found)
        tried.append(found)
        undecided &= ~(cannot_be_beaten | last)
        if not undecided.any():
            break
    return choice


def _unfitted(solution: Solution, side: int) -> float:
    """What a damped solution could only have fitted with the columns past its rank."""
    return solution.method.beyond_rank(side) if isinstance(solution.method, Damped) else 0.0


def _most_by_chance(columns: Floats, spare_rows: Floats) -> Floats:
    """The factor by which columns of noise shrink a residual once in a thousand times. NaN with no row to spare."""
    from scipy.special import fdtri

    return np.sqrt(1 + fdtri(columns, spare_rows, 0.999) * columns / np.maximum(spare_rows, 1))


def _with_what_matters(
    problem: Scaled, coarse: Choice, roundoffs: Floats, dtype: np.dtype[Any], allowed: Floats
) -> Choice:
    """What float32's rounding could explain stays dropped only if it does not matter to the fit."""
    has_dropped = (coarse.ranks < min(problem.shape)) & [not solution.exact for solution in coarse.solutions]
    if not has_dropped.any():
        return coarse
    fine = _first_that_fits(problem, ways_to_solve(problem, np.full_like(roundoffs, U)), dtype, allowed)
    dropped, freedom = (fine.ranks - coarse.ranks).clip(0), np.maximum(problem.shape[0] - fine.ranks, 1)
    # Each direction of mere noise takes 1/freedom of the squared residual. This is far more than chance would give.
    by_chance = np.minimum(np.sqrt(1 + (dropped + 8 * np.sqrt(dropped) + 16) / freedom), SLACK)
    rounding = np.minimum(4 * roundoffs.max() * (problem.y_lengths() + coarse.sizes), allowed)
    at_rank = np.hypot(fine.least, [_unfitted(solution, side) for side, solution in enumerate(coarse.solutions)])
    if problem.cautious:
        beyond_chance = coarse.least > _most_by_chance(dropped, problem.shape[0] - fine.ranks) * fine.bars + rounding
        has_dropped &= beyond_chance | ~np.isfinite(coarse.errors)
    matters = (np.maximum(coarse.least, at_rank) > by_chance * fine.bars + rounding) & (dropped > 0)
    better = has_dropped & (matters | (coarse.residuals > SLACK * fine.bars + allowed))
    choice = coarse.unless(better, fine)

    # Coefficients between the two can fit better than either, if their rounding errors cancel. That is tried
    # unless the fine answer is sure of its last digit, or a clear gap makes such luck unlikely.
    lucky = np.isfinite(coarse.errors) * _rounding_cost(dtype, coarse.ranks) * fine.sizes
    doubtful = has_dropped & (choice.residuals > SLACK * np.hypot(fine.least, lucky) + allowed)
    doubtful &= ~(better & (np.finfo(dtype).epsneg * fine.sizes < problem.y_lengths()))
    if doubtful.any():
        pivots = pivot(problem.columns, roundoffs)
        for share in (2.0**-3, 2.0**-6, 2.0**-12):
            bolder = _measured(problem, solve_damped(problem, pivots, share * roundoffs), dtype)
            choice = choice.unless(doubtful & (choice.residuals > 1.1 * bolder.residuals + allowed), bolder)
    return choice


def _surely_fits(problem: Scaled, solution: Solution, dtype: np.dtype[Any]) -> bool:
    """Spares the pass that measures it, if neither rounding nor underflow nor a dependency's miss could spoil it."""
    if dtype.itemsize == 4 or problem.shifts.min() < -1100:
        return False
    thetas = times_power_of_two(solution.words[:, 0], -problem.shifts)
    harm = problem.shape[1] * CUTOFF * lengths(thetas)
    return bool((solution.least + harm <= 1.1 * solution.floors + math.sqrt(U) * lengths(problem.projected)).all())


def choose(problem: Scaled, roundoffs: Floats, dtype: np.dtype[Any]) -> tuple[Floats, Floats, list[Solution]]:
    """Coefficients in `dtype`, their errors and their solutions. X's columns were stored with these `roundoffs`."""
    ways, all_double = ways_to_solve(problem, roundoffs), roundoffs.max() == U
    solution, last = first = next(ways)
    if all_double and (last is True or _surely_fits(problem, solution, dtype) or np.all(last)):
        return *round_solution(problem, solution, dtype), [solution] * len(solution.words)
    allowed = allowances(problem, dtype)
    choice = _first_that_fits(problem, chain([first], ways), dtype, allowed)
    if not all_double:
        choice = _with_what_matters(problem, choice, roundoffs, dtype, allowed)
    return choice.coef, choice.errors, list(choice.solutions)
