"""`lsqbench run`."""

from collections.abc import Collection, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsqbench import environment
from lsqbench.cli.drawing import REPORT, draw_all
from lsqbench.cli.terminal import Steps, note, say, show_grid
from lsqbench.errors import unknown_name
from lsqbench.measure.experiment import Option
from lsqbench.measure.study import Study
from lsqbench.plotting.exhibit import Text
from lsqbench.plotting.style import load_style
from lsqbench.prose import joined, plain
from lsqbench.results.folder import read_record, start_folder, write_table
from lsqbench.supervisor import leave_word
from lsqbench.topics import exhibits, experiments


def _earlier(path: Path, given: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    record = read_record(path)
    if "experiments" not in record:
        raise ValueError(f"{path} is not from `lsqbench run`, so there is no study to repeat")
    solvers = record["options"].get("solvers", [])
    if "solvers" not in given and any(":" in name for name in solvers):
        # A results folder may come from anyone, and must not choose which code runs.
        raise ValueError(f"{path} names code to import; to run it, add --solver {','.join(solvers)}")
    return record["experiments"], record["options"]


def _remarks(names: list[str], study: Study, given: Collection[str]) -> Iterator[str]:
    """On each option that an experiment ignores, or heeds only in part."""
    for option in Option:
        heeding = [name for name in names if option in experiments()[name].options]
        if option.field not in given or heeding == names:
            continue
        if not heeding:
            yield f"{option} has no effect on {joined(names) if len(names) <= 3 else 'these experiments'}."
        elif 2 * len(heeding) < len(names):
            yield f"{option} applies only to {joined(heeding)}."
        elif option is not Option.QUICK:  # those without it are quick anyway
            yield f"{option} has no effect on {joined(name for name in names if name not in heeding)}."
    for name in names:
        for caveat in experiments()[name].caveats(study):
            yield f"{name} {caveat}."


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
        names or earlier or list(experiments()),
        Study(**options | given),
        load_style(style, config),
    )
    for name in names:
        if name not in experiments():
            raise unknown_name("experiment", name, experiments())
    record = {"experiments": names, "options": asdict(study), "seed": study.seed}
    record["solvers"] = [solver.name for solver in study.field]
    record["remarks"] = remarks = list(_remarks(names, study, given))
    folder = start_folder(out, record | environment.describe(study.field))
    for remark in remarks:
        note(f"Note: {remark}")
    farewell = f"Stopped. Finished experiments are kept; draw them with: lsqbench plot {folder}"
    leave_word(folder, farewell)
    try:
        with Steps(len(names)) as steps:
            for name in names:
                steps.begin(name)
                for schema, rows in experiments()[name].run(study):
                    write_table(folder, schema, rows)
        shown = draw_all(folder, look, folder)
    except BaseException:
        note(farewell)
        raise
    for name, (words, *_) in shown.items():
        if isinstance(exhibit := exhibits()[name], Text) and exhibit.on_terminal and words.grid:
            show_grid(words.grid)
            say(plain(words.caption))
    say(folder / REPORT)
