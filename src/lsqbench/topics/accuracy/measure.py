"""Every solver over κ, for each family, residual and precision."""

from collections.abc import Iterator
from itertools import product

from lsqbench.measure.experiment import SWEEP, Experiment, Measurement, Option
from lsqbench.measure.study import Study
from lsqbench.measure.trials import Setting, run_trials
from lsqbench.problems.families import FULL_RANK, most_columns
from lsqbench.results.scores import Trial
from lsqbench.topics.accuracy import ACCURACY


def _settings(study: Study, dtype: str) -> Iterator[Setting]:
    """The first family is the headline, and by default gets a finer grid and more seeds."""
    for position, family in enumerate(study.families or FULL_RANK):
        if position == 0:
            kappas, seeds = study.kappa_grid(16), study.seed_range(5, quick=2)
        else:
            kappas, seeds = study.kappa_grid(16, 4 if study.quick else 2), study.seed_range(2)
        for residual, kappa, seed in product(study.residuals, kappas, seeds):
            yield Setting(family, study.rows, most_columns(family, study.cols, kappa), kappa, seed, residual, dtype)


def accuracy(study: Study) -> Iterator[Trial]:
    for dtype in study.dtypes:
        study.warm_up(dtype)
        for setting in _settings(study, dtype):
            yield from run_trials(study.field, setting)


def _caveats(study: Study) -> Iterator[str]:
    if len(study.dtypes) > 1:
        yield f"stores every {Option.DTYPES}, but its figures show only the first"
    if len(study.residuals) > 2:
        yield f"stores every {Option.RESIDUALS}, but its figures show only the least and the greatest"


EXPERIMENT = Experiment(
    "forward and backward error against κ",
    [Measurement(ACCURACY, accuracy)],
    (*SWEEP, Option.KAPPAS, Option.FAMILIES, Option.DTYPES, Option.RESIDUALS, Option.SEEDS, Option.QUICK),
    _caveats,
)
