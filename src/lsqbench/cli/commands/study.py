"""`run`, `plot` and `list`."""

from pathlib import Path
from typing import Annotated

import typer

from lsqbench.cli.commands import ConfigOption, Names, SolverOption, StyleOption


def run(
    experiments: Annotated[Names, typer.Argument(metavar="[EXPERIMENT]...", help="Default: all.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Coarser grids and fewer seeds.")] = False,
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: results/runs/<timestamp>.")] = None,
    solver: SolverOption = None,
    rows: Annotated[int | None, typer.Option(help="Default: 200.")] = None,
    cols: Annotated[int | None, typer.Option(help="Default: 20.")] = None,
    kappa: Annotated[Names, typer.Option(metavar="K,...", help="Default: 1 to 1e16.")] = None,
    family: Annotated[Names, typer.Option(metavar="NAME|module:function", help="Default: ten of full rank.")] = None,
    dtype: Annotated[Names, typer.Option(metavar="NAME,...", help="float64 (default) or float32.")] = None,
    residual: Annotated[Names, typer.Option(metavar="R,...", help="Relative to the fit. Default: 0,1.")] = None,
    seeds: Annotated[int | None, typer.Option(help="How many problems for each setting.")] = None,
    seed: Annotated[int | None, typer.Option(help="The first seed. Default: 0.")] = None,
    all_shapes: Annotated[bool, typer.Option("--all-shapes", help="Race on the large shapes too.")] = False,
    shape: Annotated[Names, typer.Option(metavar="ROWSxCOLS", help="Race on these shapes instead.")] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes for the experiments that time nothing.")
    ] = None,
    repeat: Annotated[
        Path | None, typer.Option(metavar="RUN.JSON", help="Repeat that study; other options override it.")
    ] = None,
    style: StyleOption = "paper",
    config: ConfigOption = None,
) -> None:
    """Measure, draw and write the report."""
    from lsqbench.cli import arguments
    from lsqbench.cli.arguments import numbers, split
    from lsqbench.cli.study import run_study

    options = {
        "rows": rows,
        "cols": cols,
        "kappas": numbers("--kappa", kappa) or None,
        "families": split(family) or None,
        "dtypes": split(dtype) or None,
        "residuals": numbers("--residual", residual) or None,
        "seeds": seeds,
        "seed": seed,
        "solvers": split(solver) or None,
        "quick": quick or None,
        "all_shapes": all_shapes or None,
        "shapes": list(dict.fromkeys(map(arguments.shape, split(shape)))) or None,
    }
    given = {name: value for name, value in options.items() if value is not None}
    run_study(split(experiments), given, repeat, out, style, config, jobs)


def plot(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    solver: Annotated[Names, typer.Option(metavar="NAME", help="Show these instead of each figure's choice.")] = None,
    figure: Annotated[Names, typer.Option(metavar="NAME", help="Redraw only these.")] = None,
    style: StyleOption = "paper",
    config: ConfigOption = None,
    out: Annotated[Path | None, typer.Option(help="Write here instead of into DIR.")] = None,
) -> None:
    """Redraw figures and report from stored results."""
    from lsqbench.cli.arguments import split
    from lsqbench.cli.drawing import redraw

    redraw(folder, split(solver), split(figure), style, config, out)


def list_names() -> None:
    """Show the solvers, problem families, experiments and figures."""
    from lsqbench.cli.listing import print_names

    print_names()
