import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import generators, rational, rational_pseudoinverse

import lsqbench
from lsqbench.metrics import certified_digits
from lsqbench.problems.files import read_dataset
from lsqbench.problems.files.dataset import TableOptions

NIST_EXACT_DIGITS = {
    "Norris": 14.1, "Pontius": 13.5, "NoInt1": 14.7, "NoInt2": 15, "Filip": 7.6, "Longley": 14.6,
    "Wampler1": 15, "Wampler2": 13.2, "Wampler3": 15, "Wampler4": 15, "Wampler5": 15,
}  # fmt: skip


def close(found, expected, tolerance=1e-12):
    expected = np.asarray(expected, float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@given(
    rng=generators, kappa=st.sampled_from([1, 1e3, 1e11]), rank=st.sampled_from([2, 4]), unit=st.sampled_from([0, 30])
)
def test_statistics_against_fractions(rng, kappa, rank, unit):
    problem = lsqbench.make_problem(9, 4, kappa, rank=rank, residual=0.5, seed=int(rng.integers(999)))
    X, y = problem.X * 2.0 ** rng.integers(-unit, unit + 1, 4), problem.y
    model, inverse = lsqbench.fit(X, y), rational_pseudoinverse(X)
    hat = rational(X) @ inverse
    residuals = rational(y) - hat @ rational(y)
    rss = residuals @ residuals
    covariance = (rss / (9 - rank) * inverse @ inverse.T).astype(float)
    close(model.residuals, residuals)
    close(model.fitted, hat @ rational(y))
    close(model.predict(X), model.fitted)
    close(model.leverage, np.diag(hat))
    close([model.mse, model.sigma2], [rss / 9, rss / (9 - rank)])
    close(model.r2, 1 - rss / (rational(y) @ rational(y)))
    close(model.covariance, covariance, 1e-10)
    close(model.stderr, np.sqrt(np.diag(covariance)), 1e-10)
    assert model.kappa == pytest.approx(lsqbench.condition_number(X), rel=1e-3)


@given(rng=generators, shape=st.sampled_from([(9, 4), (4, 7)]), ridge=st.sampled_from([1e-6, 0.3, 1e8]))
def test_ridge_against_fractions(rng, shape, ridge):
    X, y = rng.integers(-9, 9, (shape[0], 3)) @ rng.integers(-3, 4, (3, shape[1])), rng.standard_normal(shape[0])
    A, model = rational(X), lsqbench.fit(X, y, ridge=ridge)
    operator = rational_pseudoinverse(A.T @ A + rational(ridge * np.eye(shape[1]))) @ A.T
    close(model.coef, operator @ rational(y), model.error_estimate)
    close(model.leverage, np.diag(A @ operator), 1e-9)
    close(model.covariance, model.sigma2 * (operator @ operator.T).astype(float), 1e-6)
    assert model.rank == np.linalg.matrix_rank(X)
    assert model.error_estimate < 1e-13


def test_r2_is_centred_when_dummies_span_a_constant():
    X, y = np.eye(2)[[0, 0, 1, 1]], [1, 3, 5, 7]
    assert lsqbench.fit(X, y).r2 == pytest.approx(1 - 4 / 20)
    assert lsqbench.fit(X[:, :1], y).r2 == pytest.approx(1 - 76 / 84)


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_statistics_at_extreme_scales(scale):
    problem = lsqbench.make_problem(20, 3, residual=1)
    plain, scaled = lsqbench.fit(problem.X, problem.y), lsqbench.fit(problem.X * scale, problem.y * scale)
    for name in ("stderr", "r2", "kappa", "kappa_unit", "leverage"):
        close(getattr(scaled, name), getattr(plain, name))


def test_wide_and_empty_fits():
    wide = lsqbench.fit([[1, 0, 0], [0, 1, 1]], [1, 2])
    assert (wide.coef.tolist(), wide.dependent_columns, wide.leverage.tolist()) == ([1, 1, 1], (1, 2), [1, 1])
    assert wide.kappa == pytest.approx(math.sqrt(2))
    assert np.isnan([wide.sigma2, *wide.stderr]).all()
    empty = lsqbench.fit(np.zeros((3, 2)), [1, 2, 2])
    assert (empty.rank, empty.kappa, empty.sigma2, empty.stderr.tolist()) == (0, math.inf, 3, [0, 0])
    assert "rank 0" in str(empty)


def test_names_carry_through():
    frame = pd.DataFrame({"a": [1, 2, 3, 5], "b\x1b[2J": [2, 4, 6, 10], "c": [True, False, True, True]})
    model = lsqbench.fit(frame, pd.Series([1, 2, 2, 4]))
    assert model.dependent_columns == ("a", "b\x1b[2J")
    assert r"b\x1b[2J" in str(model)
    close(model.predict(frame[frame.columns[::-1]]), model.fitted)
    with pytest.raises(ValueError, match="but the fit has"):
        model.predict(frame.rename(columns={"a": "z"}))


def test_later_edits_do_not_reach_the_statistics():
    X, y = np.array([[1.0, 1], [1, 2], [1, 3]]), np.array([1.0, 2, 2])
    model = lsqbench.fit(X, y)
    X[:], y[:], model.coef[:] = 0, 0, 0
    close(model.residuals, [-1 / 6, 1 / 3, -1 / 6])


@pytest.mark.parametrize("ridge", [-1, math.nan, math.inf, "1"])
def test_bad_ridge(ridge):
    with pytest.raises((ValueError, TypeError), match="ridge must be"):
        lsqbench.fit([[1]], [1], ridge=ridge)


@pytest.mark.parametrize("name", NIST_EXACT_DIGITS)
def test_nist(data, name):
    path, wanted = data / "nist" / f"{name}.dat", 7 if name == "Filip" else 12
    found, text = read_dataset(path, TableOptions()), path.read_text()
    model = lsqbench.fit(found.X, found.y)
    stderr = np.array(re.findall(r"(?m)^\s*B\d+\s+\S+\s+(\S+)", text), float)
    assert certified_digits(model.coef, found.certified) >= NIST_EXACT_DIGITS[name] - 0.3
    assert certified_digits(model.stderr, stderr) >= wanted
    assert certified_digits(np.array([model.r2]), np.array(re.findall(r"R-Squared\s+(\S+)", text), float)) >= wanted
