"""Readers of the user's files. Each says what it made of the file, or names what it could not read."""

from pathlib import Path

from lsqbench.problems.files.dataset import Dataset, TableOptions
from lsqbench.problems.files.market import read_matrix_market
from lsqbench.problems.files.matrices import is_nist, read_nist, read_npz

MAX_BYTES = 4 * 10**9
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".zip", ".gz", ".npy", ".mat", ".json")


def read_dataset(path: Path, options: TableOptions, rhs: Path | None = None) -> Dataset:
    if not path.is_file():
        raise ValueError(f"{path} is not a file")
    if not 0 < path.stat().st_size <= MAX_BYTES:
        raise ValueError(
            f"{path} is " + (f"over the limit of {MAX_BYTES / 1e9:.0f} GB" if path.stat().st_size else "empty")
        )
    name = path.name.lower()
    market = name.endswith((".mtx", ".mtx.gz"))
    if rhs and not market:
        raise ValueError("--rhs goes with a Matrix Market file")
    if market or name.endswith(".npz") or is_nist(path):
        if options != TableOptions():
            raise ValueError(f"{path} is used as given: --target, --columns and the like apply only to tables")
        return read_matrix_market(path, rhs) if market else read_npz(path) if name.endswith(".npz") else read_nist(path)
    if name.endswith(_NOT_TEXT):
        raise ValueError(f"{path} is a {path.suffix} file; save it as CSV, or as .npz with arrays X and y")
    from lsqbench.problems.files.design import read_table  # only tables need the table library

    return read_table(path, options)
