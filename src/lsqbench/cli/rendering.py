"""Draw many figures, on several processes where that pays.

These only compute, so killing them harms nothing. A process pool would leave named semaphores behind.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from lsqbench.plotting.style import Style
from lsqbench.processes import python_calling
from lsqbench.report.figures import Shown, show
from lsqbench.results.folder import Results
from lsqbench.results.table import NoData
from lsqbench.topics import exhibits

Jobs = Mapping[str, Collection[str]]  # by exhibit: the formats in which its figure is wanted
Outcomes = dict[str, Shown | NoData]


def _render(results: Results, style: Style, jobs: Jobs) -> Outcomes:
    outcomes: Outcomes = {}
    for name, formats in jobs.items():
        try:
            outcomes[name] = show(results, exhibits()[name], style, formats)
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


def _render_apart(results: Results, style: Style, jobs: Jobs) -> Outcomes:
    request = pickle.dumps((results, style, jobs))
    done = subprocess.run(python_calling(__name__, _serve.__name__), input=request, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise ChildProcessError(f"the process that drew {', '.join(jobs)} ended with status {done.returncode}")
    reply = pickle.loads(done.stdout)
    if isinstance(reply, Exception):
        raise reply
    return reply


def render(results: Results, style: Style, jobs: Jobs) -> Outcomes:
    """In the order of the jobs."""
    figures = sum(map(bool, jobs.values()))
    if min(figures, len(list(results.folder.glob("*.csv")))) <= 4:  # too few to repay starting processes
        return _render(results, style, jobs)
    count, order = min(4, os.cpu_count() or 1), sorted(jobs.items(), key=lambda job: len(job[1]))
    with ThreadPoolExecutor(count) as threads:
        shares = threads.map(partial(_render_apart, results, style), (dict(order[i::count]) for i in range(count)))
        outcomes = {name: outcome for share in shares for name, outcome in share.items()}
    return {name: outcomes[name] for name in jobs}
