"""The command line: arguments and exit status. Commands import their work late, so that --help is quick."""

import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Measure linear least-squares solvers against the exact answer.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Names = list[str] | None
StyleOption = Annotated[str, typer.Option(metavar="paper|slides", help="Size and font of the figures.")]
ConfigOption = Annotated[Path | None, typer.Option(help="TOML file of symbols, labels, width and font.")]
SolverOption = Annotated[
    Names,
    typer.Option(metavar="NAME|module:function", help="Names narrow the field; your own function joins it."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print everything as JSON.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"lsqbench {metadata.version('lsqbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    experiments: Annotated[Names, typer.Argument(metavar="[EXPERIMENT]...", help="Default: all.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Coarser grids and fewer seeds.")] = False,
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: results/runs/<timestamp>.")] = None,
    solver: SolverOption = None,
    rows: Annotated[int | None, typer.Option(help="Default: 200.")] = None,
    cols: Annotated[int | None, typer.Option(help="Default: 20.")] = None,
    kappa: Annotated[Names, typer.Option(metavar="K,...", help="Default: 1 to 1e16.")] = None,
    family: Annotated[Names, typer.Option(metavar="NAME,...", help="Default: every full-rank family.")] = None,
    dtype: Annotated[Names, typer.Option(metavar="NAME,...", help="float64 (default) or float32.")] = None,
    residual: Annotated[Names, typer.Option(metavar="R,...", help="Relative to the fit. Default: 0,1.")] = None,
    seeds: Annotated[int | None, typer.Option(help="How many problems for each setting.")] = None,
    seed: Annotated[int | None, typer.Option(help="The first seed. Default: 0.")] = None,
    all_shapes: Annotated[bool, typer.Option("--all-shapes", help="Race on the large shapes too.")] = False,
    repeat: Annotated[
        Path | None, typer.Option(metavar="RUN.JSON", help="Repeat that study; other options override it.")
    ] = None,
    style: StyleOption = "paper",
    config: ConfigOption = None,
) -> None:
    """Measure, draw and write the report."""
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
    }
    given = {name: value for name, value in options.items() if value is not None}
    run_study(split(experiments), given, repeat, out, style, config)


@app.command()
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


@app.command("list")
def list_names() -> None:
    """Show the solvers, problem families, experiments and figures."""
    from lsqbench.cli.listing import print_names

    print_names()


@app.command()
def compare(
    file: Annotated[Path, typer.Argument(help="CSV or TSV, .npz, Matrix Market, or a NIST StRD .dat.")],
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="Default: the last column.")] = None,
    columns: Annotated[Names, typer.Option(metavar="A,B,...", help="Predictors. Default: all others.")] = None,
    categorical: Annotated[Names, typer.Option(metavar="A,B,...", help="Code these as text, as typed.")] = None,
    degree: Annotated[int, typer.Option(help="Add the powers of each number column up to this.")] = 1,
    intercept: Annotated[bool, typer.Option(help="Add a column of ones to a table.")] = True,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the first row holds names.")
    ] = None,
    skip: Annotated[int, typer.Option(metavar="N", help="Lines to pass over at the top.")] = 0,
    sep: Annotated[str | None, typer.Option(help="The separator, if it is not recognised.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark, if ambiguous.")] = None,
    encoding: Annotated[str, typer.Option(help="Such as cp1252 or utf-16.")] = "utf-8-sig",
    rhs: Annotated[Path | None, typer.Option(help="The right-hand side of a Matrix Market file.")] = None,
    solver: SolverOption = None,
    exact: Annotated[bool, typer.Option(help="Without the exact reference, score against refined.")] = True,
    as_json: JsonOption = False,
    out: Annotated[Path | None, typer.Option(help="A new folder for a figure and a report.")] = None,
) -> None:
    """Run every solver on your own data."""
    from lsqbench.cli.arguments import split
    from lsqbench.cli.own_data import compare_file
    from lsqbench.problems.files.dataset import TableOptions

    chosen, coded = tuple(columns or ()), tuple(categorical or ())
    options = TableOptions(target, chosen, coded, degree, intercept, header, skip, sep, decimal, encoding)
    compare_file(file, options, rhs, split(solver), exact, as_json, out)


@app.command()
def audit(
    solver: Annotated[str, typer.Argument(metavar="module:function", help="Takes X and y, returns coefficients.")],
    seconds: Annotated[float, typer.Option(help="The time allowed.")] = 18.0,
    as_json: JsonOption = False,
) -> None:
    """Grade your own solver. Exits 1 if it is not backward stable."""
    from dataclasses import asdict

    from lsqbench import auditing
    from lsqbench.cli.terminal import show_json

    result = auditing.audit(solver, seconds)
    if as_json:
        show_json(asdict(result) | {"slope": result.slope and result.slope._asdict()})
    else:
        print(result)
    raise typer.Exit(0 if result else 1)


def main() -> None:
    try:
        app(prog_name="lsqbench")
    except Exception as error:
        from lsqbench.text import printable

        expected = isinstance(error, ValueError | TypeError | OSError)
        cause = str(error) if expected else f"{type(error).__name__}: {error}"
        print(f"lsqbench: {printable(cause)}", file=sys.stderr)
        sys.exit(2)
