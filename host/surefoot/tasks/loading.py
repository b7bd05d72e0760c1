"""Finding, reading and checking a task."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from surefoot.errors import InputError
from surefoot.tasks.section import Section

Model = TypeVar("Model", bound=Section)

BUILT_IN = Path(__file__).with_name("builtin")
MAX_BYTES = 1_000_000
MOST_PROBLEMS = 8


def built_in_names(verb: str) -> list[str]:
    return sorted(path.stem for path in (BUILT_IN / verb).glob("*.toml"))


def find_task(verb: str, name: str) -> Path:
    """Return the file of a built-in task, or else the path given."""
    if name.lower() in built_in_names(verb):
        return BUILT_IN / verb / f"{name.lower()}.toml"
    if not Path(name).is_file():
        raise InputError(
            f"there is no task {name!r}; give a TOML file, or one of "
            + ", ".join(built_in_names(verb))
        )
    return Path(name)


def load(model: type[Model], path: Path) -> Model:
    """Read a TOML file. Paths in it are relative to the file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes; is it the task?")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply") from error
    return validate(model, table, str(path), path.absolute().parent)


def validate(
    model: type[Model], table: dict[str, Any], source: str, folder: Path = Path()
) -> Model:
    try:
        return model.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        problems = [_describe(one["loc"], one["msg"]) for one in error.errors()[:MOST_PROBLEMS]]
        raise InputError(f"{source}: " + "\n  ".join(problems)) from error


def _describe(place: tuple[int | str, ...], message: str) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    message = message.removeprefix("Value error, ").replace("Field required", "this is missing")
    return f"{key}: {message}" if key else message
