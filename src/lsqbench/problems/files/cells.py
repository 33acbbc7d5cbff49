"""A text table's cells, as DuckDB splits them, and what each cell is: a number, missing, or text."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb
import numpy as np
from numpy.typing import NDArray

from lsqbench.inputs import Floats
from lsqbench.problems.files.dataset import TableOptions

NUMBER = r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?"
_GROUPED = r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 and 1.234 could be thousands
MISSING = ("", "na", "nan", "?")
HEAD_ROWS = 200
_SPACES = " \t\u00a0"

RawRow = tuple[str | None, ...]  # None past the end of a short line


def is_number(cell: str | None) -> bool:
    return re.fullmatch(NUMBER, cell or "") is not None


class Column(NamedTuple):
    numbers: Floats  # NaN where the cell is not a number
    texts: list[str]  # the distinct cells that are neither numbers nor missing, in order of appearance
    codes: NDArray[np.intp]  # each row's place in `texts`, or −1


class Cells:
    """The non-blank rows of a file. Those before `start` are titles and header."""

    def __init__(self, database: Any, semicolons: bool) -> None:
        self._database, self.semicolons, self.start = database, semicolons, 0
        self.width = len(database.table("cells").columns)
        self.count: int = self._query("SELECT count(*) FROM cells")[0][0]
        self.head: list[RawRow] = self._query(f"SELECT * FROM cells LIMIT {HEAD_ROWS}")
        self.last: RawRow = (
            self._query(f"SELECT * FROM cells LIMIT 1 OFFSET {max(self.count - 1, 0)}")[0]
            if self.count
            else ()
        )

    def _query(self, sql: str) -> list[Any]:
        return self._database.execute(sql).fetchall()

    def find(self, j: int, condition: str) -> tuple[int, str] | None:
        """The first data row, counted from one, whose cell `c` in column j meets an SQL condition."""
        rows = f"SELECT rowid + 1 - {self.start} AS place, c{j} AS c FROM cells WHERE rowid >= {self.start}"
        return next(iter(self._query(f"FROM ({rows}) WHERE {condition} LIMIT 1")), None)

    def find_number_with(self, j: int, mark: str, decisive: bool = False) -> tuple[int, str] | None:
        """A number that holds this mark; if `decisive`, one in which it cannot be grouping thousands."""
        condition = f"contains(c, '{mark}') AND regexp_full_match(c, '{NUMBER}')"
        return self.find(j, condition + (f" AND NOT regexp_full_match(c, '{_GROUPED}')" if decisive else ""))

    def column(self, j: int, as_text: bool = False) -> Column:
        """Each number becomes the nearest double, with either decimal mark."""
        rows = f"FROM cells WHERE rowid >= {self.start}"
        numeric = "false" if as_text else f"regexp_full_match(c{j}, '{NUMBER}')"
        number = f"CASE WHEN {numeric} THEN replace(replace(c{j}, ',', '.'), '−', '-')::DOUBLE ELSE 'nan'::DOUBLE END"
        numbers = self._database.execute(f"SELECT {number} AS x {rows}").fetchnumpy()["x"]
        codes, places = np.full(len(numbers), -1), {}  # type: ignore[var-annotated]
        if np.isnan(numbers).any():
            others = f"SELECT rowid - {self.start} AS place, nfc_normalize(c{j}) AS c {rows} AND NOT {numeric} AND lower(c{j}) NOT IN {MISSING}"
            found = self._database.execute(others).fetchnumpy()
            codes[found["place"]] = [places.setdefault(text, len(places)) for text in found["c"]]
        return Column(numbers, list(places), codes)


def _separator_beside_decimal_commas(lines: list[str]) -> str | None:
    """Left to itself DuckDB takes the separator that gives most columns, and that can be the decimal comma."""
    for sep in ";\t":
        first = next((i for i, line in enumerate(lines) if sep in line), None)
        if first is not None and sum(sep in line for line in lines[first:]) > 0.8 * len(lines[first:]):
            in_a_text_cell = first > 0 and any(map(is_number, lines[first].strip().split(",")))
            if not in_a_text_cell and not re.search(f",{sep}", lines[first]):
                return sep
    return None


@contextmanager
def open_cells(path: Path, options: TableOptions) -> Iterator[Cells]:
    with TemporaryDirectory() as folder, duckdb.connect(config={"temp_directory": folder}) as database:
        text = Path(folder, "table.csv")  # decoded, with one kind of line end and a name that is no glob
        try:
            with (
                path.open(encoding=options.encoding) as source,
                text.open("w", encoding="utf-8", newline="") as copy,
            ):
                lines = list(islice(source, options.skip, options.skip + HEAD_ROWS))
                copy.writelines(lines)
                shutil.copyfileobj(source, copy)
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"{path} is not {options.encoding.removesuffix('-sig')} text ({error}); name its encoding with --encoding"
            ) from error
        sep = options.sep or _separator_beside_decimal_commas([line for line in lines if line.strip()])
        database.execute("SET enable_progress_bar = false")
        try:
            raw = database.read_csv(
                str(text),
                sep=sep,
                header=False,
                all_varchar=True,
                null_padding=True,
                parallel=False,
                quotechar='"',
                escapechar='"',
                comment="",
                na_values=["\x1f"],
            )
            cells = ", ".join(f"trim(\"{name}\", '{_SPACES}') AS c{j}" for j, name in enumerate(raw.columns))
            filled = " OR ".join(f"c{j} <> ''" for j in range(len(raw.columns)))
            raw.select(cells).filter(filled).create("cells")
        except duckdb.Error as error:
            cause = " ".join(str(error).replace(str(text), path.name).splitlines()[:3])[:300]
            raise ValueError(
                f"cannot split {path} into cells; check its quotes, or try --sep or --skip. {cause}"
            ) from error
        yield Cells(database, sep == ";")
