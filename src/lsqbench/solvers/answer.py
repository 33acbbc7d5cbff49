"""What every solver returns."""

from lsqbench.inputs import Floats

# The coefficients, and the rank that the method settled on (None if it takes full rank on trust).
Answer = tuple[Floats, int | None]
