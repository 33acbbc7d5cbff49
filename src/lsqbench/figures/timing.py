"""Figures of time."""

import numpy as np
from matplotlib.ticker import NullLocator

from lsqbench.figures.canvas import SERIES, Canvas, label_powers
from lsqbench.figures.curves import KAPPA
from lsqbench.figures.palette import HEADLINE
from lsqbench.inputs import Floats
from lsqbench.table import NoData, Table

LAPACK_ROUTES = ("gels", "geqrt", "tpqrt")


def _threads(count: float) -> str:
    return f"{count:.0f} thread{'s' if count > 1 else ''}"


def runtime(canvas: Canvas) -> None:
    table = canvas.results["runtime"]
    solvers = canvas.solvers(table, (*HEADLINE, "householder-plain"))
    sweeps = {
        "kappa": ("kappa_target", KAPPA),
        "rows": ("rows", "rows $@rows$"),
        "cols": ("cols", "columns $@cols$"),
    }
    for ax, (sweep, (column, label)) in zip(canvas.panels(3, 0.47), sweeps.items(), strict=True):
        rows = table.where(sweep=sweep)
        height = "$@rows$" if sweep == "rows" else f"{rows.first('rows'):.0f}"
        width = "$@cols$" if sweep == "cols" else f"{rows.first('cols'):.0f}"
        canvas.axes(ax, label, f"seconds, {_threads(rows.first('threads'))}", title=f"{height} × {width}")
        label_powers(ax.xaxis, 4)
        for name in solvers:
            own = rows.where(solver=name)
            canvas.solver_line(ax, name, solvers, own[column], own["seconds"], _cost(table, name))
        times = rows.keep(np.isin(rows["solver"], solvers))["seconds"]
        if np.isfinite(times).any():  # whole decades, so that there are ticks to read
            ax.set_ylim(
                10 ** np.floor(np.log10(np.nanmin(times) / 1.3)),
                10 ** np.ceil(np.log10(1.2 * np.nanmax(times))),
            )


def _cost(table: Table, solver: str) -> str:
    """The leading flop count, which a tuned kernel's time would otherwise hide."""
    own = table.where(solver=solver, sweep="rows")
    factor = own["flops"][-1] / (own["rows"][-1] * own["cols"][-1] ** 2)
    tuned = ", tuned" if solver in ("householder", "refined") else ""
    return f"{tuned}: ${factor:.0f}\\,@rows@cols^2$ flops" if np.isfinite(factor) else tuned


def speedups(rows: Table) -> tuple[list[str], dict[str, Floats]]:
    """Shapes, and each contender's seconds on them, with `lapack` the best route and `limit` the hardware's."""
    ours = rows.where(solver="householder")
    seconds = {name: own["seconds"] for name, own in rows.groups("solver")}
    seconds["lapack"] = np.min([seconds[name] for name in LAPACK_ROUTES], axis=0)
    seconds["limit"] = ours["limit_seconds"]
    return [f"{m:.0f} × {n:.0f}" for m, n in zip(ours["rows"], ours["cols"], strict=True)], seconds


def speed(canvas: Canvas) -> None:
    groups = list(canvas.results["speed"].groups("threads"))
    count = len(speedups(groups[0][1])[0])
    field = groups[0][1]
    solvers = canvas.solvers(field.keep(~np.isin(field["solver"], LAPACK_ROUTES)))
    for ax, (threads, rows) in zip(
        canvas.panels(len(groups), 0.24 + 0.05 * count, sharex=True, sharey=True), groups, strict=True
    ):
        shapes, seconds = speedups(rows)
        canvas.axes(ax, "speed, best LAPACK route = 1", log="x", title=_threads(threads))
        ax.axvline(1, color="0.35", zorder=1)
        looks = {name: (canvas.style.label(name), canvas.look(name)) for name in solvers}
        looks["limit"] = "hardware limit for QR", {**SERIES[1], "marker": "|", "markersize": canvas.style.font_size}
        for name, (label, look) in looks.items():
            canvas.line(ax, seconds["lapack"] / seconds[name], range(count), label, **{**look, "linestyle": "none"})
        ax.set_yticks(range(count), shapes)
        ax.set_ylim(count - 0.5, -0.5)
    low, high = ax.get_xlim()
    ticks = [tick for tick in (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300) if low <= tick <= high]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())


def pareto_front(rows: Table) -> Table:
    """The solvers that no faster one matches in digits, fastest first."""
    best, front = -1.0, []
    for index in np.argsort(rows["seconds"]):
        if rows["digits"][index] > best:
            best = rows["digits"][index]
            front.append(index)
    return Table({name: values[front] for name, values in rows.columns.items()})


def digits_against_time(canvas: Canvas, table: Table) -> None:
    solvers = canvas.solvers(table)
    rows = table.keep(np.isin(table["solver"], solvers) & np.isfinite(table["digits"]))
    if not len(rows):
        raise NoData("no solver gave an answer")
    (ax,) = canvas.panels()
    canvas.axes(ax, "seconds", "correct digits", log="x")
    for name in solvers:
        own = table.where(solver=name)
        label = canvas.style.label(name) + ("" if np.isfinite(own.first("digits")) else " (fails)")
        look = {**canvas.look(name), "linestyle": "none", "markersize": 0.65 * canvas.style.font_size}
        canvas.line(ax, own["seconds"], own["digits"], label, **look)
    low, high = (
        10 ** np.floor(np.log10(rows["seconds"].min() / 1.2)),
        10 ** np.ceil(np.log10(1.2 * rows["seconds"].max())),
    )
    front = pareto_front(rows)
    steps = np.repeat(np.append(front["seconds"], high), 2)[1:-1], np.repeat(front["digits"], 2)
    canvas.guide(ax, *steps, "Pareto front", 1)
    ax.set(xlim=(low, high), ylim=(-0.8, 17), yticks=range(0, 17, 4))


def tradeoff(canvas: Canvas) -> None:
    digits_against_time(canvas, canvas.results["tradeoff"])


def comparison(canvas: Canvas) -> None:
    digits_against_time(canvas, canvas.results["comparison"])
