import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import generators, rational, rational_pseudoinverse, rational_solution

import lsqbench
from lsqbench.exact.integers import exact_gram
from lsqbench.exact.reference import Reference
from lsqbench.exact.spectrum import condition_by_orthogonalising

sides = st.integers(1, 6)


@given(rng=generators, rows=sides, cols=sides, rank=st.integers(0, 6), spread=st.sampled_from([0, 20, 300]))
def test_any_shape_and_rank_against_fractions(rng, rows, cols, rank, spread):
    X = (
        rng.integers(-9, 9, (rows, rank))
        @ rng.integers(-9, 9, (rank, cols))
        * 2.0 ** rng.integers(-spread, spread + 1, cols)
    )
    y = rng.standard_normal(rows)
    np.testing.assert_array_equal(lsqbench.exact_solution(X, y), rational_solution(X, y))
    assert Reference(X, y).rank == np.trace(rational_pseudoinverse(X) @ rational(X))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=8, max_size=8))
def test_the_gram_matrix_of_any_floats_is_exact(values):
    A = np.reshape(values, (4, 2))
    integers, exponent = exact_gram(A)
    expected = rational(A).T @ rational(A) / rational(4).item() ** exponent
    assert [int(entry) for entry in integers.entries()] == expected.ravel().tolist()


def test_the_gram_matrix_is_exact_when_every_slice_is_full():
    rows, value = 2**18 + 5, 1 - 2.0**-53
    integers, exponent = exact_gram(np.full((rows, 1), value))
    assert int(integers[0, 0]) * rational(4).item() ** exponent == rows * rational(value).item() ** 2


@pytest.mark.parametrize(
    ("y", "expected"), [([1, 2, 2], [2 / 3, 1 / 2]), ([2, 3, 5], [1 / 3, 3 / 2]), ([1, 2, 2, 3], [1 / 2, 3 / 5])]
)
def test_lines_worked_by_hand(y, expected):
    assert lsqbench.exact_solution([[1, x + 1] for x in range(len(y))], y).tolist() == expected


def test_trefethen_and_baus_polynomial():
    t = np.arange(100) / 99
    X = np.vander(t, 15, increasing=True)
    # The last digits of exp and sin differ between platforms, and κ magnifies them.
    assert lsqbench.exact_solution(X, np.exp(np.sin(4 * t)) / 2006.787453080206)[-1] == pytest.approx(
        0.99999998394, abs=3e-8
    )
    assert lsqbench.condition_number(X) == pytest.approx(2.2718e10, rel=1e-4)


@pytest.mark.parametrize("epsilon", [0.5, 1e-8, 1e-20, 1e-200])
def test_condition_number_of_lauchlis_matrix(epsilon):
    X = np.vstack([np.ones(5), epsilon * np.eye(5)])
    expected = pytest.approx(math.sqrt(5 + epsilon**2) / epsilon, rel=1e-13)
    assert lsqbench.condition_number(X) == expected
    assert lsqbench.condition_number(X.T) == expected
    assert condition_by_orthogonalising(X) == expected


@pytest.mark.parametrize("X", [[[1, 2], [2, 4], [3, 6]], [[0.0]], [[1, 1, 1], [2, 2, 2]]])
def test_singular_is_infinite(X):
    assert lsqbench.condition_number(X) == math.inf


@pytest.mark.parametrize("shape", [(30, 4), (4, 9), (300, 220)])
def test_condition_numbers_agree_with_the_svd_where_that_is_accurate(shape):
    X = np.random.default_rng(0).standard_normal(shape) * np.geomspace(1, 50, shape[1])
    truth = Reference(X, X[:, 0])
    assert truth.kappa == pytest.approx(np.linalg.cond(X), rel=1e-9)
    assert truth.kappa_unit == pytest.approx(np.linalg.cond(X / np.linalg.norm(X, axis=0)), rel=1e-9)


def test_too_large_is_refused():
    with pytest.raises(ValueError, match="too large for the exact reference"):
        lsqbench.exact_solution(np.ones((1001, 1001)), np.ones(1001))
