"""A results folder: `run.json` and one CSV per experiment. docs/results.md describes the format."""

import csv
import io
import itertools
import json
import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from lsqbench.saving import naming, write_whole
from lsqbench.table import NoData, Row, Table

FORMAT_VERSION = 1
# Every other column holds numbers, and an empty cell there is NaN.
_TEXT_COLUMNS = {
    "solver",
    "family",
    "dtype",
    "status",
    "note",
    "case",
    "outcome",
    "sweep",
    "quantity",
    "column",
}
# A spreadsheet would run text that starts like a formula, so it is stored behind an apostrophe.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and is not an empty folder; choose another --out")


def start_folder(folder: Path | None, record: dict[str, Any]) -> Path:
    """Claim `folder`, or a new one under results/runs, by writing its run.json."""
    if folder is None:
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
        names = (Path("results", "runs", f"{stamp}-{n}" if n > 1 else stamp) for n in itertools.count(1))
        folder = next(name for name in names if not name.exists())
    require_unused(folder)
    path = folder / "run.json"
    with naming(path):
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)  # of two runs at once, one fails here
    try:
        write_whole(path, json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2) + "\n")
    except OSError:
        path.unlink()  # or the folder would count as used
        raise
    return folder


def write_table(folder: Path, name: str, rows: Sequence[Row]) -> None:
    fields = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(fields)
    writer.writerows([_stored(row.get(field)) for field in fields] for row in rows)
    write_whole(folder / f"{name}.csv", text.getvalue())


def _stored(cell: Any) -> Any:
    if isinstance(cell, str):
        return "'" + cell if cell.startswith(_GUARDED) else cell
    return None if cell is None or math.isnan(cell) else cell


def read_record(path: Path) -> dict[str, Any]:
    """A run.json, given itself or its folder."""
    file = path / "run.json" if path.is_dir() else path
    if not file.is_file():
        raise ValueError(f"{path} is not a results folder: it has no run.json")
    try:
        record = json.loads(file.read_bytes())
        version = record["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{file} is not a run.json of lsqbench: {error}") from error
    if version != FORMAT_VERSION:
        raise ValueError(f"{file} has format {version}, and this lsqbench reads format {FORMAT_VERSION}; upgrade it")
    return record


def _parse(lines: Iterable[str]) -> Table:
    fields, *rows = (cells for cells in csv.reader(lines) if cells)
    columns = zip(fields, zip(*rows, strict=True), strict=True) if rows else ()
    return Table(
        {
            name: np.array([cell.removeprefix("'") for cell in cells])
            if name in _TEXT_COLUMNS
            else np.array([float(cell or "nan") for cell in cells])
            for name, cells in columns
        }
    )


class Results:
    """A folder, opened for reading."""

    def __init__(self, folder: Path) -> None:
        self.record = read_record(folder)
        self.folder = folder if folder.is_dir() else folder.parent
        self._tables: dict[str, Table] = {}

    def __getitem__(self, name: str) -> Table:
        path = self.folder / f"{name}.csv"
        if name not in self._tables:
            if not path.is_file():
                raise NoData(f"{path.name} is not in {self.folder}")
            try:
                with path.open(encoding="utf-8-sig", newline="") as file:
                    self._tables[name] = _parse(file)
            except (ValueError, csv.Error) as error:
                raise ValueError(f"{path} is damaged: {error}") from error
        return self._tables[name]
