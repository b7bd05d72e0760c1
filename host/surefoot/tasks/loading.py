"""Reading a TOML file, and naming what is wrong with it."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from surefoot.errors import InputError
from surefoot.files import read_text
from surefoot.tasks.section import Section

Model = TypeVar("Model", bound=Section)

MOST_BYTES = 1_000_000
MOST_PROBLEMS = 8
# A key of over 50 dotted parts. tomllib's time and memory grow with the square of their number.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){50}""")


def load(model: type[Model], path: Path) -> Model:
    """Read a TOML file. Paths in it are relative to the file."""
    return validate(model, read_toml(path), str(path), path.absolute().parent)


def read_toml(path: Path) -> dict[str, Any]:
    text, too_deep = read_text(path, MOST_BYTES), InputError(f"{path} is nested too deeply")
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Use decimal points, plain spaces, straight quotes "
            "around text, and single quotes around a path with backslashes"
        ) from error
    except RecursionError as error:
        raise too_deep from error


def validate(
    model: type[Model], table: dict[str, Any], source: str, folder: Path = Path()
) -> Model:
    try:
        return model.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"{source}: {describe_problems(error.errors())}") from error


def describe_problems(problems: Sequence[Mapping[str, Any]]) -> str:
    return "\n  ".join(_describe(one["loc"], one["msg"]) for one in problems[:MOST_PROBLEMS])


def _describe(place: tuple[int | str, ...], message: str) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    message = message.removeprefix("Value error, ").replace("Field required", "this is missing")
    return f"{key}: {message}" if key else message
