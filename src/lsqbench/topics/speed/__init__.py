"""How fast is our QR beside the best that LAPACK can do, and beside what the hardware allows?"""

from dataclasses import dataclass

from lsqbench.results.schema import Schema
from lsqbench.results.scores import Status


@dataclass(frozen=True)
class Lap:
    """One contender on one shape."""

    rows: int
    cols: int
    threads: int
    solver: str
    status: Status
    seconds: float
    median_seconds: float
    distance_from_refined: float
    limit_seconds: float  # an estimate of the least that QR could take


SPEED = Schema("speed", Lap)
