import json
import os
import sys
import time

import numpy as np
import pytest
import scipy.linalg

import lsqbench
from lsqbench import make_problem


def careless_qr(X, y):
    print("chatter")
    Q, R = np.linalg.qr(X)
    X[:] = 0
    return scipy.linalg.solve_triangular(R, Q.T @ y)


def test_the_svd_passes_and_its_cutoff_is_found():
    result = lsqbench.audit(np.linalg.lstsq)
    assert result
    assert result.cutoff[0] < np.finfo(float).eps * 30 < result.cutoff[1]
    assert (result.minimum_norm, result.modifies_inputs, result.not_run) == (True, False, 0)
    assert 0.6 < result.slope.value < 1.2


def test_what_lies_outside_the_verdict_is_reported_not_failed():
    result = lsqbench.audit(careless_qr)
    assert result
    assert (result.minimum_norm, result.modifies_inputs, result.cutoff) == (False, True, None)
    assert result.other_cases["wide"].startswith("raised")


@pytest.mark.parametrize(
    "solver",
    [
        lambda X, y: np.linalg.pinv(X.T @ X) @ (X.T @ y),
        lambda X, y: np.linalg.lstsq(X.astype("f4"), y.astype("f4")),
        lambda X, y: np.linalg.lstsq(X, y, rcond=1e-11),
    ],
    ids=["normal equations", "float32", "early cutoff"],
)
def test_an_unstable_solver_fails_with_a_problem_that_reproduces(solver):
    result = lsqbench.audit(solver)
    assert not result
    problem = eval(result.smallest_failure, {"make_problem": make_problem})
    assert problem.X.shape[0] == 6
    assert lsqbench.compare(problem.X, problem.y, ["refined", solver])[1].backward_error > 30 * 6 * 2.0**-53


@pytest.mark.parametrize(
    ("solver", "finding"),
    [
        (lambda X, y: time.sleep(999) if len(X) > 6 else np.linalg.lstsq(X, y), "hung"),
        (lambda X, y: os._exit(7), "status 7"),
        (lambda X, y: {}[0], "raised KeyError"),
        (lambda X, y: np.full(X.shape[1], np.nan), "NaN"),
    ],
)
def test_misbehaviour_is_a_finding(solver, finding):
    result = lsqbench.audit(solver, seconds=12)
    assert not result
    assert finding in result.failure


def test_exit_statuses(command, tmp_path):
    (tmp_path / "own.py").write_text("import numpy\nprint('hello')\ndef zero(X, y):\n    return 0 * X[0]\n")
    status, out, _ = command("audit", "own:zero", "--json")
    assert (status, json.loads(out)["passed"]) == (1, False)
    assert command("audit", "lsqbench:solve")[0] == 0
    for name in ("own:missing", "missing:zero", "own"):
        status, _, err = command("audit", name)
        assert status == 2
        assert "cannot load" in err


def test_a_path_object_on_the_import_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    assert lsqbench.audit(np.linalg.lstsq)
