"""CSV logs of numbers, as robots write them and as people save them."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.climb.examples import GAP, Table
from surefoot.climb.model import NAME
from surefoot.errors import InputError
from surefoot.tasks.loading import read_text

MOST_BYTES, MOST_LINES = 50_000_000, 250_000
MOST_COLUMNS = 200
LEAST_ROWS = 20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines

Row = tuple[int, list[str]]  # with its line number
_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class Log(NamedTuple):
    table: Table
    warnings: list[str]


def write_log(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = np.column_stack(list(table.values())).tolist()
        csv.writer(file).writerows([list(table), *rows])


def read_log(path: Path, wanted: Callable[[list[str]], Sequence[str]] = list) -> Log:
    """Read the columns that `wanted` picks from the header. The others may hold anything."""
    text = read_text(path, MOST_BYTES)
    if text.count("\n") > MOST_LINES:
        raise InputError(
            f"{path} is over the limit of {MOST_LINES:,} lines; keep fewer rows a second"
        )
    try:
        separator = max(SEPARATORS, key=lambda each: len(_header(text, each)[1]))
        first, header = _header(text, separator)
        rows = [row for row in _rows(text, separator) if row[0] > first and row[1] != header]
        if rows and not any(map(column_name, rows[0][1])):  # units in brackets, under the names
            del rows[0]
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}") from error
    if not header:
        raise InputError(f"{path} has no header; name the columns in a row above the numbers")
    names = [column_name(cell) for cell in header]
    columns = list(dict.fromkeys(wanted([name for name in names if name])))
    for name in columns:
        if names.count(name) != 1:
            problem = "more than one column" if name in names else "no column"
            raise InputError(
                f"{path} has {problem} {name!r}; line {first} names {', '.join(names)}"
            )
    if len(rows) < LEAST_ROWS:
        raise InputError(
            f"{path} has {len(rows)} rows below line {first}; log at least {LEAST_ROWS}"
        )
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more values than columns; "
                "if these are decimal commas, separate the columns with semicolons"
            )
    table = {name: _numbers(path, rows, names.index(name), name) for name in columns}
    return Log(table, _gaps(path, rows, table))


def column_name(cell: str) -> str:
    """Return a heading as a variable's name: `Flipper angle (rad)` is `flipper_angle`."""
    name = re.sub(r"\W+", "_", re.sub(r"[(\[].*", "", cell).lower()).strip("_")
    return name if not name or NAME.fullmatch(name) else f"_{name}"


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def _header(text: str, separator: str) -> Row:
    """Return the last row of names above the first row of numbers."""
    header: Row = (0, [])
    for line, cells in _rows("\n".join(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]), separator):
        numbers = sum(math.isfinite(_number(cell)) for cell in cells)
        if numbers >= 2 and header[1]:
            return header
        named = sum(bool(column_name(cell)) for cell in cells)
        if not numbers and max(2, len([*filter(None, header[1])])) <= named <= MOST_COLUMNS:
            header = (line, cells)
    return header


def _number(cell: str) -> float:
    try:
        return float(
            _WORDS.get(cell.lower(), cell).replace(",", ".").replace("\N{MINUS SIGN}", "-")
        )
    except ValueError:
        return math.nan


def _numbers(path: Path, rows: list[Row], column: int, name: str) -> Floats:
    cells = [row[column] if column < len(row) else "" for _, row in rows]
    values = np.array([_number(cell) for cell in cells])
    points = any("." in cell for cell in cells)
    for (line, _), cell, value in zip(rows, cells, values, strict=True):
        if not abs(value) < 1e15:
            found = f"{cell[:40]!r}, which is no usable number" if cell else "empty"
            raise InputError(
                f"{path}, line {line}: {name} is {found}; fill it in or remove the row"
            )
        if points and "," in cell:
            raise InputError(
                f"{path}, line {line}: {name} is {cell!r}, but other rows have decimal points; "
                "use one decimal mark, and none between thousands"
            )
    return values


def _gaps(path: Path, rows: list[Row], table: Table) -> list[str]:
    if "time" not in table:
        return []
    intervals = np.diff(table["time"])
    if not (usual := np.median(intervals)) > 0:
        raise InputError(f"{path}: time must rise from row to row; sort the rows, oldest first")
    gaps = np.flatnonzero(intervals >= GAP * usual)
    return [
        f"{path}, line {rows[at + 1][0]}: time jumps by {intervals[at]:g}; "
        f"nothing is learned across such gaps ({len(gaps)} in all)"
        for at in gaps[:1]
    ]
