"""What a reader makes of a file, and the options that guide it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lsqbench.inputs import Floats

AS_GIVEN = "X is used as given, with no intercept added."


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Floats
    y: Floats
    reading: list[str]  # what was made of the file, in sentences
    names: list[str] = field(default_factory=list)
    certified: Floats | None = None


@dataclass(frozen=True)
class TableOptions:
    """None leaves the choice to the file."""

    target: str | None = None
    columns: Sequence[str] = ()
    categorical: Sequence[str] = ()
    degree: int = 1
    intercept: bool = True
    header: bool | None = None
    skip: int = 0
    sep: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
