"""Each contender's speed on each shape, relative to LAPACK's best."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import FormatStrFormatter, LogLocator

from lsqbench.inputs import Floats
from lsqbench.plotting.canvas import SERIES, Canvas
from lsqbench.plotting.exhibit import Chart, Words
from lsqbench.plotting.view import View
from lsqbench.prose import counted, joined, span
from lsqbench.results.table import Table
from lsqbench.topics.speed import SPEED

_ROUTES = ("gels", "geqrt", "tpqrt")


def _shapes(own: Table) -> list[str]:
    return [f"{rows:.0f} × {cols:.0f}" for rows, cols in zip(own["rows"], own["cols"], strict=True)]


def _findings(view: View, rows: Table, best: Floats) -> Iterator[str]:
    """For one count of threads. Each range of speeds starts with the worst shape."""
    for name, own in rows.groups("solver"):
        speeds = best / own["seconds"]
        if np.isnan(speeds).any():
            yield f"{view.label(name)} fails on {counted(np.isnan(speeds).sum(), 'shape')}"
        else:
            yield f"{view.label(name)} {span(speeds)}"


def speed(canvas: Canvas) -> Words:
    table = canvas.results[SPEED]
    is_route = np.isin(table["solver"], _ROUTES)
    routes, races = table.keep(is_route), dict(canvas.of_solvers(table.keep(~is_route)).groups("threads"))
    findings = []
    for ax, (threads, rows) in zip(
        canvas.panels(len(races), 0.55, sharex=True, sharey=True), races.items(), strict=True
    ):
        best = np.fmin.reduce([own["seconds"] for _, own in routes.where(threads=threads).groups("solver")])
        canvas.axes(ax, "speed, best LAPACK route = 1", log="x", title=counted(threads, "thread"))
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=12))
        ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        ax.axvline(1, color="0.35", zorder=1)
        for name, own in rows.groups("solver"):
            canvas.points(ax, best / own["seconds"], range(len(own)), canvas.label(name), **canvas.look(name))
        bar = SERIES[1] | {"marker": "|", "markersize": canvas.style.font_size}
        canvas.points(ax, best / own["limit_seconds"], range(len(own)), "estimated limit for QR", **bar)
        canvas.name_rows(ax, _shapes(own))
        ranges = list(_findings(canvas, rows, best))
        findings.append(f"On {counted(threads, 'thread')}, from the worst shape to the best: {joined(ranges)}.")
    if "householder" in canvas.solvers:
        ours = table.where(solver="householder")
        shares = span(ours["limit_seconds"] / ours["seconds"], "{:.0%}".format)
        findings.append(f"The speed of {canvas.label('householder')} is {shares} of the estimated limit.")
    return Words(
        "Speed relative to the fastest of LAPACK's QR routines gels, geqrt and tpqrt, each at its best block size. The "
        "limit is only an estimate, which a solver can pass: the slower of reading the data from memory once, and "
        "doing QR's flops at the rate of a matrix product.",
        findings,
        f"Times the speed of LAPACK's best QR, on {counted(threads, 'thread')}: {joined(ranges[:2])}.",
    )


EXHIBITS = (Chart("speed", "How fast can QR be?", speed),)
