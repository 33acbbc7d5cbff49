"""Everyday preprocessing that leaves a direction of mere rounding noise.

Each recipe returns features, new rows that are a little off their dependency, and the features' true rank once
centred. A solver that has fitted the noise predicts nonsense on those rows.
"""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


def _with_new_rows(rng, X, rank):
    scale = np.where(X.std(axis=0) > 1e-6, X.std(axis=0), 1)
    return X, (X[:20] + 0.1 * scale * rng.standard_normal(X[:20].shape)).astype(X.dtype), rank


def _rows(rng):
    return int(rng.choice([30, 120, 1000]))


def difference_standardised(rng):
    first = rng.normal(10 ** rng.uniform(1, 5), 10, _rows(rng))
    second = first + rng.normal(5, 3, len(first))
    return _with_new_rows(rng, StandardScaler().fit_transform(np.c_[first, second, second - first]), 2)


def unix_times_standardised(rng):
    start = 1.7e9 + 10 ** rng.uniform(3, 6) * rng.random(_rows(rng))
    duration = rng.uniform(10, 900, len(start))
    return _with_new_rows(rng, StandardScaler().fit_transform(np.c_[start, start + duration, duration]), 2)


def fourier_terms(rng):
    months = rng.integers(700) + np.arange(12 * rng.choice([2, 3, 10, 20]))
    angles = 2 * np.pi / 12 * np.outer(months, np.arange(1, 7))
    return _with_new_rows(rng, np.c_[np.sin(angles), np.cos(angles)], 11)


def principal_components_of_dummies(rng):
    levels = rng.integers(3, 8)
    dummies = np.eye(levels)[np.r_[:levels, rng.integers(levels, size=_rows(rng))]]
    return _with_new_rows(rng, PCA().fit_transform(np.c_[dummies, rng.standard_normal(len(dummies))]), levels)


def _low_rank(rng, rows):
    rank = rng.integers(2, 7)
    return rng.standard_normal((rows, rank)) @ rng.standard_normal((rank, rank + rng.integers(1, 15))), rank


def saved_with_15_digits(rng):
    X, rank = _low_rank(rng, _rows(rng))
    return _with_new_rows(rng, np.char.mod("%.15g", X).astype(float), rank)


def saved_with_9_digits(rng):
    X, rank = _low_rank(rng, _rows(rng))
    return _with_new_rows(rng, np.char.mod("%.9g", X).astype(float), rank)


def shares_that_add_up_to_one(rng):
    X = rng.dirichlet(np.ones(rng.integers(3, 7)), _rows(rng))
    return _with_new_rows(rng, X, X.shape[1] - 1)


def wide_centred(rng):
    X = rng.normal(rng.uniform(0, 30), 1, (rng.integers(5, 40), rng.integers(100, 400)))
    return _with_new_rows(rng, X - X.mean(axis=0), len(X) - 1)


def float32_low_rank(rng):
    X, rank = _low_rank(rng, int(rng.choice([10, 30, 500])))
    return _with_new_rows(rng, X.astype(rng.choice(["<f4", ">f4"])), rank)


STORED_NOISE = [saved_with_15_digits, wide_centred, float32_low_rank]  # which even `solve` sees through
RECIPES = [
    *STORED_NOISE,
    difference_standardised,
    unix_times_standardised,
    fourier_terms,
    principal_components_of_dummies,
    saved_with_9_digits,
    shares_that_add_up_to_one,
]


def regression(recipe, rng):
    """Features, a target, new rows and the rank."""
    X, new, rank = recipe(rng)
    y = rng.normal(0, 3) + X @ rng.standard_normal(X.shape[1]) + rng.choice([1e-3, 1]) * rng.standard_normal(len(X))
    return X, y.astype(X.dtype), new, rank
