"""Problems with known answers: three to work by hand, and Trefethen and Bau's polynomial."""

from collections.abc import Iterator

import numpy as np

from lsqbench.experiments.study import Study
from lsqbench.scoring import Judge, attempt
from lsqbench.table import Row

_POINTS = (((1, 1), (2, 2), (3, 2)), ((1, 2), (2, 3), (3, 5)), ((1, 1), (2, 2), (3, 2), (4, 3)))


def hand_examples(study: Study) -> Iterator[Row]:
    for points in _POINTS:
        x, y = np.array(points, float).T.copy()
        X = np.column_stack([np.ones(len(x)), x])
        slope = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
        setting = {
            "case": ", ".join(map(str, points)),
            "mean_x": x.mean(),
            "mean_y": y.mean(),
            "formula_slope": slope,
            "formula_intercept": y.mean() - slope * x.mean(),
            "true_rank": Judge(X, y).truth.rank,
        }
        for solver in study.field:
            result = attempt(solver, X, y)
            row = {"solver": solver.name, **setting, "status": result.status}
            # Column i of the hat matrix is the fit to the i-th unit vector.
            units = [attempt(solver, X, unit).coef for unit in np.eye(len(x))]
            row["trace"] = sum(np.nan if coef is None else X[i] @ coef for i, coef in enumerate(units))
            coef = np.full(2, np.nan) if result.coef is None else result.coef
            yield row | {
                "intercept": coef[0],
                "slope": coef[1],
                "gradient": np.abs(X.T @ (y - X @ coef)).max(),
            }


def polynomial(study: Study) -> Iterator[Row]:
    """Lecture 19 of Numerical Linear Algebra. y is scaled so that the last coefficient is 1."""
    t, beyond = np.arange(100) / 99, np.arange(47) / 40
    X, grid = np.vander(t, 15, increasing=True), np.vander(beyond, 15, increasing=True)
    judge = Judge(X, np.exp(np.sin(4 * t)) / 2006.787453080206)
    exact = judge.truth.coef
    summary = {"kappa": judge.truth.kappa, "exact_last": exact[-1]}
    for solver in study.field:
        result = attempt(solver, X, judge.y)
        coef = np.full(15, np.nan) if result.coef is None else result.coef
        score = judge.score(solver.name, result)
        # One row for the coefficients, then one for each point of the curve.
        yield {
            "solver": solver.name,
            "case": "coefficients",
            "status": score.status,
            **summary,
            "last": coef[-1],
            "digits": score.digits,
        }
        for point, value, truth in zip(beyond, grid @ coef, grid @ exact, strict=True):
            yield {"solver": solver.name, "case": "curve", "t": point, "value": value, "exact_value": truth}
