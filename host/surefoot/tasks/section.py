"""What all sections of a task file have in common."""

import difflib
import math
import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)


class Section(BaseModel):
    """Keys may be in any letter case, and an unknown one is an error that names it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        lowered: dict[str, Any] = {}
        for key, value in table.items():
            if key.lower() not in cls.model_fields:
                close = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
                known = (
                    f"did you mean {close[0]!r}?" if close else f"use {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key {key!r}; {known}")
            if key.lower() in lowered:
                raise ValueError(f"the key {key!r} is given twice")
            lowered[key.lower()] = value
        return lowered


def _at_most(limit: float, unit: str, mistaken_for: str) -> AfterValidator:
    """Return a check on a quantity's size that also names the likely slip of units."""

    def check(value: float) -> float:
        if abs(value) > limit:
            raise ValueError(f"{value:g} is beyond {limit:.3g}; give {unit}, not {mistaken_for}")
        return value

    return AfterValidator(check)


def metres(limit: float) -> AfterValidator:
    return _at_most(limit, "metres", "millimetres")


def seconds(limit: float) -> AfterValidator:
    return _at_most(limit, "seconds", "milliseconds")


def volts(limit: float) -> AfterValidator:
    return _at_most(limit, "volts", "millivolts")


def radians(limit: float) -> AfterValidator:
    return _at_most(limit, "radians", "degrees")


def one_or_many(one: type) -> BeforeValidator:
    """Let a list of one be written without its brackets."""
    return BeforeValidator(lambda given: [given] if isinstance(given, one) else given)


def beside_task(path: Path, info: ValidationInfo) -> Path:
    if re.search(r"[\0-\x1f]", str(path)):  # in double quotes, TOML reads \t as a tab
        raise ValueError(f"{str(path)!r} is garbled; use single quotes, or forward slashes")
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / os.path.expanduser(str(path).replace("\\", "/"))


LOWER_CASE = BeforeValidator(lambda text: text.lower() if isinstance(text, str) else text)
UPPER_CASE = BeforeValidator(lambda text: text.upper() if isinstance(text, str) else text)

Coordinate = Annotated[float, metres(100)]
Point = tuple[Coordinate, Coordinate]
Angle = Annotated[float, radians(math.tau + 0.01)]
TaskPath = Annotated[Path, AfterValidator(beside_task)]
TaskPaths = Annotated[
    tuple[TaskPath, ...],
    one_or_many(str),
    Field(max_length=100),
]
