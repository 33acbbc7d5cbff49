"""The words in which a solver declares what it is. Apart from the solvers, since the figures use them too."""

from enum import StrEnum


class Law(StrEnum):
    """The forward error to expect at full rank, constants left out. `metrics.BOUNDS` has the formulas."""

    SQUARED = "squared"  # uκ², whatever the residual
    STABLE = "stable"  # u(κ + κ²ρ), as for any backward stable method
    LAST_DIGIT = "last-digit"  # u


class Group(StrEnum):
    LECTURE = "lecture"  # the methods of a first course, which the headline figures show
    LIBRARIES = "libraries"  # other libraries' own calls, at their defaults
