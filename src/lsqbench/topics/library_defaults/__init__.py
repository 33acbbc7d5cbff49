"""What do the libraries make of features in very different units?"""

from dataclasses import dataclass

from lsqbench.results.schema import Schema
from lsqbench.results.scores import Status


@dataclass(frozen=True)
class UnitsTrial:
    solver: str
    rows: int
    cols: int
    kappa_target: float
    kappa: float
    seed: int
    status: Status
    kappa_unit: float
    rank: int | None
    true_rank: int | None
    digits: float


FAMILY = "mixed-units"
LIBRARY_DEFAULTS = Schema("library-defaults", UnitsTrial)
