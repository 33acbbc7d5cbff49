"""`audit`."""

from typing import Annotated

import typer

from lsqbench.cli.commands import JsonOption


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
