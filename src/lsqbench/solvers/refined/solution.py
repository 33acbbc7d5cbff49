"""What the refined solver knows about an answer."""

from enum import StrEnum
from typing import Any, NamedTuple

from lsqbench.inputs import Floats

NO_DIGIT = 0.1  # a relative error from which θ counts as not determined


class Norm(StrEnum):
    """In which units θ is the shortest of those that fit as well."""

    USER = "user"
    SCALED = "scaled"  # with every column about one long


class Solution(NamedTuple):
    """One way of solving, with an entry in each array for each right-hand side. Residuals are in scaled units."""

    words: Floats  # θ in the user's units, as sides × 2 × columns. Not finite if it overflows
    errors: Floats  # bounds on the relative error of the two words together; inf if θ is not determined
    least: Floats  # the least ‖r‖ at this rank
    floors: Floats  # ‖r‖ that no usable rank goes below
    rank: int
    norm: Norm
    method: Any  # what found it, for the statistics: `Independent`, `Dependent`, `ByRows` or `Damped`
    exact: bool = True  # whether all that was dropped is zero, and not merely as small as rounding errors
