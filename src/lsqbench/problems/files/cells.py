"""A text table's cells, as DuckDB splits them, and what each cell is: a number, missing, or text."""

import re
import shutil
from collections.abc import Container, Iterable, Iterator, Sequence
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
from lsqbench.rounding import is_rounded_integer, may_be_rounded

NUMBER = r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?"
_GROUPED = r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 and 1.234 could be thousands
MISSING = ("", "na", "nan", "?")
HEAD_ROWS = 200
_END = "\x1e"  # a last line, to show whether an open quote has swallowed the rest of the file
_SPACES = " \t\u00a0"

RawRow = tuple[str | None, ...]  # None past the end of a short line


def is_number(cell: str | None) -> bool:
    return re.fullmatch(NUMBER, cell or "") is not None


class Column(NamedTuple):
    numbers: Floats  # NaN where the cell is not a number
    texts: list[str]  # the distinct cells that are neither numbers nor missing, in order of appearance
    codes: NDArray[np.int32]  # each row's place in `texts`, or −1
    rounded: NDArray[np.intp]  # the rows that hold an integer which no double equals


class Found(NamedTuple):
    row: int  # among the data rows, from one
    column: int
    text: str


class Cells:
    """The non-blank rows of a file. Those before `start` are titles and header."""

    def __init__(self, database: Any, semicolons: bool) -> None:
        self._database, self.semicolons, self.start = database, semicolons, 0
        self.width = len(database.table("cells").columns)
        self.count: int = self._query("SELECT count(*) FROM cells")[0][0]
        self.head: list[RawRow] = self._query(f"SELECT * FROM cells LIMIT {HEAD_ROWS}")
        self.last: RawRow = (
            self._query(f"SELECT * FROM cells LIMIT 1 OFFSET {max(self.count - 1, 0)}")[0] if self.count else ()
        )

    def _query(self, sql: str) -> list[Any]:
        return self._database.execute(sql).fetchall()

    def find(self, columns: Iterable[int], condition: str) -> Found | None:
        """The first data cell in these columns that meets an SQL condition, in which {c} stands for the cell."""
        tests = [f"CASE WHEN {condition.replace('{c}', f'c{j}')} THEN ({j}, c{j}) END" for j in columns]
        hits = f"SELECT rowid + 1 - {self.start}, coalesce({', '.join([*tests, 'NULL'])}) AS hit {self._data}"
        return next(
            (Found(row, *hit) for row, hit in self._query(f"FROM ({hits}) WHERE hit IS NOT NULL LIMIT 1")), None
        )

    def find_number_with(self, columns: Iterable[int], mark: str, decisive: bool) -> Found | None:
        """A number that holds this mark; if `decisive`, one in which it cannot be grouping thousands."""
        not_grouping = f" AND NOT regexp_full_match({{c}}, '{_GROUPED}')" if decisive else ""
        return self.find(columns, f"contains({{c}}, '{mark}'){not_grouping}")

    @property
    def _data(self) -> str:
        return f"FROM cells WHERE rowid >= {self.start}"

    def columns(self, positions: Sequence[int], as_text: Container[int]) -> Iterator[Column]:
        """Each number becomes the nearest double, with either decimal mark."""

        def number(j: int) -> str:
            """NaN if missing, and NULL if text."""
            numeric = "false" if j in as_text else f"regexp_full_match(c{j}, '{NUMBER}')"
            value = f"{_plain(j)}::DOUBLE"
            return f"CASE WHEN {numeric} THEN {value} WHEN lower(c{j}) IN {MISSING} THEN 'nan'::DOUBLE END AS c{j}"

        parsed = self._database.execute(f"SELECT {', '.join(map(number, positions))} {self._data}").fetchnumpy()
        for j in positions:
            is_text = np.ma.getmaskarray(parsed[f"c{j}"])
            codes, places = np.full(len(is_text), -1, np.int32), dict[str, int]()
            if is_text.any():
                words = self._database.execute(f"SELECT nfc_normalize(c{j}) AS c {self._data}").fetchnumpy()["c"]
                codes[is_text] = [places.setdefault(word, len(places)) for word in words[is_text]]
            numbers = np.ma.filled(parsed[f"c{j}"], np.nan)
            yield Column(numbers, list(places), codes, self._rounded_rows(j, numbers))

    def _rounded_rows(self, position: int, numbers: Floats) -> NDArray[np.intp]:
        large = np.flatnonzero(may_be_rounded(numbers))
        if not large.size:
            return large
        texts = self._database.execute(f"SELECT {_plain(position)} AS c {self._data}").fetchnumpy()["c"]
        return large[list(map(is_rounded_integer, texts[large]))]


def _plain(position: int) -> str:
    """SQL for a column's numbers with the usual decimal mark and minus sign."""
    return f"replace(replace(c{position}, ',', '.'), '−', '-')"


def _separator(lines: list[str]) -> str:
    """A comma, unless another separator runs down the file from its header.

    DuckDB's own guess takes whatever gives the most columns, and that can be a decimal comma.
    """
    for sep in ";\t|":
        first = next((i for i, line in enumerate(lines) if sep in line), None)
        if first is not None and sum(sep in line for line in lines[first:]) > 0.7 * len(lines[first:]):
            in_a_text_cell = first > 0 and any(map(is_number, lines[first].strip().split(",")))
            if not in_a_text_cell and f",{sep}" not in lines[first]:
                return sep
    return ","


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
                copy.write(f"\n{_END}\n")
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"{path} is not {options.encoding.removesuffix('-sig')} text ({error}); name its "
                "encoding with --encoding"
            ) from error
        sep = (options.sep or _separator([line for line in lines if line.strip()])).replace(r"\t", "\t")
        width = 1 + max((line.count(sep) for line in lines), default=0)
        database.execute("SET enable_progress_bar = false")
        try:
            raw = database.read_csv(
                str(text),
                auto_detect=False,
                header=False,
                columns={f"c{j}": "VARCHAR" for j in range(width)},
                sep=sep,
                quotechar='"',
                escapechar='"',
                null_padding=True,  # so NULL is the end of a short line,
                na_values=["\x1f"],  # and an empty cell is not NULL
                parallel=False,  # which padding needs if a quoted cell holds a line break
                hive_partitioning=False,  # or a folder called k=v above the file adds a column
            )
            trimmed = {name: f"trim({name}, '{_SPACES}')" for name in raw.columns}
            first_filled = ", ".join(f"nullif({cell}, '')" for cell in trimmed.values())
            filled = raw.filter(f"coalesce({first_filled}) IS NOT NULL")
            filled.select(", ".join(f"{cell} AS {name}" for name, cell in trimmed.items())).create("cells")
        except duckdb.Error as error:
            cause = " ".join(str(error).replace(str(text), path.name).splitlines()[:3])[:300]
            raise ValueError(
                f"cannot split {path} into cells; check its quotes, or try --sep or --skip. {cause}"
            ) from error
        if database.execute(f"DELETE FROM cells WHERE c0 = '{_END}'").fetchall() != [(1,)]:
            raise ValueError(f"cannot split {path} into cells; check its quotes: one is never closed")
        yield Cells(database, sep == ";")
