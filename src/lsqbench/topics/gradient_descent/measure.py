"""One linear neuron, trained at the best fixed learning rate until θ has six digits."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lsqbench.exact import condition_number, exact_solution
from lsqbench.measure.experiment import Experiment, Measurement, Option
from lsqbench.measure.study import Study
from lsqbench.problems.generate import make_problem
from lsqbench.topics.gradient_descent import GRADIENT_DESCENT, Descent


def gradient_descent(study: Study) -> Iterator[Descent]:
    tolerance = 1e-6
    for kappa, seed in product(2 ** np.arange(1, 5.1 if study.quick else 7.1), study.seed_range(3)):
        problem = make_problem(50, 5, kappa, residual=0.1, seed=seed)
        X, y = problem.X, problem.y
        exact, values = exact_solution(X, y), np.linalg.svd(X, compute_uv=False)
        rate, goal = 2 / (values[0] ** 2 + values[-1] ** 2), tolerance * np.linalg.norm(exact)
        theta, iterations = np.zeros(5), 0
        while np.linalg.norm(theta - exact) > goal:
            theta += rate * (X.T @ (y - X @ theta))
            iterations += 1
        yield Descent(condition_number(X), seed, tolerance, iterations)


EXPERIMENT = Experiment(
    "iterations against κ", [Measurement(GRADIENT_DESCENT, gradient_descent)], (Option.SEED, Option.SEEDS, Option.QUICK)
)
