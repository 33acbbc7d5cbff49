"""Check what the parse gave: where the header is, what the columns are called, and the decimal mark."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lsqbench.problems.files.cells import MISSING, Cells, RawRow, is_number
from lsqbench.problems.files.dataset import TableOptions

_CHOOSE = "add --header or --no-header, or --skip N to pass over N lines"


def _filled(row: RawRow) -> list[str]:
    return [cell for cell in row if cell]


def _shown(row: RawRow) -> str:
    return repr(", ".join(_filled(row))[:60])


def _is_header(row: RawRow, below: Sequence[RawRow]) -> bool:
    """A header has words where the rows below have numbers."""
    above_numbers = [
        cell
        for j, cell in enumerate(row)
        if cell
        and cell.lower() not in MISSING
        and 2 * sum(is_number(other[j]) for other in below) >= max(len(below), 1)
    ]
    numbers = [cell for cell in above_numbers if is_number(cell)]
    if not numbers:
        return not any(map(is_number, row))
    # Years, wavelengths and pandas' 0, 1, 2 are names, and they rise from column to column.
    rising = (np.diff([float(cell.replace(",", ".").replace("−", "-")) for cell in numbers]) > 0).all()
    counts_up = numbers == ["0", "1"] or (rising and len(numbers) >= (3 if all(map(str.isdecimal, numbers)) else 6))
    if len(numbers) < len(above_numbers) or counts_up:
        raise ValueError(f"cannot tell whether the row {_shown(row)} is a header or data; {_CHOOSE}")
    return False


def _skip_titles(cells: Cells, reading: list[str]) -> None:
    """Rows above the table that are clearly narrower than it, and start with a word."""
    usual = Counter(len(_filled(row)) for row in cells.head[len(cells.head) // 2 :]).most_common(1)[0][0]
    for row in cells.head[:-1]:
        words = _filled(row)
        if len(words) >= max(usual - 1, 2) or is_number(words[0]):
            break
        reading.append(f"Skipped {_shown(row)} above the header.")
        cells.start += 1


def name_columns(cells: Cells, options: TableOptions, reading: list[str]) -> dict[str, int]:
    """Each usable column's name and position. Moves `cells.start` to the first data row."""
    if not cells.count:
        raise ValueError("the file holds no cells")
    if all(len(_filled(row)) < 2 for row in cells.head):
        raise ValueError(
            f"found one column, {_shown(cells.head[0])}; a regression needs two. Name the separator with --sep"
        )
    if options.header is not False:
        _skip_titles(cells, reading)
    top, below = cells.head[cells.start], cells.head[cells.start + 1 :]
    has_header = _is_header(top, below) if options.header is None else options.header
    if cells.start and not has_header:
        raise ValueError(f"cannot tell whether {_shown(cells.head[0])} is a title or the header; {_CHOOSE}")
    cells.start += has_header
    if cells.start == cells.count:
        raise ValueError("the file has a header but no data rows")

    width = cells.width
    while width > 2 and not (has_header and top[width - 1]) and not cells.find([width - 1], "{c} <> ''"):
        width -= 1  # separators at the ends of lines
    _require_even_rows(cells, width, sum(cell is not None for cell in top[:width]))
    if not has_header:
        reading.append(f"No header: the columns are called c1 to c{width}.")
        return {f"c{j + 1}": j for j in range(width)}

    names = list(top[:width])
    if names[-1] is None and names[-2] is not None:  # R leaves out the heading of its row names
        first = [row[0] or "" for row in below]
        if len(set(first)) < len(first) or any(is_number(cell) and not cell.isdecimal() for cell in first):
            raise ValueError(f"the header has {width - 1} names for {width} columns, and the first is no index")
        names = ["", *names[:-1]]
    found: dict[str, int] = {}
    for j, name in enumerate(names):
        if j == 0 and name in ("", "Unnamed: 0"):
            reading.append("Left out the unnamed first column as an index.")
        elif not name:
            if cell := cells.find([j], "{c} <> ''"):
                raise ValueError(
                    f"column {j + 1} has no name but holds {cell.text!r}; name it, or pass over a title with --skip N"
                )
        elif name in found:
            raise ValueError(f"two columns are called {name!r}; rename one, or pass over a title with --skip N")
        else:
            found[name] = j
    _refuse_total_row(cells)
    return found


def _require_even_rows(cells: Cells, width: int, top_width: int) -> None:
    """A row with a cell too few or too many would put numbers under the wrong names."""
    if short := cells.find([width - 1], "{c} IS NULL"):
        long = cells.find([width - 1], "{c} IS NOT NULL")
        row, what = (long.row, "more") if long and top_width < width else (short.row, "fewer")
        raise ValueError(f"data row {row} has {what} cells than the other rows; mend or remove it, or check --sep")


def _refuse_total_row(cells: Cells) -> None:
    for j, cell in enumerate(cells.last):
        if re.fullmatch(r"(grand )?(total|sum|mean|average)s?:?", (cell or "").lower()):
            first = cells.find([j], f"lower({{c}}) = '{(cell or '').lower()}'")
            if first and first.row == cells.count - cells.start:
                raise ValueError(f"the last row is marked {cell!r}, so it is no observation; remove it")


def check_decimal_mark(cells: Cells, names: dict[int, str], chosen: str | None, reading: list[str]) -> None:
    """The number columns `names` must agree on one mark, and it must not be a thousands separator."""

    def example(mark: str, decisive: bool = False) -> str | None:
        cell = cells.find_number_with(names, mark, decisive)
        return f"{cell.text!r} (column {names[cell.column]!r}, data row {cell.row})" if cell else None

    comma, point = example(","), example(".")
    if comma and point:
        raise ValueError(
            f"numbers such as {comma} and {point} disagree on the decimal mark; save them without thousands separators"
        )
    mark, seen = (",", comma) if comma else (".", point)
    if seen and chosen not in (None, mark):
        raise ValueError(f"{seen} is not a number with --decimal '{chosen}'; save it without thousands separators")
    expected = "," if cells.semicolons else "."
    if seen and not chosen and mark != expected and not example(mark, decisive=True):
        raise ValueError(
            f"in {seen} the {mark!r} could mark decimals or thousands; add --decimal '{mark}', or save without "
            "thousands separators"
        )
    if comma:
        reading.append("Read commas as decimal marks.")
