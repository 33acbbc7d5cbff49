"""The arguments of each command. A command imports its work late, so that --help is quick."""

from pathlib import Path
from typing import Annotated

import typer

Names = list[str] | None
StyleOption = Annotated[str, typer.Option(metavar="paper|slides", help="Size and font of the figures.")]
ConfigOption = Annotated[Path | None, typer.Option(help="TOML file of symbols, labels, width and font.")]
SolverOption = Annotated[
    Names,
    typer.Option(metavar="NAME|module:function", help="Names and groups narrow the field; your own function joins it."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print everything as JSON.")]
