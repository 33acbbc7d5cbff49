"""Grade the user's own solver."""

import time
from contextlib import closing

from lsqbench.auditing.cases import all_cases
from lsqbench.auditing.findings import Audit, Trial, conclude
from lsqbench.auditing.worker import Worker
from lsqbench.inputs import require_real
from lsqbench.measure.attempts import Attempt
from lsqbench.measure.scoring import Judge
from lsqbench.results.scores import Status
from lsqbench.solvers.external import Function


def audit(solver: Function | str, seconds: float = 18.0) -> Audit:
    """Is `solver(X, y)`, or the one named as "module:function", backward stable?

    It runs in another process, for about `seconds` at most. A sixth of that is the patience for
    one call; loading and the first call, which may compile, share five sixths.
    """
    if not (callable(solver) or isinstance(solver, str)):
        raise TypeError(f"solver must be a function or 'module:function', not {solver!r}")
    require_real("seconds", seconds, 1)
    name = solver if isinstance(solver, str) else getattr(solver, "__name__", type(solver).__name__)
    patience, cases, trials = seconds / 6, all_cases(), list[Trial]()
    last_start = time.monotonic() + seconds - patience
    with closing(Worker(solver, seconds - patience)) as worker:
        for case in cases:
            if trials and time.monotonic() > last_start:
                break
            problem = case.build()
            wait = patience if trials else max(patience, last_start - time.monotonic())
            reply, judge = worker.ask((problem.X, problem.y), wait), Judge(problem.X, problem.y)
            trials.append(Trial(case, judge, reply, judge.score(name, Attempt(Status.ERROR, reply.coef))))
            if reply.fatal:
                break
    return conclude(name, trials, len(cases) - len(trials))
