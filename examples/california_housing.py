"""The lecture's California Housing exercise, with the digits that each method got right.

    python examples/california_housing.py [cal_housing.data]

Without a file it fetches the data through scikit-learn. The data are Pace and Barry's (1997),
from the 1990 US census.
"""

import argparse

import numpy as np
from sklearn.datasets import fetch_california_housing
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import train_test_split

import lsqbench


def load(path: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The features and target in scikit-learn's form."""
    if path is None:
        return fetch_california_housing(return_X_y=True)
    longitude, latitude, age, rooms, bedrooms, people, households, income, value = np.loadtxt(path, delimiter=",").T
    features = [
        income,
        age,
        rooms / households,
        bedrooms / households,
        people,
        people / households,
        latitude,
        longitude,
    ]
    return np.column_stack(features), value / 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?")
    try:
        features, y = load(parser.parse_args().path)
    except (OSError, ValueError) as error:
        parser.error(f"cannot get the data: {error}")
    X = np.column_stack([np.ones(len(y)), features])
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=42)

    result = lsqbench.compare(X_train, y_train, solvers=["inverse", "solve", "sklearn", "refined"])
    print(f"{len(y_train)} rows to train on and {len(y_test)} to test on; kappa = {result.kappa:.3g}")
    print(f"{'solver':<10}{'test MSE':>10}{'test R2':>10}{'digits':>8}")
    for score in result:
        predicted = X_test @ result.answers[score.solver]
        mse, r2 = mean_squared_error(y_test, predicted), r2_score(y_test, predicted)
        print(f"{score.solver:<10}{mse:>10.6f}{r2:>10.6f}{score.digits:>8.1f}")


if __name__ == "__main__":
    main()
