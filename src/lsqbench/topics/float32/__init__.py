"""How soon does single precision run out?"""

from dataclasses import dataclass

from lsqbench.results.schema import Schema
from lsqbench.results.scores import Status


@dataclass(frozen=True)
class SingleTrial:
    solver: str
    rows: int
    cols: int
    kappa_target: float
    kappa: float
    seed: int
    status: Status
    dtype: str
    forward_error: float


FAMILY = "geometric"
FLOAT32 = Schema("float32", SingleTrial)
