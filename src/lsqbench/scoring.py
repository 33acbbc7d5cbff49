"""Run a solver and score what it returned. A failure is a result like any other."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lsqbench import metrics
from lsqbench.exact.reference import Reference
from lsqbench.inputs import Floats, largest_magnitudes
from lsqbench.solvers.registry import Solver
from lsqbench.timing import time_calls


class Attempt(NamedTuple):
    status: str  # ok, breakdown, skipped or error
    coef: Floats | None = None
    rank: int | None = None
    seconds: float = math.nan
    median_seconds: float = math.nan
    note: str = ""

    def status_at(self, true_rank: int) -> str:
        """The status, which is `truncated` for an answer at a lower rank than the true one."""
        if self.coef is None:
            return self.status
        return "truncated" if self.rank is not None and self.rank < true_rank else "ok"


def attempt(solver: Solver, X: Floats, y: Floats, budget: float = 0.0, least: int = 1) -> Attempt:
    """The answer and its best time, over the calls that `time_calls` makes."""
    if not solver.installed:
        return Attempt("skipped", note=f"{solver.needs} is not installed")
    try:
        with warnings.catch_warnings(action="ignore"):
            timing = time_calls(lambda: solver.run(X, y), budget, least)
    except np.linalg.LinAlgError as error:
        return Attempt("breakdown", note=str(error).split(". Use ")[0])
    except (Exception, SystemExit) as error:
        return Attempt("error", note=f"{type(error).__name__}: {error}"[:200])
    return Attempt("ok", *timing.result, round(timing.best, 9), round(timing.median, 9))


def warm_up(solver: Solver, dtype: str = "float64") -> None:
    """Keep imports and compilation out of the timings."""
    attempt(solver, np.array([[1, 1], [1, 2], [1, 4]], dtype), np.array([1, 2, 2], dtype))


@dataclass(frozen=True)
class Score:
    """How one solver did on one problem. Errors are relative, and NaN where there is no answer."""

    solver: str
    status: str  # ok, truncated, breakdown, skipped or error
    rank: int | None  # as the solver saw it; None if it does not say
    seconds: float
    digits: float = math.nan
    forward_error: float = math.nan
    backward_error: float = math.nan
    fitted_error: float = math.nan
    gradient: float = math.nan
    note: str = ""


def failed_score(name: str, result: Attempt) -> Score:
    return Score(name, result.status, None, result.seconds, note=result.note)


def forward_score(name: str, result: Attempt, coef: Floats, rank: int, column_sizes: Floats) -> Score:
    """What can be said from the right coefficients and rank alone."""
    if result.coef is None:
        return failed_score(name, result)
    errors = metrics.digits(result.coef, coef, column_sizes), metrics.forward_error(result.coef, coef)
    return Score(name, result.status_at(rank), result.rank, result.seconds, *errors)


def kind_of_answer(forward_error: float, fitted_error: float, dtype: str) -> str:
    """To a problem with many minimisers. Half the digits count as right: the kinds differ by far more."""
    tolerance = metrics.unit_roundoff(dtype) ** 0.5
    return "minimum-norm" if forward_error <= tolerance else "minimiser" if fitted_error <= tolerance else "garbage"


class Judge:
    """Scores answers to one problem against its exact solution."""

    def __init__(self, X: Floats, y: Floats) -> None:
        self.X, self.y, self.truth = X, y, Reference(X, y)

    @cached_property
    def _svd(self) -> tuple[Floats, Floats]:
        return metrics.normalised_svd(self.X)

    @cached_property
    def _column_sizes(self) -> Floats:
        return largest_magnitudes(self.X)

    def score(self, name: str, result: Attempt) -> Score:
        if result.coef is None:
            return failed_score(name, result)
        misfit = self.truth.misfit(result.coef)
        return replace(
            forward_score(name, result, self.truth.coef, self.truth.rank, self._column_sizes),
            backward_error=metrics.backward_error(*self._svd, misfit.size, misfit.residual, misfit.gradient),
            fitted_error=misfit.fitted_error,
            gradient=math.hypot(*misfit.gradient),
        )

    def run(self, solver: Solver) -> Score:
        return self.score(solver.name, attempt(solver, self.X, self.y))
