"""The user's own solver, named as module:function."""

import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np

from lsqbench.errors import unknown_name
from lsqbench.inputs import Floats, as_floats
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.registry import SOLVERS, Solver, members
from lsqbench.traits import Group

Function = Callable[[Floats, Floats], Any]


def load_function(name: str) -> Function:
    """From the current folder or the environment."""
    if ":" not in name:
        raise ValueError(f"cannot load {name!r}: it is not of the form module:function")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    module, _, attribute = name.rpartition(":")
    try:
        with redirect_stdout(sys.stderr):
            function = pkgutil.resolve_name(f"{module.removesuffix('.py')}:{attribute}")
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise ValueError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise ValueError(f"cannot load {name}: it is a {type(function).__name__}, not a function")
    return function


def coefficients_from(function: Function, X: Floats, y: Floats) -> Floats:
    """Call it. It may return the coefficients, or a tuple that starts with them."""
    with redirect_stdout(sys.stderr):
        result = function(X, y)
    coef = as_floats("the solver's result", result[0] if isinstance(result, tuple) else result)
    if coef.size != X.shape[1]:
        raise ValueError(f"the solver returned shape {coef.shape} for {X.shape[1]} columns")
    return np.array(coef).reshape(-1)


def _on_copies(function: Function, X: Floats, y: Floats) -> Answer:
    return Answer(coefficients_from(function, X.copy(), y.copy()))


def choose_solvers(choices: Sequence[str | Function] | str | None, default: Group = Group.ALL) -> list[Solver]:
    """Registered names and groups take the place of the `default` field; the user's own functions join it."""
    registered, own = list[str](), {}
    for choice in [choices] if isinstance(choices, str) or callable(choices) else choices or ():
        if callable(choice):
            name = getattr(choice, "__name__", "function")
            while name in SOLVERS or name in own:
                name += "'"
            own[name] = choice
        elif isinstance(choice, str) and ":" in choice:
            own[choice] = load_function(choice)
        elif choice in list(Group):
            registered += members(Group(choice))
        elif choice in list(SOLVERS):
            registered.append(choice)
        else:
            raise unknown_name("solver", choice, [*SOLVERS, *Group])
    joined = (Solver(name, partial(_on_copies, f), "the user's own", guest=f) for name, f in own.items())
    return [*(SOLVERS[name] for name in dict.fromkeys(registered or members(default))), *joined]
