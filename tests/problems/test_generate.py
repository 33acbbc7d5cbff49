import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

import lsqbench
from lsqbench.exact.reference import Reference
from lsqbench.problems.families import FAMILIES, FULL_RANK, most_columns


@pytest.mark.parametrize("family", FULL_RANK)
@pytest.mark.parametrize("kappa", [10, 1e5, 1e12])
def test_kappa_is_near_its_target(family, kappa):
    X = lsqbench.make_problem(200, most_columns(family, 12, kappa), kappa, family).X
    assert lsqbench.condition_number(X) == pytest.approx(
        kappa, rel=1e-3 if FAMILIES[family].kind == "spectrum" else 0.5
    )


@pytest.mark.parametrize("family", ["heavy-rows", "timestamps", "gaussian-kernel", "hilbert", "shaw"])
@pytest.mark.parametrize("kappa", [1e5, 1e12])
def test_the_harder_families_come_near_their_kappa(family, kappa):
    problem = lsqbench.make_problem(200, most_columns(family, 20, kappa), kappa, family)
    assert 0.05 * kappa < Reference(problem.X, problem.y).kappa_unit < 2 * kappa


def test_hilberts_matrix_is_scipys():
    np.testing.assert_array_equal(lsqbench.make_problem(9, 4, family="hilbert").X, scipy.linalg.hilbert(9)[:, :4])


@pytest.mark.parametrize("family", FAMILIES)
@given(residual=st.floats(1e-6, 100), seed=st.integers(0, 99), cols=st.integers(2, 7))
def test_the_residual_has_its_size_and_the_seed_repeats(family, residual, seed, cols):
    problem, again, other = (
        lsqbench.make_problem(30, cols, 50, family, residual=residual, seed=s) for s in (seed, seed, 100)
    )
    fitted = problem.X @ lsqbench.exact_solution(problem.X, problem.y)
    assert np.linalg.norm(problem.y - fitted) / np.linalg.norm(fitted) == pytest.approx(residual, rel=1e-6)
    assert problem.y.tobytes() + problem.X.tobytes() == again.y.tobytes() + again.X.tobytes()
    assert (problem.y != other.y).any()


@pytest.mark.parametrize("family", FULL_RANK)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@given(rank=st.integers(0, 6), cols=st.integers(6, 20), kappa=st.sampled_from([1, 1e4]))
def test_a_chosen_rank_is_exact(family, dtype, rank, cols, kappa):
    problem = lsqbench.make_problem(12, cols, kappa, family, rank=rank, dtype=dtype)
    assert (problem.X.shape, problem.X.dtype, problem.y.dtype) == ((12, cols), dtype, dtype)
    assert Reference(problem.X, problem.y).rank == rank


@pytest.mark.parametrize("family", ["repeated-column", "dummy-trap"])
def test_rank_deficient_families_lack_one(family):
    problem = lsqbench.make_problem(30, 8, family=family, dtype="float32")
    assert Reference(problem.X, problem.y).rank == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 0}, "rows must be at least 1"),
        ({"cols": 2.5}, "cols must be a whole number"),
        ({"kappa": 0.5}, "kappa must be finite and at least 1"),
        ({"residual": np.nan}, "residual must be finite"),
        ({"family": "nope"}, "choose from: geometric"),
        ({"dtype": "int32"}, "choose from: float64, float32"),
        ({"rank": 9}, "rank must be at most"),
        ({"rows": 3, "residual": 1}, "residual must be 0 here"),
        ({"rows": 3, "family": "kahan"}, "needs rows of at least 4"),
        ({"rows": 10**13}, "GB of memory"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lsqbench.make_problem(**{"rows": 10, "cols": 4} | options)
