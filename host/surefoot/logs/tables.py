"""CSV logs of numbers, as robots write them and as people save them."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.climb.examples import GAP, Table
from surefoot.climb.model import NAME
from surefoot.errors import InputError
from surefoot.files import opened

MOST_BYTES, MOST_LINES = 500_000_000, 5_000_000
MOST_COLUMNS = 200
LEAST_ROWS = 20
LARGEST = 1e20  # room for a time in nanoseconds since 1970
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
BLOCK = 1_000_000  # characters that are counted at a time, and so about the longest line
BATCH = 2000  # rows that are held as text at a time

Row = tuple[int, list[str]]  # with its line number
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_TO_SI = {"mm": 0.001, "cm": 0.01, "ms": 0.001}
_TO_SI |= dict.fromkeys(("deg", "degree", "degrees", "°"), math.pi / 180)


class Log(NamedTuple):
    table: Table
    warnings: list[str]


def write_log(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(map(np.ndarray.tolist, np.column_stack(list(table.values()))))


def read_log(
    path: Path, wanted: Callable[[list[str]], Sequence[str]] = list, *, in_si: bool = False
) -> Log:
    """Read the columns that `wanted` picks from the header. The others may hold anything.

    With `in_si`, a column whose heading gives another unit comes in metres, radians or seconds.
    """
    # Only names and notes can hold what is not ASCII, so no number is lost by replacing it.
    with opened(path, MOST_BYTES, errors="replace") as file:
        _check_length(path, file)
        try:
            top = list(islice(file, HEADER_WITHIN))
            separator = max(SEPARATORS, key=lambda each: len(_header(top, each)[1]))
            first, header = _header(top, separator)
            places = _places(path, (first, header), wanted)
            below = _rows(chain(top, file), separator)
            rows = (row for row in below if row[0] > first and row[1] != header)
            units, opening = header, list(islice(rows, 1))
            if opening and not any(map(column_name, opening[0][1])):  # units in brackets
                units = opening.pop()[1]
            lines, table = _columns(path, chain(opening, rows), places, len(header))
        except csv.Error as error:
            raise InputError(f"{path} is not a CSV file: {error}") from error
    if len(lines) < LEAST_ROWS:
        raise InputError(
            f"{path} has {len(lines)} rows below line {first}; log at least {LEAST_ROWS}"
        )
    for name, place in places.items() if in_si else ():
        unit = re.search(r"[(\[]\s*([^)\]\s]*)", header[place] + "".join(units[place : place + 1]))
        table[name] *= _TO_SI.get(unit[1].lower(), 1) if unit else 1
    return Log(table, _gaps(path, lines, table))


def column_name(cell: str) -> str:
    """Return a heading as a variable's name: `Flipper angle (rad)` is `flipper_angle`."""
    name = re.sub(r"\W+", "_", re.sub(r"[(\[].*", "", cell).lower()).strip("_")
    return name if not name or NAME.fullmatch(name) else f"_{name}"


def _check_length(path: Path, file: TextIO) -> None:
    lines = 0
    while block := file.read(BLOCK):
        if not lines and "\0" in block[:100]:
            raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
        if len(block) == BLOCK and "\n" not in block:
            raise InputError(f"{path} has a line of over {BLOCK:,} characters; is it a log?")
        if (lines := lines + block.count("\n")) > MOST_LINES:
            raise InputError(
                f"{path} is over the limit of {MOST_LINES:,} lines; keep fewer rows a second"
            )
    file.seek(0)


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if "".join(cells).strip() and not cells[0].startswith("# "):
            yield reader.line_num, cells


def _header(top: list[str], separator: str) -> Row:
    """Return the last row of names above the first row of numbers."""
    header: Row = (0, [])
    for line, cells in _rows(top, separator):
        if len(cells) > MOST_COLUMNS:
            continue
        numbers = sum(math.isfinite(_number(cell)) for cell in cells)
        if numbers >= 2 and header[1]:
            return header
        named = sum(bool(column_name(cell)) for cell in cells)
        if not numbers and named >= max(2, len([*filter(str.strip, header[1])])):
            header = (line, cells)
    return header


def _places(
    path: Path, header: Row, wanted: Callable[[list[str]], Sequence[str]]
) -> dict[str, int]:
    line, names = header[0], [column_name(cell) for cell in header[1]]
    if not names:
        raise InputError(
            f"{path} has no header; name its 2 to {MOST_COLUMNS} columns in a row above the numbers"
        )
    columns = wanted([name for name in names if name])
    for name in columns:
        if names.count(name) != 1:
            problem = "more than one column" if name in names else "no column"
            raise InputError(f"{path} has {problem} {name!r}; line {line} names {', '.join(names)}")
    return {name: names.index(name) for name in columns}


def _columns(
    path: Path, rows: Iterator[Row], places: dict[str, int], width: int
) -> tuple[Ints, dict[str, Floats]]:
    """Return each row's line number, and the numbers at each place."""
    all_lines = [np.empty(0, int)]
    parts: dict[str, list[Floats]] = {name: [np.empty(0)] for name in places}
    marks: dict[str, str] = {}  # where each decimal mark was first seen
    while batch := list(islice(rows, BATCH)):
        lines = [line for line, _ in batch]
        grid = [row if len(row) == width else _fitted(path, at, row, width) for at, row in batch]
        for name, place in places.items():
            cells = [row[place] for row in grid]
            parts[name].append(_numbers(path, lines, cells, name))
            text = "".join(cells)
            for mark in ".,":
                if mark in text and mark not in marks:
                    at = next(at for at, cell in enumerate(cells) if mark in cell)
                    marks[mark] = f"line {lines[at]}: {name} is {cells[at].strip()!r}"
        if len(marks) > 1:
            raise InputError(
                f"{path}, {marks[',']}, but at {marks['.']}; "
                "use one decimal mark, and none between thousands"
            )
        all_lines.append(np.array(lines))
    return np.concatenate(all_lines), {name: np.concatenate(parts.pop(name)) for name in places}


def _fitted(path: Path, line: int, cells: list[str], width: int) -> list[str]:
    if "".join(cells[width:]).strip():
        raise InputError(
            f"{path}, line {line}: more values than columns; "
            "if these are decimal commas, separate the columns with semicolons"
        )
    return cells + [""] * (width - len(cells))


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return _WORDS.get(cell.strip().lower(), math.nan)


def _numbers(path: Path, lines: list[int], cells: list[str], name: str) -> Floats:
    try:
        values = np.fromiter(map(float, cells), float)
    except ValueError:
        values = np.fromiter(map(_number, cells), float)
    for at in np.flatnonzero(~(np.abs(values) < LARGEST))[:1]:
        cell = cells[at].strip()
        found = f"{cell[:40]!r}, which is no usable number" if cell else "empty"
        raise InputError(
            f"{path}, line {lines[at]}: {name} is {found}; fill it in or remove the row"
        )
    return values


def _gaps(path: Path, lines: Ints, table: Table) -> list[str]:
    if "time" not in table:
        return []
    intervals = np.diff(table["time"])
    if not (usual := np.median(intervals)) > 0:
        raise InputError(f"{path}: time must rise from row to row; sort the rows, oldest first")
    gaps = np.flatnonzero(intervals >= GAP * usual)
    return [
        f"{path}, line {lines[at + 1]}: time jumps by {intervals[at]:g}; "
        f"nothing is learned across such gaps ({len(gaps)} in all)"
        for at in gaps[:1]
    ]
