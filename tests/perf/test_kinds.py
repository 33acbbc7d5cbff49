"""Timings for gate.py, of the default off its easy path. The yardstick is NumPy on the same problem."""

import functools

import numpy as np
import pytest
import statsmodels.api
from sklearn import linear_model

import lsqbench
from benchmarks.kinds import KINDS, LSTSQ_KINDS, check_fit, graded, one_hot, problem

pytestmark = pytest.mark.benchmark(max_time=0.4)
problem = functools.cache(problem)


def yardstick(X, y, singular):
    if X.ndim == 2:
        return np.linalg.lstsq(X, y)[0]
    if singular:
        return (np.linalg.pinv(X) @ y[..., None])[..., 0]
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.mT @ y[..., None])[..., 0]


@pytest.mark.parametrize("solver", ["yardstick", "refined"])
@pytest.mark.parametrize("kind", KINDS)
def test_kind(benchmark, kind, solver):
    X, y = problem(kind)
    solve = functools.partial(yardstick, singular="one-hot" in kind) if solver == "yardstick" else lsqbench.solve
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


@pytest.mark.parametrize("solver", ["yardstick", "lstsq"])
@pytest.mark.parametrize("kind", LSTSQ_KINDS)
def test_lstsq(benchmark, kind, solver):
    X, y = LSTSQ_KINDS[kind](np.random.default_rng(0))
    lstsq = np.linalg.lstsq if solver == "yardstick" else lsqbench.lstsq
    lstsq(X, y)
    benchmark.group = f"lstsq-{kind}"
    check_fit(X, y, benchmark(lstsq, X, y)[0])


@pytest.mark.parametrize("solver", ["yardstick", "estimator"])
@pytest.mark.parametrize("rows", [300])
def test_estimator(benchmark, rows, solver):
    X, y = one_hot(np.random.default_rng(0), rows, 9)
    model = (linear_model if solver == "yardstick" else lsqbench.estimators).LinearRegression().fit(X, y)
    benchmark.group = "estimator"
    np.testing.assert_allclose(
        benchmark(model.fit, X, y).coef_, linear_model.LinearRegression().fit(X, y).coef_, atol=1e-12
    )


@pytest.mark.parametrize("solver", ["yardstick", "fit"])
@pytest.mark.parametrize("rows", [50])
def test_pvalues(benchmark, rows, solver):
    X, y = graded(np.random.default_rng(0), rows, 3, 1)
    pvalues = {"yardstick": lambda: statsmodels.api.OLS(y, X).fit().pvalues, "fit": lambda: lsqbench.fit(X, y).pvalues}
    pvalues[solver]()
    benchmark.group = "pvalues"
    np.testing.assert_allclose(benchmark(pvalues[solver]), pvalues["yardstick"](), rtol=1e-8)
