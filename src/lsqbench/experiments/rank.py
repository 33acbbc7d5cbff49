"""What does each solver do when the solution is not unique?"""

from collections.abc import Iterator
from typing import Any

from lsqbench.experiments.study import Study
from lsqbench.scoring import kind_of_answer
from lsqbench.table import Row


def _outcome(row: Row) -> str:
    if row["status"] not in ("ok", "truncated"):
        return row["status"]
    return kind_of_answer(row["forward_error"], row["fitted_error"], row["dtype"])


def rank(study: Study) -> Iterator[Row]:
    cols = min(study.rows, study.cols)
    rows = max(study.rows, study.cols, cols + 1)
    tall = {"rows": rows, "cols": cols, "residual": 0.1}
    cases: dict[str, dict[str, Any]] = {
        "repeated column": {"family": "repeated-column", **tall},
        "dummy trap": {"family": "dummy-trap", **tall},
        "half rank": {"family": "geometric", "rank": cols // 2, **tall},
        "wide": {"family": "geometric", "rows": cols, "cols": min(rows, 3 * cols)},
    }
    study.warm_up(study.dtypes[0])
    for case, options in cases.items():
        for seed in study.seed_range(5, quick=3):
            for row in study.measure(kappa=10.0, seed=seed, dtype=study.dtypes[0], **options):
                yield {"case": case, **row, "outcome": _outcome(row)}
