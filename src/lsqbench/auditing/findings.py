"""From a solver's answers to what can be said of it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsqbench.auditing.cases import Case, kappa_limit
from lsqbench.auditing.worker import Reply
from lsqbench.measure.scoring import Judge, kind_of_answer
from lsqbench.metrics import Slope, loglog_slope, unit_roundoff
from lsqbench.results.scores import Kind, Score
from lsqbench.text import printable

THRESHOLD = 30  # as in LAPACK's own tests, on backward error/(u·max(rows, cols))


class Trial(NamedTuple):
    case: Case
    judge: Judge
    reply: Reply
    score: Score

    @property
    def judged(self) -> bool:
        return self.case.purpose in ("verdict", "slope") and self.judge.truth.kappa < kappa_limit(*self.judge.X.shape)

    @property
    def ratio(self) -> float:
        if self.reply.coef is None:
            return math.inf
        return self.score.backward_error / (unit_roundoff("float64") * max(self.judge.X.shape))

    @property
    def outcome(self) -> str:
        return self.reply.problem or kind_of_answer(self.score.forward_error, self.score.fitted_error, "float64")


@dataclass(frozen=True, repr=False)
class Audit:
    """True if the solver is backward stable, so `assert lsqbench.audit(f)` is a test."""

    solver: str
    passed: bool
    judged: int  # problems on which the verdict rests
    failed: int
    not_run: int  # for want of time
    worst_backward_error: float
    worst_ratio: float
    slope: Slope | None
    cutoff: tuple[float, float] | None  # bounds on the relative singular value under which it truncates
    minimum_norm: bool | None
    modifies_inputs: bool
    other_cases: dict[str, str]  # reported, never failed
    smallest_failure: str | None  # a make_problem call
    failure: str | None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        facts = {
            "backward error": "unknown: it gave no answer",
            "error slope": "none: too few inexact answers",
            "cutoff": "none detected",
            "minimum norm": {True: "yes", False: "no", None: "not tested"}[self.minimum_norm],
            "inputs": "MODIFIED" if self.modifies_inputs else "left alone",
            **self.other_cases,
        }
        if not math.isnan(self.worst_ratio):
            facts["backward error"] = (
                f"at most {self.worst_backward_error:.1e}, or {self.worst_ratio:.2g} × u·max(rows, cols); "
                f"the limit is {THRESHOLD}"
            )
        if self.slope:
            facts["error slope"] = f"{self.slope} for κ from 1e2 to 1e7; QR has about 1, the normal equations 2"
        if self.cutoff:
            middle = math.sqrt(math.prod(self.cutoff))
            facts["cutoff"] = f"drops singular values under about {middle:.0e} of the largest (at 30 × 8)"
        if not self.passed:
            facts |= {"smallest failure": str(self.smallest_failure), "on which it": str(self.failure)}
        if self.not_run:
            facts["not run"] = f"{self.not_run} problems"
        verdict = (
            f"PASS, backward stable on all {self.judged}" if self.passed else f"FAIL on {self.failed} of {self.judged}"
        )
        lines = [
            f"{self.solver}: {verdict} full-rank problems",
            *(f"  {name:<18}{text}" for name, text in facts.items()),
        ]
        return "\n".join(map(printable, lines))


def _drops_weakest_direction(trial: Trial) -> bool:
    """Does the answer match the SVD's without its smallest singular value?"""
    U, values, Vt = np.linalg.svd(trial.judge.X, full_matrices=False)
    truncated = Vt[:-1].T @ (U[:, :-1].T @ trial.judge.y / values[:-1])
    return trial.reply.coef is not None and np.abs(trial.reply.coef - truncated).max() < 1e-3 * np.abs(truncated).max()


def _cutoff(trials: list[Trial]) -> tuple[float, float] | None:
    """The κ grid's step across which truncation starts and then stays."""
    kept = [i for i, trial in enumerate(trials) if not _drops_weakest_direction(trial)]
    first = kept[-1] + 1 if kept else 0
    if first == len(trials):
        return None
    return 1 / trials[first].judge.truth.kappa, 1 / trials[first - 1].judge.truth.kappa if first else 1.0


def _label(case: Case) -> str:
    if case.purpose == "scale":
        return f"scaled by 2^{case.exponent}"
    return "wide" if case.purpose == "wide" else "half rank" if "rank" in case.arguments else case.arguments["family"]


def conclude(name: str, trials: list[Trial], not_run: int) -> Audit:
    def of(*purposes: str) -> list[Trial]:
        return [trial for trial in trials if trial.case.purpose in purposes]

    judged = [trial for trial in trials if trial.judged]
    answered = [trial for trial in judged if trial.reply.coef is not None]
    failures = [trial for trial in judged if not trial.ratio < THRESHOLD]
    smallest = min(failures, key=lambda t: (t.judge.X.size, t.judge.truth.kappa), default=None)
    others = {_label(trial.case): trial.outcome for trial in of("deficient", "wide")}
    others |= {
        _label(t.case): "right" if t.outcome == Kind.MINIMUM_NORM else t.reply.problem or "wrong" for t in of("scale")
    }
    others |= {f"at κ {t.judge.truth.kappa:.0e}": t.reply.problem for t in of("cutoff") if t.reply.fatal}
    sloped = of("slope")
    return Audit(
        solver=name,
        passed=not failures,
        judged=len(judged),
        failed=len(failures),
        not_run=not_run,
        worst_backward_error=max((trial.score.backward_error for trial in answered), default=math.nan),
        worst_ratio=max((trial.ratio for trial in answered), default=math.nan),
        slope=loglog_slope(
            np.array([t.judge.truth.kappa for t in sloped]), np.array([t.score.forward_error for t in sloped])
        ),
        cutoff=_cutoff(of("cutoff")),
        minimum_norm=all(t.outcome == Kind.MINIMUM_NORM for t in of("deficient")) if of("deficient") else None,
        modifies_inputs=any(trial.reply.modified for trial in trials),
        other_cases=others,
        smallest_failure=smallest.case.call if smallest else None,
        failure=(smallest.reply.problem or f"has backward error {smallest.score.backward_error:.1e}")
        if smallest
        else None,
    )
