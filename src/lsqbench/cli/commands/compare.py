"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

from lsqbench.cli.commands import JsonOption, Names, SolverOption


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
