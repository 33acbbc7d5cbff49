"""What does each solver cost, and what does that buy?"""

from collections.abc import Iterator
from dataclasses import asdict

from lsqbench.experiments.study import Study
from lsqbench.metrics import forward_error
from lsqbench.problems.generate import make_problem
from lsqbench.scoring import Attempt, Judge, attempt
from lsqbench.solvers import solve
from lsqbench.solvers.threads import most_threads
from lsqbench.table import Row
from lsqbench.timing import settle

_TOO_SLOW = 1.0  # seconds: a solver that takes this long sits out the rest of its sweep


def _points(study: Study) -> list[tuple[str, int, int, float]]:
    rows = (100, 1000, 10_000, 100_000, 1_000_000)[: 4 if study.quick else None]
    cols = (4, 16, 64) if study.quick else (4, 8, 16, 32, 64, 128, 256)
    return [
        *(("kappa", 4000, 32, kappa) for kappa in study.kappa_grid(12, 4 if study.quick else 2)),
        *(("rows", count, 10, 100.0) for count in rows),
        *(("cols", 4000, count, 100.0) for count in cols),
    ]


def runtime(study: Study) -> Iterator[Row]:
    dtype, points = study.dtypes[0], _points(study)
    problems = [make_problem(rows, cols, kappa, dtype=dtype, seed=study.seed) for _, rows, cols, kappa in points]
    answers = [solve(problem.X, problem.y) for problem in problems]
    study.warm_up(dtype)
    for solver in study.field:
        settle()
        too_slow = set()
        for (sweep, rows, cols, kappa), problem, answer in zip(points, problems, answers, strict=True):
            if sweep in too_slow:
                result = Attempt("skipped", note="too slow at a smaller size")
            else:
                result = attempt(solver, problem.X, problem.y, 0.002 if study.quick else 0.03, 2 if study.quick else 3)
            if result.seconds > _TOO_SLOW:
                too_slow.add(sweep)
            yield {
                "solver": solver.name,
                "sweep": sweep,
                "dtype": dtype,
                "rows": rows,
                "cols": cols,
                "kappa_target": kappa,
                "threads": most_threads(),
                "flops": solver.flops and round(solver.flops[0] * rows * cols**2 + solver.flops[1] * cols**3),
                "status": result.status_at(cols),
                "seconds": result.seconds,
                "median_seconds": result.median_seconds,
                "distance_from_refined": None if result.coef is None else forward_error(result.coef, answer),
                "note": result.note,
            }


def tradeoff(study: Study) -> Iterator[Row]:
    """Digits and time on one problem that is hard enough to separate the methods."""
    rows, cols, kappa, residual = 20_000, 20, 1e7, 1e-6
    problem = make_problem(rows, cols, kappa, residual=residual, seed=study.seed)
    judge = Judge(problem.X, problem.y)
    study.warm_up("float64")
    results = []
    for solver in study.field:
        if solver.streams or not study.quick:
            settle()
        results.append(attempt(solver, problem.X, problem.y, 0.01 if study.quick else 0.1, least=3))
    setting = {
        "rows": rows,
        "cols": cols,
        "kappa": judge.truth.kappa,
        "residual": residual,
        "threads": most_threads(),
    }
    for solver, result in zip(study.field, results, strict=True):
        yield {**asdict(judge.score(solver.name, result)), **setting}
