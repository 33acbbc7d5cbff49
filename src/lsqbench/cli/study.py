"""`lsqbench run`."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsqbench import environment
from lsqbench.cli.drawing import draw_all
from lsqbench.cli.terminal import Steps, cell, note, say, show_table
from lsqbench.errors import unknown_name
from lsqbench.experiments import EXPERIMENTS
from lsqbench.experiments.study import Study
from lsqbench.figures.style import load_style
from lsqbench.report.summary import summarise
from lsqbench.results import Results, read_record, start_folder, write_table
from lsqbench.supervisor import leave_word
from lsqbench.table import NoData


def _earlier(path: Path, given: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    record = read_record(path)
    if "experiments" not in record:
        raise ValueError(f"{path} is not from `lsqbench run`, so there is no study to repeat")
    solvers = record["options"].get("solvers", [])
    if "solvers" not in given and any(":" in name for name in solvers):
        # A results folder may come from anyone, and must not choose which code runs.
        raise ValueError(f"{path} names code to import; to run it, add --solver {','.join(solvers)}")
    return record["experiments"], record["options"]


def run_study(
    names: list[str],
    given: dict[str, Any],
    repeat: Path | None,
    out: Path | None,
    style: str,
    config: Path | None,
) -> None:
    earlier, options = _earlier(repeat, given) if repeat else ([], {})
    names, study, look = (
        names or earlier or list(EXPERIMENTS),
        Study(**options | given),
        load_style(style, config),
    )
    for name in names:
        if name not in EXPERIMENTS:
            raise unknown_name("experiment", name, EXPERIMENTS)
    record = {"experiments": names, "options": asdict(study), "seed": study.seed}
    record["solvers"] = [solver.name for solver in study.field]
    folder = start_folder(out, record | environment.describe())
    farewell = f"Stopped. Finished experiments are kept; draw them with: lsqbench plot {folder}"
    leave_word(folder, farewell)
    try:
        with Steps(len(names)) as steps:
            for name in names:
                steps.begin(name)
                write_table(folder, name, list(EXPERIMENTS[name].measure(study)))
        report = draw_all(folder, look, folder)
    except BaseException:
        note(farewell)
        raise
    with suppress(NoData):
        _show_findings(Results(folder))
    say(report)


def _show_findings(results: Results) -> None:
    summary = summarise(results)
    low, high = summary.window
    show_table(
        (
            "solver",
            f"error slope, κ {low:.0e} to {high:.0e} (95%)",
            f"digits at κ {summary.kappa:.0e}",
            "first trouble",
        ),
        (
            (
                line.solver,
                line.slope,
                line.digits,
                line.trouble and f"{line.trouble} from κ {cell(line.trouble_from, '.0e')}",
            )
            for line in summary.lines
        ),
    )
