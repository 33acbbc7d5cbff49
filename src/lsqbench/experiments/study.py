"""The options of a run, and the sweep that most experiments share."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from lsqbench import metrics
from lsqbench.errors import unknown_name
from lsqbench.exact.reference import require_within_reach
from lsqbench.inputs import require_memory, require_real, require_whole
from lsqbench.problems.families import FAMILIES
from lsqbench.problems.generate import DTYPES, make_problem
from lsqbench.scoring import Attempt, Judge, failed_score, warm_up
from lsqbench.solvers.external import choose_solvers
from lsqbench.solvers.registry import Solver

MAX_SEEDS = 10_000
MAX_KAPPA = 1e100


@dataclass(frozen=True)
class Study:
    """An empty sequence, or None, leaves the choice to each experiment."""

    rows: int = 200
    cols: int = 20
    kappas: Sequence[float] = ()
    families: Sequence[str] = ()
    dtypes: Sequence[str] = ("float64",)
    residuals: Sequence[float] = (0.0, 1.0)
    seeds: int | None = None  # how many
    seed: int = 0  # the first
    solvers: Sequence[str] = ()
    quick: bool = False
    all_shapes: bool = False

    def __post_init__(self) -> None:
        require_whole("rows", self.rows, 2)
        require_whole("cols", self.cols, 2)
        require_whole("seed", self.seed, 0)
        if self.seeds is not None:
            require_whole("seeds", self.seeds, 1)
            if self.seeds > MAX_SEEDS:
                raise ValueError(f"seeds must be at most {MAX_SEEDS}, not {self.seeds}")
        require_memory(self.rows, self.cols, copies=8)
        require_within_reach(self.rows, self.cols, "Choose fewer --rows or --cols")
        for kappa in self.kappas:
            require_real("kappa", kappa, 1)
            if kappa > MAX_KAPPA:
                raise ValueError(f"kappa must be at most {MAX_KAPPA:g}, not {kappa:g}")
        for residual in self.residuals:
            require_real("residual", residual, 0)
        for kind, names, valid in (("family", self.families, FAMILIES), ("dtype", self.dtypes, DTYPES)):
            for name in names:
                if name not in valid:
                    raise unknown_name(kind, name, valid)

    @cached_property
    def field(self) -> list[Solver]:
        """The solvers that take part."""
        return choose_solvers(self.solvers)

    def warm_up(self, dtype: str) -> None:
        for solver in self.field:
            warm_up(solver, dtype)

    def seed_range(self, full: int, quick: int = 1) -> range:
        return range(self.seed, self.seed + (self.seeds or (quick if self.quick else full)))

    def kappa_grid(self, largest_power: int, step: int = 1) -> list[float]:
        return sorted(set(self.kappas)) or [10.0**power for power in range(0, largest_power + 1, step)]

    def measure(
        self,
        family: str,
        kappa: float,
        seed: int,
        residual: float = 0.0,
        dtype: str = "float64",
        **shape: int,
    ) -> Iterator[dict[str, Any]]:
        """A row for each solver on one generated problem. `shape` overrides rows, cols or rank."""
        shape = {"rows": self.rows, "cols": self.cols, **shape}
        setting = {"family": family, "dtype": dtype, "rows": shape["rows"], "cols": shape["cols"]}
        setting |= {"kappa_target": kappa, "kappa": None, "residual": residual, "seed": seed}
        try:
            problem = make_problem(kappa=kappa, family=family, residual=residual, dtype=dtype, seed=seed, **shape)
        except ValueError as error:  # say, a residual asked of a wide shape
            for solver in self.field:
                yield {
                    "solver": solver.name,
                    **setting,
                    **asdict(failed_score(solver.name, Attempt("skipped", note=str(error)))),
                }
            return
        judge, u = Judge(problem.X, problem.y), metrics.unit_roundoff(dtype)
        truth = judge.truth
        setting["kappa"] = truth.kappa
        for solver in self.field:
            bound = metrics.normal_equations_bound if solver.forms_gram else metrics.stable_bound
            row = {"solver": solver.name, **setting, **asdict(judge.run(solver))}
            row |= {"true_rank": truth.rank, "kappa_unit": truth.kappa_unit, "rho": truth.rho}
            row["bound"] = bound(truth.kappa, truth.rho, u)
            # These are estimates or orders of magnitude. More digits would only double the file.
            for name in (
                "digits",
                "backward_error",
                "fitted_error",
                "gradient",
                "kappa_unit",
                "rho",
                "bound",
            ):
                row[name] = float(f"{row[name]:.4g}")
            yield row


def only(row: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: row.get(name) for name in names}
