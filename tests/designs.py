"""Generators of near-singular designs, by the answer that each kind needs. Each takes a generator and a precision."""

import numpy as np
from flint import fmpq
from scipy.stats import f

import lsqbench
from lsqbench.exact.integers import as_integers


def _size(rng, most_cols=12):
    cols = int(rng.integers(2, most_cols + 1))
    return cols + int(rng.choice([0, 1, 3, 10, 40, 200])), cols


def _points(rng, rows, start, span):
    return start + span * (np.linspace(0, 1, rows) if rng.random() < 0.5 else np.sort(rng.random(rows)))


# No gap, or too few powers for the spectrum to reach the rounding errors.


def powers_of_years(rng, dtype):
    rows, cols = _size(rng)
    return np.vander(
        np.round(_points(rng, rows, rng.integers(1900, 2000), rng.integers(10, 120))), cols, increasing=True
    )


def powers_of_timestamps(rng, dtype):
    rows, cols = _size(rng, 4 if dtype == "f4" else 9)
    return np.vander(_points(rng, rows, 1.7e9, 10 ** rng.uniform(2, 8.5)), cols, increasing=True)


def high_powers(rng, dtype):
    rows, cols = _size(rng, 19 if dtype == "f4" else 35)
    return np.vander(_points(rng, rows, *[(0, 1), (0, 100), (20, 5), (-1, 2)][rng.integers(4)]), cols, increasing=True)


def kernel(rng, dtype):
    rows, cols = rng.integers(5, 150), rng.integers(5, 60)
    distance = _points(rng, rows, 0, 1)[:, None] - np.linspace(0, 1, cols)
    return np.exp(-((distance / 10 ** rng.uniform(-1.3, 0.3)) ** 2))


def hilbert(rng, dtype):
    rows, cols = rng.integers(3, 40, 2)
    return 1 / (1 + np.add.outer(np.arange(rng.choice([rows, cols])), np.arange(cols)))


def surface(rng, dtype):
    rows, degree = rng.integers(30, 200), rng.integers(2, 5)
    a, b = (_points(rng, rows, *place) for place in [(37, 10 ** rng.uniform(-2, 0.5)), (-122, 0.4)])
    b = rng.permutation(b)
    return np.column_stack([a**i * b**j for i in range(degree + 1) for j in range(degree + 1 - i)])


def graded(rng, dtype):
    rows, cols = rng.integers(2, 40, 2)
    U, V = (np.linalg.qr(rng.standard_normal((n, min(rows, cols))))[0] for n in (rows, cols))
    return U * np.geomspace(1, 10 ** -rng.uniform(5, 20), min(rows, cols)) @ V.T


# A clear gap.


def dummy_trap(rng, dtype):
    rows, levels = rng.integers(12, 200), rng.integers(2, 6, 2)
    dummies = [np.eye(count)[rng.permutation(rows) % count] for count in levels]
    return np.column_stack([np.ones(rows), *dummies, rng.standard_normal((rows, 2))])


def total_of_parts(rng, dtype):
    rows, cols = _size(rng)
    parts = (rng.choice([0, 5]) + rng.standard_normal((rows + 3, cols))).astype(dtype)
    return np.column_stack([parts, parts[:, :2] @ rng.uniform(0.1, 2, 2).astype(dtype)])


def start_end_duration(rng, dtype):
    rows = rng.integers(8, 200)
    start, duration = _points(rng, rows, 1.7e9, 3e7), rng.uniform(1, 10 ** rng.uniform(1, 6), rows)
    return np.column_stack([np.ones(rows), start, start + duration, duration])


def low_rank_product(rng, dtype):
    rows, cols = rng.integers(6, 60, 2)
    rank = rng.integers(1, min(rows, cols) - 2)
    return rng.standard_normal((rows, rank)).astype(dtype) @ rng.standard_normal((rank, cols)).astype(dtype)


def centred_wide(rng, dtype):
    rows = rng.integers(3, 25)
    X = rng.standard_normal((rows, rows + rng.integers(1, 150))).astype(dtype)
    return X - X.mean(axis=0)


def centred_far_from_zero(rng, dtype):
    rows = rng.integers(3, 25)
    X = rng.normal(10 ** rng.uniform(0, 3), 1, (rows, rows + rng.integers(1, 300)))
    return X - X.mean(axis=0)


def repeated_rows(rng, dtype):
    rows = rng.integers(2, 20)
    return rng.standard_normal((rows, rows + rng.integers(4, 100)))[np.r_[:rows, rng.integers(rows, size=3)]]


def centred_with_a_row_at_the_mean(rng, dtype):
    t = np.linspace(0, 1, 2 * rng.integers(2, 20) + 1).astype(dtype)
    X = np.column_stack([t, 0.3 * t + 0.1, 1.7 * t - 0.7])
    return X - X.mean(axis=0)


# It only looks singular.


def heavy_rows(rng, dtype):
    rows, cols = _size(rng)
    X = rng.standard_normal((rows + 2, cols))
    for row in rng.choice(rows + 2, rng.integers(1, 4), replace=False):
        X[row] *= 10 ** rng.uniform(4, 20) * (rng.random(cols) < rng.choice([0.6, 2]))
    return X


def graded_rows(rng, dtype):
    rows, cols = _size(rng)
    return rng.standard_normal((rows, cols)) * 10 ** rng.uniform(0, 20, (rows, 1))


def heavy_rows_and_a_dummy_trap(rng, dtype):
    X = dummy_trap(rng, dtype)
    X[rng.choice(len(X), rng.integers(1, 4), replace=False)] *= 2.0 ** rng.integers(20, 67)
    return X


FADING = [powers_of_years, powers_of_timestamps, high_powers, kernel, hilbert, surface, graded]
WITH_A_GAP = [dummy_trap, total_of_parts, start_end_duration, low_rank_product, centred_wide, repeated_rows]
HEAVY = [heavy_rows, graded_rows, heavy_rows_and_a_dummy_trap]
KINDS = [*FADING, *WITH_A_GAP, centred_with_a_row_at_the_mean, centred_far_from_zero, *HEAVY]


def problem(kind, rng, dtype):
    """With or without uneven units; y is smooth, a combination of the columns, or neither, with or without noise."""
    X = kind(rng, dtype).astype(float)
    spread = 0 if np.abs(X).max() > 1e30 else rng.choice([0, 0, 8, 24])
    X = (X * 2.0 ** rng.integers(-spread, spread + 1, X.shape[1])).astype(dtype)
    t, sizes = np.linspace(-1, 1, len(X)), np.abs(X).max(axis=0).astype(float)
    signals = [
        np.sin(3 * t),
        np.polyval(rng.standard_normal(4), t),
        X @ (rng.standard_normal(len(sizes)) / (sizes + 1e-300)),
    ]
    y = signals[rng.integers(3)] + rng.choice([0, 0, 1e-6, 0.1, 10]) * rng.standard_normal(len(X))
    return X, y.astype(dtype)


def exact_residual(X, y, coef):
    """‖y − Xθ‖, with one rounding."""
    if not np.isfinite(coef).all():
        return np.inf
    (A, a), (v, b) = as_integers(np.column_stack([X, y])), as_integers(np.append(coef, -1)[:, None])
    squares = sum(entry * entry for entry in (A * v).entries()) * fmpq(4) ** (a + b)
    return (int(squares.p) / int(squares.q)) ** 0.5


@np.errstate(all="ignore")
def _numpys(X, y):
    """The residual and the rank of NumPy's better answer, on X or on X with unit columns."""
    sizes = np.linalg.norm(X.astype(float), axis=0)
    sizes[sizes == 0] = 1
    plain, unit = np.linalg.lstsq(X, y), np.linalg.lstsq(X / sizes, y)
    rivals = (plain[0], plain[2]), ((unit[0] / sizes).astype(y.dtype), unit[2])
    return min((exact_residual(X, y, coef), rank) for coef, rank in rivals)


def residual_limit(X, y):
    """Half as much again as NumPy's best, and half of y's digits."""
    return 1.5 * _numpys(X, y)[0] + np.finfo(y.dtype).eps ** 0.5 * np.linalg.norm(y.astype(float))


def fits(X, y, model):
    """The contract: θ is the exact solution rounded, or is within the limit, or is behind only by fitted noise.

    NumPy has fitted noise if it keeps more directions, and those are as small as rounding errors are. In float32 they
    must also fit no more of y than chance would.
    """
    residual = exact_residual(X, y, model.coef)
    if residual <= residual_limit(X, y) or (model.coef == lsqbench.exact_solution(X, y).astype(y.dtype)).all():
        return True
    best, rank = _numpys(X, y)
    extra, freedom = rank - model.rank, len(X) - rank
    if extra <= 0:
        return False
    values = np.linalg.svd(X / np.linalg.norm(X.astype(float), axis=0), compute_uv=False)
    rounding = max(1e-14, 2 * np.finfo(float).eps * X.shape[1]) * values[0] if X.itemsize == 8 else 8 * 2.0**-24
    rounding *= (X.shape[1] / min(X.shape)) ** 0.5  # the rule sees a square part of a wide X, with smaller values
    if X.itemsize == 8 or not freedom:
        return values[model.rank] < 2 * rounding
    return (
        values[model.rank] < 2 * rounding and f.sf((residual**2 / best**2 - 1) * freedom / extra, extra, freedom) > 1e-5
    )
