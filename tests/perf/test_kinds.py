"""Timings for gate.py, of the default off its easy path. The yardstick is NumPy on the same problem."""

import functools

import numpy as np
import pytest

import lsqbench
from benchmarks.kinds import KINDS, check_fit, graded, problem

pytestmark = pytest.mark.benchmark(max_time=0.4)
problem = functools.cache(problem)


def yardstick(X, y):
    if X.ndim == 2:
        return np.linalg.lstsq(X, y)[0]
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.mT @ y[..., None])[..., 0]


@pytest.mark.parametrize("solver", ["yardstick", "refined"])
@pytest.mark.parametrize("kind", KINDS)
def test_kind(benchmark, kind, solver):
    X, y = problem(kind)
    solve = yardstick if solver == "yardstick" else lsqbench.solve
    solve(X, y)  # compiles
    benchmark.group = kind
    coef = benchmark(solve, X, y)
    check_fit(X, y, coef)
    if solver == "refined" and kind.startswith(("kappa", "heavy", "dummies", "tiny")):
        np.testing.assert_allclose(coef, lsqbench.exact_solution(X, y), rtol=1e-15)


def stderr_by_svd(X, y):
    U, values, Vt = np.linalg.svd(X, full_matrices=False)
    sigma = np.linalg.norm(y - U @ (U.T @ y)) / np.sqrt(len(X) - X.shape[1])
    return sigma * np.linalg.norm(Vt.T / values, axis=1)


@pytest.mark.parametrize("solver", ["yardstick", "fit"])
@pytest.mark.parametrize(("cols", "kappa"), [(10, 1), (50, 1e6)])
def test_stderr(benchmark, cols, kappa, solver):
    X, y = graded(np.random.default_rng(0), 20_000, cols, kappa)
    stderr = stderr_by_svd if solver == "yardstick" else lambda X, y: lsqbench.fit(X, y).stderr
    stderr(X, y)
    benchmark.group = f"stderr-{cols}"
    np.testing.assert_allclose(benchmark(stderr, X, y), stderr_by_svd(X, y), rtol=1e-8)
