"""Every solver on one generated problem: the unit of work that most experiments repeat."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from lsqbench import metrics
from lsqbench.measure.attempts import Attempt
from lsqbench.measure.scoring import Judge, failed_score
from lsqbench.problems.generate import Problem, make_problem
from lsqbench.results.schema import narrowed
from lsqbench.results.scores import Status, Trial
from lsqbench.solvers.registry import Solver

# These are estimates or orders of magnitude. More than four digits would only double the file.
_ROUGH = ("digits", "backward_error", "unit_backward_error", "fitted_error", "gradient", "kappa_unit", "rho", "bound")


@dataclass(frozen=True)
class Setting:
    """What `make_problem` is asked for."""

    family: str
    rows: int
    cols: int
    kappa_target: float
    seed: int
    residual: float = 0.0
    dtype: str = "float64"

    def build(self, rank: int | None = None) -> Problem:
        return make_problem(
            self.rows, self.cols, self.kappa_target, self.family, rank, self.residual, self.dtype, self.seed
        )


def run_trials(solvers: Sequence[Solver], setting: Setting, rank: int | None = None) -> list[Trial]:
    try:
        problem = setting.build(rank)
    except ValueError as error:  # say, a residual asked of a wide shape
        skipped = Attempt(Status.SKIPPED, note=str(error))
        return [narrowed(Trial, failed_score(solver.name, skipped), **asdict(setting)) for solver in solvers]
    return score_trials(solvers, problem, setting)


def score_trials(solvers: Sequence[Solver], problem: Problem, setting: Setting) -> list[Trial]:
    judge, u = Judge(problem.X, problem.y), metrics.unit_roundoff(setting.dtype)
    truth, trials = judge.truth, []
    facts = {"kappa": truth.kappa, "true_rank": truth.rank, "kappa_unit": truth.kappa_unit, "rho": truth.rho}
    facts |= asdict(setting)
    for solver in solvers:
        bound = metrics.BOUNDS[solver.law](truth.kappa, truth.rho, u)
        trial = narrowed(Trial, judge.run(solver), **facts, bound=bound)
        rough: dict[str, Any] = {name: float(f"{getattr(trial, name):.4g}") for name in _ROUGH}
        trials.append(replace(trial, **rough))
    return trials
