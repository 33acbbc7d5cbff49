"""The problems that an audit poses."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lsqbench.problems.families import FULL_RANK, most_columns
from lsqbench.problems.generate import Problem, make_problem

_SHAPES = ((6, 3), (30, 8), (200, 20))


class Case(NamedTuple):
    purpose: str  # verdict, slope, cutoff, scale, deficient or wide; only the first two are judged
    arguments: dict[str, Any]  # of make_problem
    exponent: int = 0  # X and y are multiplied by this power of two

    def build(self) -> Problem:
        problem = make_problem(**self.arguments)
        y = problem.y
        if self.purpose == "cutoff":  # give the weakest direction something to explain
            y = y + np.linalg.svd(problem.X, full_matrices=False)[0][:, -1]
        return Problem(np.ldexp(problem.X, self.exponent), np.ldexp(y, self.exponent))

    @property
    def call(self) -> str:
        return f"make_problem({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


def kappa_limit(rows: int, cols: int) -> float:
    """A hundred times below where the customary cutoff starts to truncate."""
    return 0.01 / (float(np.finfo(float).eps) * max(rows, cols))


def _case(
    purpose: str,
    rows: int,
    cols: int,
    kappa: float,
    family: str = "geometric",
    exponent: int = 0,
    **more: Any,
) -> Case:
    return Case(purpose, {"rows": rows, "cols": cols, "kappa": kappa, "family": family, **more}, exponent)


def _verdict_cases() -> Iterator[Case]:
    for (rows, cols), family, residual in product(_SHAPES, FULL_RANK, (0.0, 1.0)):
        top = float(f"{0.7 * kappa_limit(rows, cols):.0e}")
        for kappa in (10.0, 1e4, 1e7, 1e10, top):
            yield _case("verdict", rows, most_columns(family, cols, kappa), kappa, family, residual=residual)


def all_cases() -> list[Case]:
    """Shuffled, so that a slow solver that runs out of time has still met every kind.

    Those that are judged come first: a hang on the others must not cost the verdict its evidence.
    """
    judged = [
        *_verdict_cases(),
        *(_case("slope", 60, 8, 10.0**power, seed=seed) for power, seed in product(range(2, 8), range(4))),
    ]
    order = np.random.default_rng(0).permutation(len(judged))
    return [
        _case("verdict", *_SHAPES[0], 2.0),
        *(judged[i] for i in order),
        *(_case("cutoff", 30, 8, float(kappa), "one-small") for kappa in 10 ** np.arange(4.25, 16.5, 0.5)),
        *(_case("deficient", 30, 8, 10.0, family, residual=0.1) for family in ("repeated-column", "dummy-trap")),
        _case("deficient", 30, 8, 10.0, rank=4, residual=0.1),
        _case("wide", 8, 30, 10.0),
        *(_case("scale", 30, 8, 10.0, exponent=exponent) for exponent in (-900, -500, 500, 900)),
    ]
