"""Draw many figures, on several processes where that pays."""

from collections.abc import Collection, Mapping
from functools import partial

from lsqbench.interpreters import Interpreters, usable_cores
from lsqbench.plotting.style import Style
from lsqbench.report.figures import Shown, show
from lsqbench.results.folder import Results
from lsqbench.results.table import NoData
from lsqbench.topics import exhibits

Jobs = Mapping[str, Collection[str]]  # by exhibit: the formats in which its figure is wanted
Outcomes = dict[str, Shown | NoData]


def _render(results: Results, style: Style, name: str, formats: Collection[str]) -> Shown | NoData:
    try:
        return show(results, exhibits()[name], style, formats)
    except NoData as missing:
        return missing


def render(results: Results, style: Style, jobs: Jobs) -> Outcomes:
    """In the order of the jobs."""
    figures, one = sum(map(bool, jobs.values())), partial(_render, results, style)
    if min(figures, len(list(results.folder.glob("*.csv")))) <= 4:  # too few to repay starting processes
        return dict(zip(jobs, map(one, jobs, jobs.values()), strict=True))
    with Interpreters(min(4, usable_cores())) as processes:
        return dict(zip(jobs, processes.map(one, jobs, jobs.values()), strict=True))
