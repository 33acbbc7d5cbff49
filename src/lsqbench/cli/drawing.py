"""`lsqbench plot`, and the drawing that ends `run` and `compare --out`."""

import multiprocessing
import os
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from lsqbench.cli.terminal import Steps, say
from lsqbench.errors import unknown_name
from lsqbench.figures import FIGURES, save_figure
from lsqbench.figures.style import Style, load_style
from lsqbench.report.page import write_report
from lsqbench.results import Results
from lsqbench.table import NoData


def _draw(results: Results, style: Style, out: Path, name: str) -> str | None:
    """Returns what is missing, if the figure cannot be drawn."""
    try:
        save_figure(results, name, style, out / "figures")
    except NoData as missing:
        return str(missing)
    return None


def draw_all(folder: Path, style: Style, out: Path, names: Sequence[str] = ()) -> Path:
    """Every figure that the results support, or just those named, and then the report."""
    results = Results(folder)
    draw = partial(_draw, results, style, out)
    wanted = list(names or FIGURES)
    with Steps(1) as steps:
        steps.begin("drawing")
        if min(len(wanted), len(list(results.folder.glob("*.csv")))) <= 4:
            outcomes = list(map(draw, wanted))
        else:  # enough figures to repay starting processes
            context, ignore_interrupts = (
                multiprocessing.get_context("spawn"),
                partial(signal.signal, signal.SIGINT, signal.SIG_IGN),
            )
            with ProcessPoolExecutor(min(4, os.cpu_count() or 1), context, ignore_interrupts) as pool:
                outcomes = list(pool.map(draw, wanted))
        for name, missing in zip(wanted, outcomes, strict=True):
            if missing and names:
                raise ValueError(f"cannot draw {name!r}: {missing}")
        return write_report(results, style, out)


def redraw(
    folder: Path, solvers: list[str], names: list[str], style: str, config: Path | None, out: Path | None
) -> None:
    results, known = Results(folder), []
    for name in names:
        if name not in FIGURES:
            raise unknown_name("figure", name, FIGURES)
    for path in sorted(results.folder.glob("*.csv")) if solvers else ():
        with suppress(NoData):
            known += results[path.stem].distinct("solver")
    for name in solvers:
        if name not in known:
            raise unknown_name("solver", name, dict.fromkeys(known))
    if out and (out / "run.json").exists() and not out.samefile(results.folder):
        raise ValueError(f"{out} holds another run; choose another --out")
    say(draw_all(results.folder, load_style(style, config, tuple(solvers)), out or results.folder, names))
