"""Draw many figures, on several processes where that pays.

These only compute, so killing them harms nothing. A process pool would leave named semaphores behind.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from lsqbench.figures import render_figure
from lsqbench.figures.style import Style
from lsqbench.processes import python_calling
from lsqbench.results import Results
from lsqbench.table import NoData

Outcomes = dict[str, dict[str, bytes] | NoData]  # by figure: its files by suffix, or what is missing


def _render(results: Results, style: Style, names: Sequence[str]) -> Outcomes:
    outcomes: Outcomes = {}
    for name in names:
        try:
            outcomes[name] = render_figure(results, name, style)
        except NoData as missing:
            outcomes[name] = missing
    return outcomes


def _serve() -> None:
    reply: Outcomes | Exception
    try:
        reply = _render(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        reply = error
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        pickle.dump(reply, pipe)


def _render_apart(results: Results, style: Style, names: Sequence[str]) -> Outcomes:
    request = pickle.dumps((results, style, names))
    done = subprocess.run(python_calling(__name__, _serve.__name__), input=request, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise ChildProcessError(f"the process that drew {', '.join(names)} ended with status {done.returncode}")
    reply = pickle.loads(done.stdout)
    if isinstance(reply, Exception):
        raise reply
    return reply


def render_figures(results: Results, style: Style, names: Sequence[str]) -> Outcomes:
    if min(len(names), len(list(results.folder.glob("*.csv")))) <= 4:  # too few to repay starting processes
        return _render(results, style, names)
    count = min(4, os.cpu_count() or 1)
    with ThreadPoolExecutor(count) as threads:
        shares = threads.map(partial(_render_apart, results, style), (names[i::count] for i in range(count)))
        return {name: outcome for share in shares for name, outcome in share.items()}
