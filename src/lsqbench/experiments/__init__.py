"""Each experiment asks one question, and answers it in rows that become one CSV file."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsqbench.experiments import accuracy, claims, conditioning, rank, runtime, speed, statistics, worked
from lsqbench.experiments.study import Study
from lsqbench.table import Row


class Experiment(NamedTuple):
    measure: Callable[[Study], Iterator[Row]]
    summary: str


EXPERIMENTS = {
    "conditioning": Experiment(conditioning.conditioning, "κ(XᵀX) against κ(X), exact and rounded"),
    "accuracy": Experiment(accuracy.accuracy, "forward and backward error against κ"),
    "rank": Experiment(rank.rank, "what each solver returns when columns are dependent"),
    "runtime": Experiment(runtime.runtime, "time against κ, rows and columns"),
    "speed": Experiment(speed.speed, "our QR against the best LAPACK route and the hardware limit"),
    "information": Experiment(conditioning.information, "the singular values that survive in XᵀX"),
    "residual-map": Experiment(accuracy.residual_map, "digits over κ and residual size"),
    "float32": Experiment(accuracy.float32, "forward error in single precision"),
    "tradeoff": Experiment(runtime.tradeoff, "digits against time"),
    "library-defaults": Experiment(accuracy.library_defaults, "what other libraries truncate"),
    "collinearity": Experiment(statistics.collinearity, "statistical against numerical error"),
    "ridge": Experiment(statistics.ridge, "bias, variance and κ against λ"),
    "gradient-descent": Experiment(statistics.gradient_descent, "iterations against κ"),
    "standardising": Experiment(statistics.standardising, "κ after centring and standardising"),
    "polynomial": Experiment(worked.polynomial, "Trefethen and Bau's polynomial fit"),
    "hand-examples": Experiment(worked.hand_examples, "three straight lines through every solver"),
    "claims": Experiment(claims.claims, "four things that lectures say"),
}
