"""Finding, reading and checking a task."""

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

BUILT_IN = Path(__file__).with_name("builtin")
MAX_BYTES = 1_000_000
MOST_PROBLEMS = 8
# A key of over 50 dotted parts. tomllib's time and memory grow with the square of their number.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){50}""")


def built_in_names(folder: str) -> list[str]:
    return sorted(path.stem for path in (BUILT_IN / folder).iterdir())


def find_task(verb: str, name: str) -> Path:
    return find_built_in(verb, name, ".toml", "task", "a TOML file")


def find_any_task(name: str) -> Path:
    """Return the built-in task of this name, whichever verb it is for, or else the path given."""
    verbs = {path.stem: path.parent.name for path in BUILT_IN.glob("*/*.toml")}
    return find_task(verbs.get(name.lower(), "navigate"), name)


def find_built_in(folder: str, name: str, suffix: str, what: str, otherwise: str) -> Path:
    """Return the built-in file of this name, or else the path given."""
    names = built_in_names(folder)
    if name.lower() in names:
        return BUILT_IN / folder / f"{name.lower()}{suffix}"
    if not Path(name).is_file():
        raise InputError(
            f"there is no {what} {name!r}; give {otherwise}, or one of {', '.join(names)}"
        )
    return Path(name)


def load(model: type[Model], path: Path) -> Model:
    """Read a TOML file. Paths in it are relative to the file."""
    text, too_deep = read_text(path, MAX_BYTES), InputError(f"{path} is nested too deeply")
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Use decimal points, plain spaces, straight quotes "
            "around text, and single quotes around a path with backslashes"
        ) from error
    except RecursionError as error:
        raise too_deep from error
    return validate(model, table, str(path), path.absolute().parent)


def overridden(section: Model, **options: object) -> Model:
    """Return a section with the settings given on the command line; None leaves one as it is."""
    given = {key: value for key, value in options.items() if value is not None}
    return validate(type(section), dict(section) | given, "the options")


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
