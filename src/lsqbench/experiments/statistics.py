"""Where else does κ turn up: in the variance, in ridge, in gradient descent, in the choice of units?"""

from collections.abc import Iterator

import numpy as np

from lsqbench.exact import condition_number, exact_solution
from lsqbench.experiments.study import Study
from lsqbench.problems.generate import make_problem
from lsqbench.regression import fit
from lsqbench.scoring import attempt
from lsqbench.solvers import solve
from lsqbench.table import Row


def collinearity(study: Study) -> Iterator[Row]:
    """The error in one coefficient from noise in y, and from rounding, as its feature gains a twin."""
    rng = np.random.default_rng(study.seed)
    rows, sigma, draws = 100, 0.1, 200 if study.quick else 1000
    feature, other = rng.standard_normal((2, rows))
    for gap in np.logspace(0, -11, 12):
        X = np.column_stack([np.ones(rows), feature, feature + gap * other])
        Y = X.sum(axis=1, keepdims=True) + sigma * rng.standard_normal((rows, draws))
        model = fit(X, Y[:, 0])
        setting = {
            "gap": gap,
            "kappa": condition_number(X),
            "draws": draws,
            "predicted_sd": sigma * model.stderr[1] / np.sqrt(model.sigma2),
            "simulated_sd": solve(X, Y)[1].std(ddof=1),
        }
        for draw, y in enumerate(Y.T[: 1 if study.quick else 3].copy()):
            exact = exact_solution(X, y)[1]
            for solver in study.field:
                result = attempt(solver, X, y)
                yield {
                    "solver": solver.name,
                    **setting,
                    "draw": draw,
                    "status": result.status_at(3),
                    "rounding_error": None if result.coef is None else abs(result.coef[1] - exact),
                }


def ridge(study: Study) -> Iterator[Row]:
    rng = np.random.default_rng(study.seed)
    X, theta = make_problem(60, 10, 1e3, seed=study.seed).X, rng.standard_normal(10)
    sigma, draws = 0.02, 40 if study.quick else 400
    Y = (X @ theta)[:, None] + sigma * rng.standard_normal((len(X), draws))
    for penalty in np.logspace(-9, 2, 23):
        noisy = fit(X, Y[:, 0], ridge=penalty)
        estimates = np.array([fit(X, y, ridge=penalty).coef for y in Y.T])
        yield {
            "ridge": penalty,
            "bias_squared": ((fit(X, X @ theta, ridge=penalty).coef - theta) ** 2).sum(),
            "variance": sigma**2 * np.trace(noisy.covariance) / noisy.sigma2,
            "simulated_mse": ((estimates - theta) ** 2).sum(axis=1).mean(),
            "draws": draws,
            "kappa": noisy.kappa,
        }


def gradient_descent(study: Study) -> Iterator[Row]:
    """One linear neuron, trained at the best fixed learning rate until θ has six digits."""
    tolerance = 1e-6
    for kappa in 2 ** np.arange(1, 5.1 if study.quick else 7.1):
        for seed in study.seed_range(3):
            problem = make_problem(50, 5, kappa, residual=0.1, seed=seed)
            X, y = problem.X, problem.y
            exact, values = exact_solution(X, y), np.linalg.svd(X, compute_uv=False)
            rate, goal = 2 / (values[0] ** 2 + values[-1] ** 2), tolerance * np.linalg.norm(exact)
            theta, iterations = np.zeros(5), 0
            while np.linalg.norm(theta - exact) > goal:
                theta += rate * (X.T @ (y - X @ theta))
                iterations += 1
            yield {
                "kappa": condition_number(X),
                "seed": seed,
                "tolerance": tolerance,
                "iterations": iterations,
            }


def standardising(study: Study) -> Iterator[Row]:
    rows = 200
    a, b = np.random.default_rng(study.seed).standard_normal((2, rows))
    designs = {"offset": (1e4 + a, b), "units": (1e4 * a, 1e-4 * b), "collinear": (a, a + 1e-8 * b)}
    for case, features in designs.items():
        raw = np.column_stack(features)
        centred = raw - raw.mean(axis=0)
        versions = {"raw": raw, "centred": centred, "standardised": centred / centred.std(axis=0)}
        kappas = {name: condition_number(np.column_stack([np.ones(rows), F])) for name, F in versions.items()}
        yield {"case": case, **kappas}
