"""The base of every table of settings, and the types of value that they share."""

import copy
import difflib
import math
import os
import re
import zlib
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_serializer,
    model_validator,
)

from surefoot.plugins import PluginGroup

NOT_STORED = "(not stored)"
_UNSTORED_KEY = re.compile(
    r"(?i)pass|secret|token|key|auth|host|addr|(?:\b|_)(?:pin|port|ip|url|uri|device)(?:\b|_)"
)
_CHECKSUM = re.compile(r"\(text [0-9a-f]{4}\)")


class Section(BaseModel):
    """One table of settings. Keys may be in any letter case, and an unknown one is an error."""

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


class PluginSection(Section):
    """A plug-in's table. Keys that Surefoot does not know are the plug-in's, and stay as typed."""

    model_config = ConfigDict(extra="allow")
    kind: str
    deadline: float = Field(5.0, gt=0, le=3600)  # seconds for each of its calls

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        return {k.lower() if k.lower() in cls.model_fields else k: v for k, v in table.items()}

    @model_serializer(mode="wrap")
    def _without_secrets(self, serialize: Any) -> Any:
        own = self.model_extra or {}
        return {
            key: _masked(key, one) if key in own else one for key, one in serialize(self).items()
        }

    @property
    def settings(self) -> dict[str, Any]:
        """The table as the task file gives it."""
        return self.model_dump(exclude_unset=True) | copy.deepcopy(self.model_extra or {})


def _masked(key: str, value: Any) -> Any:
    """Return a plug-in's setting as a run stores it, since run folders get shared.

    One that is named like a secret or a link is left out. Of other text there is only a checksum
    of 16 bits, which shows a change, but is too short to confirm a guessed password.
    """
    if _UNSTORED_KEY.search(key):
        return NOT_STORED
    if isinstance(value, dict):
        return {name: _masked(name, one) for name, one in value.items()}
    if isinstance(value, list):
        return [_masked(key, one) for one in value]
    if (isinstance(value, int | float) and math.isfinite(value)) or _CHECKSUM.fullmatch(str(value)):
        return value
    return f"(text {zlib.crc32(str(value).encode()) & 0xFFFF:04x})"


def plugin_name(group: PluginGroup, name: Any, info: ValidationInfo) -> str:
    """Return the checked name of a part. One in a stored run need not be installed here."""
    return group.checked_name(str(name), stored=bool((info.context or {}).get("stored")))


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
Position = Annotated[float, Field(ge=-1e7, le=1e7)]  # on a floor, whose zero may be far away
Point = tuple[Position, Position]
Angle = Annotated[float, radians(math.tau + 0.01)]
TaskPath = Annotated[Path, AfterValidator(beside_task)]
TaskPaths = Annotated[
    tuple[TaskPath, ...],
    one_or_many(str),
    Field(max_length=100),
]


def value_of(table: Any, key: str) -> Any:
    return next((value for name, value in table.items() if name.lower() == key), None)
