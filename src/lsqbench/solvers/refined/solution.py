"""What the refined solver knows about its answer."""

from collections.abc import Callable
from typing import NamedTuple

from lsqbench.inputs import Exponents, Floats
from lsqbench.solvers.refined.iteration import Triangle


class Side(NamedTuple):
    """The answer for one right-hand side."""

    words: Floats  # θ in the user's units: row 0 is θ rounded, row 1 what the rounding lost
    error: float  # a bound on the relative error of the two words together


class Solution(NamedTuple):
    sides: list[Side]
    rank: int
    dependent: tuple[int, ...] = ()  # columns that take part in a dependency
    lowered: bool = False  # refinement did not converge at the rank that R showed
    # For the statistics; absent if the rank is zero or equals the rows.
    triangle: Triangle | None = None
    exponents: Exponents | None = None
    # With dependent columns: the minimum-norm θ that fits as given scaled coefficients on the basis do.
    spread: Callable[[Floats], Floats] | None = None
