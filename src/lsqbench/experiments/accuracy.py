"""How wrong is each solver, as κ, the residual, the precision and the units change?"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lsqbench.experiments.study import Study, only
from lsqbench.problems.families import FULL_RANK, most_columns
from lsqbench.table import Row

_SLIM = ("solver", "rows", "cols", "kappa_target", "kappa", "seed", "status")


def accuracy(study: Study) -> Iterator[Row]:
    """The first family is the headline, and by default gets a finer grid and more seeds."""
    for dtype in study.dtypes:
        study.warm_up(dtype)
        for position, family in enumerate(study.families or FULL_RANK):
            if position == 0:
                kappas, seeds = study.kappa_grid(16), study.seed_range(5, quick=2)
            else:
                kappas, seeds = study.kappa_grid(16, 4 if study.quick else 2), study.seed_range(2)
            for residual, kappa, seed in product(study.residuals, kappas, seeds):
                cols = most_columns(family, study.cols, kappa)
                yield from study.measure(family, kappa, seed, residual, dtype, cols=cols)


def residual_map(study: Study) -> Iterator[Row]:
    residuals = [10.0**power for power in range(-16, 1, 4 if study.quick else 2)]
    for kappa, residual in product(study.kappa_grid(12, 2 if study.quick else 1), residuals):
        for row in study.measure("geometric", kappa, study.seed, residual):
            yield only(row, "solver", "kappa_target", "kappa", "residual", "rho", "status", "digits")


def float32(study: Study) -> Iterator[Row]:
    for kappa, seed in product(np.logspace(0, 7, 8 if study.quick else 15).tolist(), study.seed_range(3)):
        for row in study.measure("geometric", kappa, seed, dtype="float32"):
            yield only(row, *_SLIM, "dtype", "forward_error")


def library_defaults(study: Study) -> Iterator[Row]:
    """Independent features in different units: an easy problem that only looks ill conditioned."""
    for kappa in study.kappa_grid(20, 2 if study.quick else 1):
        for row in study.measure("mixed-units", kappa, study.seed):
            yield only(row, *_SLIM, "kappa_unit", "rank", "true_rank", "digits")
