"""Files that hold X and y ready made: NumPy archives, Matrix Market, and NIST's reference sets."""

import re
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import scipy.io

from lsqbench.inputs import Floats, as_floats, as_regression, require_memory
from lsqbench.problems.files.dataset import Dataset

_AS_GIVEN = "X is used as given, with no intercept added."


def read_npz(path: Path) -> Dataset:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            held = list(archive)
            keys = [next((key for key in (name, name.swapcase()) if key in held), None) for name in "Xy"]
            arrays = [archive[key] for key in keys if key]
    except (BadZipFile, ValueError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a NumPy archive of numbers: {error}") from error
    if len(arrays) < 2:
        raise ValueError(f"{path} must hold arrays named X and y, but holds: {', '.join(held)}")
    return Dataset(*as_regression(*arrays), [f"Read the arrays X and y. {_AS_GIVEN}"])


def _dense(path: Path) -> Floats:
    try:
        rows, cols, *_ = scipy.io.mminfo(path)
        require_memory(rows, cols, copies=4)
        matrix = scipy.io.mmread(path)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"cannot read {path} as Matrix Market: {error}") from error
    return as_floats(str(path), matrix if isinstance(matrix, np.ndarray) else matrix.toarray())


def read_matrix_market(path: Path, rhs: Path | None) -> Dataset:
    """The right-hand side is `rhs`, or lies beside the matrix as NAME_rhs1.mtx. Either file names the pair."""
    if rhs is None:
        stem = re.sub(r"(?i)(_rhs1)?\.mtx(\.gz)?$", "", path.name)
        beside = {
            other.name.lower().removesuffix(".gz"): other for other in sorted(path.parent.iterdir(), reverse=True)
        }
        sides = (beside.get(f"{stem}_{ending}.mtx".lower()) for ending in ("rhs1", "rhs", "b"))
        rhs = next(filter(None, sides), None)
        if "_rhs1." in path.name.lower():
            path = beside.get(f"{stem}.mtx".lower(), path)
        if rhs is None or rhs.name == path.name:
            raise ValueError(f"found no pair {stem}.mtx and {stem}_rhs1.mtx; name the right-hand side with --rhs")
    reading = f"Read X from {path.name} and y from {rhs.name}. {_AS_GIVEN}"
    return Dataset(*as_regression(_dense(path), _dense(rhs)), [reading])


def is_nist(path: Path) -> bool:
    with path.open("rb") as file:
        return b"NIST/ITL StRD" in file.read(64)


def read_nist(path: Path) -> Dataset:
    """Parameter Bk goes with x^k if there is one predictor, and with the k-th predictor otherwise."""
    header, _, data = path.read_text("latin-1").rpartition("\nData:")
    certified = re.findall(r"(?m)^\s*B(\d+)\s+(\S+)\s+\S+\s*$", header)
    count = re.search(r"(\d+)\s+Observations", header)
    if not certified or not count or "Linear Least Squares Regression" not in header:
        raise ValueError(f"{path} is from NIST, but not a linear least-squares set with certified values")
    try:
        table = np.loadtxt(data.splitlines()[1:] or [""], ndmin=2)
    except ValueError as error:
        raise ValueError(f"cannot read the data in {path}: {error}") from error
    terms, predictors = [int(k) for k, _ in certified], table.shape[1] - 1
    if len(table) != int(count[1]) or predictors not in (1, max(terms)):
        raise ValueError(
            f"{path} promises {count[1]} observations of its model, but holds {len(table)} of {predictors} predictors"
        )
    columns = [table[:, 1] ** k if predictors == 1 or k == 0 else table[:, k] for k in terms]
    model = " + ".join(f"B{k}" + ("" if k == 0 else f"·x^{k}" if predictors == 1 else f"·x{k}") for k in terms)
    return Dataset(
        *as_regression(np.column_stack(columns), table[:, 0]),
        [f"A NIST reference set, with the model y = {model}."],
        [f"B{k}" for k in terms],
        np.array([float(value) for _, value in certified]),
    )
