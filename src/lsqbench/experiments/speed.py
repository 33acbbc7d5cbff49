"""How fast is our QR beside the best that LAPACK can do, and beside the hardware's limit?"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from lsqbench.experiments.study import Study
from lsqbench.inputs import Floats
from lsqbench.metrics import forward_error
from lsqbench.scoring import attempt
from lsqbench.solvers import normal_equations, solve
from lsqbench.solvers.lapack_routes import Route, route_settings
from lsqbench.solvers.registry import SOLVERS, Solver
from lsqbench.solvers.threads import most_threads, thread_limit
from lsqbench.table import Row
from lsqbench.timing import settle, time_calls

SHAPES = (
    (50, 4),
    (1000, 10),
    (20640, 9),
    (10**6, 8),
    (200_000, 32),
    (100_000, 100),
    (20_000, 300),
    (8000, 1000),
)
_SMALL_SHAPES = ((50, 4), (1000, 10), (20640, 9), (200_000, 32))
_QUICK_SHAPES = ((1000, 10), (20640, 9))


def _contenders(cols: int) -> dict[str, list[Route]]:
    """Ours go through `solve`, checks included. Rivals are called bare, at their best block size."""
    return {
        "householder": [partial(solve, solver="householder")],
        "refined": [solve],
        **route_settings(cols),
        "cholesky": [lambda X, y: normal_equations.cholesky(X, y)[0]],
        "numpy": [lambda X, y: np.linalg.lstsq(X, y)[0]],
    }


def _hardware(study: Study) -> tuple[float, float]:
    """Flops per second of `dgemm`, and bytes per second read from memory."""
    side, count = (500, 2**23) if study.quick else (1500, 2**25)
    square, long = np.ones((side, side)), np.ones(count)
    product = time_calls(partial(np.matmul, square, square.copy(), np.empty_like(square)), 0, least=5)
    return 2 * side**3 / product.best, long.nbytes / time_calls(lambda: long @ long, 0, least=5).best


def _race(X: Floats, y: Floats, guests: list[Solver], budget: float) -> Iterator[Row]:
    answer = solve(X, y)
    for name, routes in _contenders(X.shape[1]).items():
        if X.size > 10**6 or (X.size > 50_000 and name in ("householder", "cholesky", "numpy")):
            settle()
        timing = min((time_calls(partial(route, X, y), budget, least=3) for route in routes), key=lambda t: t.best)
        yield {
            "solver": name,
            "status": "ok",
            "seconds": timing.best,
            "median_seconds": timing.median,
            "distance_from_refined": forward_error(timing.result, answer),
        }
    for guest in guests:  # the user's own, which may fail
        result = attempt(guest, X, y, budget, least=3)
        distance = None if result.coef is None else forward_error(result.coef, answer)
        yield {
            "solver": guest.name,
            "status": result.status,
            "seconds": result.seconds,
            "median_seconds": result.median_seconds,
            "distance_from_refined": distance,
        }


def speed(study: Study) -> Iterator[Row]:
    shapes = SHAPES if study.all_shapes else _QUICK_SHAPES if study.quick else _SMALL_SHAPES
    budget = 0.4 if study.all_shapes else 0.005 if study.quick else 0.05
    guests = [solver for solver in study.field if solver.name not in SOLVERS]
    raced = set()
    for allowed in sorted({1, thread_limit()}):
        with threadpool_limits(allowed):
            if (threads := most_threads()) in raced:  # a BLAS that cannot be limited gives only one race
                continue
            raced.add(threads)
            flop_rate, bandwidth = _hardware(study)
            for rows, cols in shapes:
                rng = np.random.default_rng(study.seed)
                X, y = rng.standard_normal((rows, cols)), rng.standard_normal(rows)
                limit = max((X.nbytes + y.nbytes) / bandwidth, 2 * rows * cols**2 / flop_rate)
                for row in _race(X, y, guests, budget):
                    yield {"rows": rows, "cols": cols, "threads": threads, **row, "limit_seconds": limit}
