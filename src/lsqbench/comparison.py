"""Every solver on the user's own data, and a plain verdict."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from lsqbench import metrics
from lsqbench.exact.reference import require_within_reach
from lsqbench.inputs import Floats, as_regression, column_names, largest_magnitudes
from lsqbench.regression import fit
from lsqbench.solvers.refined.scaled import lengths
from lsqbench.scoring import Attempt, Judge, Score, attempt, forward_score, warm_up
from lsqbench.solvers.external import Function, choose_solvers
from lsqbench.text import printable
from lsqbench.timing import settle

_NOTABLE_KAPPA = 1e3  # under this, even the normal equations keep ten digits
_HOPELESS_GRAM = 2000  # columns past which it is not worth waiting to see a wide problem fail


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Sequence[Score]):
    """A `Score` per solver, by position or by name, and the facts about the problem."""

    scores: list[Score]
    rows: int
    cols: int
    rank: int
    kappa: float
    kappa_unit: float
    exact: bool  # False if rank, κ and `coef` come from the refined solver
    names: list[str]
    coef: Floats
    answers: dict[str, Floats]  # each solver's own coefficients
    safe: list[str]  # solvers that kept at least half of their digits
    troublesome: list[str]  # columns
    verdict: list[str]

    def __len__(self) -> int:
        return len(self.scores)

    @overload
    def __getitem__(self, key: int | str) -> Score: ...
    @overload
    def __getitem__(self, key: slice) -> list[Score]: ...
    def __getitem__(self, key: int | str | slice) -> Score | list[Score]:
        return {score.solver: score for score in self.scores}[key] if isinstance(key, str) else self.scores[key]

    def __repr__(self) -> str:
        lines = [f"{'solver':<18} {'digits':>6} {'backward':>9} {'rank':>5} {'seconds':>9}  status"]
        for s in self.scores:
            rank = "" if s.rank is None else s.rank
            lines.append(
                f"{s.solver:<18} {s.digits:>6.1f} {s.backward_error:>9.1e} {rank:>5} {s.seconds:>9.1e}  {s.status}"
            )
        return "\n".join(map(printable, [*lines, *self.verdict]))


def compare(
    X: ArrayLike,
    y: ArrayLike,
    solvers: Sequence[str | Function] | None = None,
    *,
    exact: bool = True,
    names: Sequence[str] | None = None,
    progress: Callable[[str], object] = lambda step: None,
) -> Comparison:
    """Score each solver against the exact solution. X is used as given.

    Names in `solvers` narrow the field, and functions join it. With `exact=False`, for problems too
    large for the exact reference, digits are counted against `refined`.
    """
    design, target = as_regression(X, y)
    rows, cols = design.shape
    labels = list(names or column_names(X) or (f"x{j}" for j in range(cols)))
    if len(labels) != cols:
        raise ValueError(f"names has {len(labels)} entries but X has {cols} columns")
    if exact:
        require_within_reach(rows, cols, "Go on without it with --no-exact (exact=False in Python)")

    attempts = {}
    for solver in choose_solvers(solvers):
        progress(solver.name)
        if solver.forms_gram and cols > max(rows, _HOPELESS_GRAM):
            attempts[solver.name] = Attempt("skipped", note=f"XᵀX would be {cols} × {cols}, and singular")
            continue
        if solver.streams:
            attempt(solver, design, target)  # compiles whichever kernels this input needs
            if design.size > 500_000:
                settle()
        else:
            warm_up(solver)
        result = attempt(solver, design, target)
        # A first call pays for cold caches, which matters only if it was short.
        attempts[solver.name] = attempt(solver, design, target, 0.005) if result.seconds < 0.02 else result

    progress("exact solution" if exact else "refined solution")
    model = fit(design.astype(np.float64, copy=False), target)
    if exact:
        judge = Judge(design, target)
        scores = [judge.score(name, result) for name, result in attempts.items()]
    else:
        sizes = largest_magnitudes(design)
        scores = [forward_score(name, result, model.coef, model.rank, sizes) for name, result in attempts.items()]
    truth = judge.truth if exact else model

    enough = round(-math.log10(metrics.unit_roundoff(target.dtype)) / 2)
    safe = [score.solver for score in scores if score.digits >= enough]
    causes = list(_causes(design, truth.rank, truth.kappa, truth.kappa_unit, model.rank, model.dependent_columns))
    verdict = [
        *_judgement(scores, safe, enough),
        *(text.format(_listed(labels, blamed)) for text, blamed in causes),
    ]
    return Comparison(
        scores=scores,
        rows=rows,
        cols=cols,
        rank=truth.rank,
        kappa=truth.kappa,
        kappa_unit=truth.kappa_unit,
        exact=exact,
        names=labels,
        coef=truth.coef,
        answers={name: result.coef for name, result in attempts.items() if result.coef is not None},
        safe=safe,
        troublesome=[labels[j] for j in sorted({j for _, blamed in causes for j in blamed})],
        verdict=verdict if causes else [*verdict, "No column causes trouble: the problem is well conditioned."],
    )


def _judgement(scores: list[Score], safe: list[str], enough: int) -> Iterator[str]:
    yield f"Safe here, with at least {enough} correct digits: {', '.join(safe) or 'none'}."
    unsafe = [score for score in scores if score.solver not in safe and score.status != "skipped"]
    if unsafe:
        reasons = (f"{s.solver} ({s.status if math.isnan(s.digits) else f'{s.digits:.1f} digits'})" for s in unsafe)
        yield f"Not safe: {', '.join(reasons)}."


def _listed(labels: list[str], chosen: Sequence[int]) -> str:
    more = f" and {len(chosen) - 12} more" if len(chosen) > 12 else ""
    return ", ".join(labels[j] for j in chosen[:12]) + more


def _causes(
    X: Floats, rank: int, kappa: float, kappa_unit: float, numerical_rank: int, dependent: Sequence[int | str]
) -> Iterator[tuple[str, list[int]]]:
    """Sentences with a place for column names, and those columns."""
    rows, cols = X.shape
    sizes = lengths(X, 0)
    if rank == rows < cols:
        yield (
            "There are more columns than rows, so many coefficients fit exactly; these are the shortest.",
            [],
        )
    elif numerical_rank < rank:
        yield (
            "These columns are dependent but for rounding: {}. The exact solution fits that rounding and means "
            "little, so solvers that truncate it score low for doing the sensible thing. Drop one of them.",
            list(map(int, dependent)),
        )
    elif rank < cols:
        yield "These columns are dependent, so the solution is not unique: {}.", list(map(int, dependent))
    elif kappa_unit > _NOTABLE_KAPPA:
        weakest = np.abs(metrics.normalised_svd(with_unit_columns(X))[1][-1])
        blamed = [int(j) for j in np.argsort(-weakest) if weakest[j] > 0.1 * weakest.max()]
        yield (
            "These columns are nearly collinear, the worst first: {}. Centring helps if one is the intercept.",
            blamed,
        )
    if rank == cols and kappa > _NOTABLE_KAPPA and kappa > 30 * kappa_unit:
        extremes = [int(sizes.argmax()), int(sizes.argmin())]
        yield (
            "Units inflate κ, which misleads solvers with a cutoff. The longest and shortest columns: {}.",
            extremes,
        )
