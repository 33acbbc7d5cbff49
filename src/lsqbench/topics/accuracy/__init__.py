"""How wrong is each solver, as κ, the residual and the kind of matrix change?"""

from lsqbench.results.schema import Schema
from lsqbench.results.scores import Trial

ACCURACY = Schema("accuracy", Trial)
