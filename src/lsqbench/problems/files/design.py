"""From a table's columns to X and y."""

import re
import unicodedata
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lsqbench.errors import unknown_name
from lsqbench.inputs import Floats, require_memory, require_whole
from lsqbench.problems.files.cells import Column, open_cells
from lsqbench.problems.files.dataset import Dataset, TableOptions
from lsqbench.problems.files.layout import check_decimal_mark, name_columns
from lsqbench.rounding import integers_note, powers, powers_note

MAX_LEVELS = 50
# $1,200 or 12 kg or (3) or 5%.
_DRESSED_NUMBER = re.compile(
    r"(?!\d+\.\d+\.\d{4}$|\d+(st|nd|rd|th)$)"  # but not a date, or 1st
    r"[-+−(<>'\s]*([$€£¥]|[A-Z]{3} )?[-−\s]*"
    r"\d[\d.,'\s]*"
    r"[-)]?\s*([%$€£¥]|[^\W\d]{1,4})?\)?"
)


def _loosely(text: str) -> str:
    """Without the ways in which one word gets typed differently."""
    return re.sub(r"[\s_\0]|\.$", "", unicodedata.normalize("NFKC", text).casefold())


def _resolve(wanted: str, names: list[str]) -> str:
    """By name, then by name in any case, then by position from one."""
    matches = [wanted] if wanted in names else [name for name in names if _loosely(name) == _loosely(wanted)]
    if len(matches) > 1:
        raise ValueError(f"{wanted!r} could be any of {matches}; type it exactly")
    if not matches and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    if not matches:
        raise unknown_name("column", wanted, names[:30] + ["…"] * (len(names) > 30))
    return matches[0]


def _resolve_all(lists: list[str], names: list[str]) -> list[str]:
    parts = (part for text in lists for part in ([text] if text in names else text.split(",")))
    return list(dict.fromkeys(_resolve(part, names) for part in parts))


def _check(name: str, column: Column) -> None:
    """A column is all numbers or all text. Anything between is for the user to settle."""

    def cell(text: str) -> str:
        return f"column {name!r}, data row {np.argmax(column.codes == column.texts.index(text)) + 1}: {text!r}"

    if np.isinf(column.numbers).any():
        raise ValueError(
            f"column {name!r}, data row {np.isinf(column.numbers).argmax() + 1}: the number is too large for float64"
        )
    if not column.texts:
        return
    numbers, words = np.isfinite(column.numbers).sum(), (column.codes >= 0).sum()
    free_text = len(column.texts) > MAX_LEVELS and words > 20 * numbers
    sample = column.texts[:200]
    if (numbers and not free_text) or 2 * sum(bool(_DRESSED_NUMBER.fullmatch(text)) for text in sample) > len(sample):
        raise ValueError(
            f"{cell(column.texts[0])} is not a plain number. Mend the cell, leave the column out "
            "with --columns, code it "
            "with --categorical, or pass over lines above the header with --skip N"
        )
    spellings: dict[str, str] = {}
    for text in column.texts if len(column.texts) <= 4 * MAX_LEVELS else ():
        if (other := spellings.setdefault(_loosely(text), text)) != text and len(spellings) <= MAX_LEVELS:
            raise ValueError(
                f"{cell(text)} differs from {other!r} only in case or typing; make them one, or keep "
                "both with --categorical"
            )


def _present(column: Column) -> NDArray[np.bool_]:
    return column.codes >= 0 if column.texts else ~np.isnan(column.numbers)


def read_table(path: Path, options: TableOptions) -> Dataset:
    require_whole("--degree", options.degree, 1)
    require_whole("--skip", options.skip, 0)
    if options.decimal not in (None, ".", ","):
        raise unknown_name("decimal mark", options.decimal, ("'.'", "','"))
    reading: list[str] = []
    with open_cells(path, options) as cells:
        places = name_columns(cells, options, reading)
        names = list(places)
        target = _resolve(options.target, names) if options.target else names[-1]
        reading.append(
            f"The target is {target!r}"
            + ("." if options.target else ", the last column; choose another with --target.")
        )
        chosen, categorical = (_resolve_all(list(given), names) for given in (options.columns, options.categorical))
        if target in chosen:
            raise ValueError(f"{target!r} is the target, so it cannot be in --columns")
        used = [*(chosen or (name for name in names if name != target)), target]
        parsed = cells.columns([places[name] for name in used], {places[name] for name in categorical})
        columns = dict(zip(used, parsed, strict=True))
        if not np.isfinite(columns[target].numbers).any():
            held = f"text such as {columns[target].texts[0]!r}" if columns[target].texts else "nothing"
            raise ValueError(
                f"the target {target!r} holds {held}, not numbers; choose one with --target, or check --sep"
            )
        for name in used:
            if name not in categorical:
                _check(name, columns[name])
        check_decimal_mark(
            cells, {places[name]: name for name in used if not columns[name].texts}, options.decimal, reading
        )

    for name in used[:-1]:
        many = len(columns[name].texts) > MAX_LEVELS
        if many or not _present(columns[name]).any():
            cause = f"is text with more than {MAX_LEVELS} levels" if many else "has no values"
            if name in chosen or name in categorical:
                raise ValueError(f"column {name!r} {cause}")
            reading.append(f"Ignored {name!r}, which {cause}.")
            del columns[name]
    complete = np.all([_present(column) for column in columns.values()], axis=0)
    if not complete.all():
        gaps = ", ".join(repr(name) for name, column in columns.items() if not _present(column).all())
        if not complete.any():
            raise ValueError(f"every row has a missing value, in {gaps}; choose columns with --columns")
        reading.append(f"Dropped {(~complete).sum()} of {len(complete)} rows for missing values in {gaps}.")
    reading += integers_note([repr(name) for name, column in columns.items() if complete[column.rounded].any()])
    y = columns.pop(target).numbers[complete]
    terms = _terms(columns, complete, options, reading)
    return Dataset(np.column_stack([values for _, values in terms]), y, reading, [name for name, _ in terms])


def _terms(
    columns: dict[str, Column], keep: NDArray[np.bool_], options: TableOptions, reading: list[str]
) -> list[tuple[str, Floats]]:
    if not columns:
        raise ValueError("no column is left to predict from")
    if options.degree > 100:
        raise ValueError(f"--degree must be at most 100, not {options.degree}")
    rows, spans_constant = int(keep.sum()), options.intercept
    require_memory(rows, sum(len(column.texts) or options.degree for column in columns.values()), copies=4)
    terms = [("(intercept)", np.ones(rows))] if options.intercept else []
    reading.append("Added an intercept." if options.intercept else "Added no intercept.")
    rounded_powers = []
    for name, column in columns.items():
        if column.texts:
            codes = column.codes[keep]
            levels = sorted(np.unique(codes), key=lambda code: (column.texts[code].casefold(), column.texts[code]))
            base = f", against {column.texts[levels.pop(0)]!r}" if spans_constant else ""
            terms += [(f"{name}={column.texts[code]}", (codes == code).astype(float)) for code in levels]
            reading.append(f"Coded {name!r} as {len(levels)} indicator column{'s' * (len(levels) != 1)}{base}.")
            spans_constant = True
            continue
        values = column.numbers[keep]
        if rows > 20 and column.numbers[0] in (0, 1) and (np.diff(column.numbers) == 1).all():
            reading.append(f"Kept {name!r}, which counts the rows; leave it out with --columns if it is an index.")
        for power, (raised, rounded) in islice(enumerate(powers(values, options.degree)), 1, None):
            if np.isinf(raised).any():
                raise ValueError(f"{name!r} to the power {power} overflows; lower --degree")
            terms.append((name if power == 1 else f"{name}^{power}", raised))
            if rounded:
                rounded_powers.append(repr(terms[-1][0]))
    reading += powers_note(rounded_powers)
    return terms
