"""The result of each compared run, and the folder in which they are kept for resuming."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from surefoot.errors import InputError
from surefoot.files import appending, atomic_write, is_unused, locked
from surefoot.runs.run import RECORD
from surefoot.tasks.task import Task

FORMAT = 1
MANIFEST, RESULTS = "comparison.json", "results.jsonl"


class Round(NamedTuple):
    """An episode or a trial."""

    end: str
    length: float  # steps of an episode, or seconds of a trial
    reward: float | None = None
    stage: str | None = None


class Result(NamedTuple):
    """What is kept of one contender's run on one seed."""

    contender: str
    seed: int
    rounds: list[Round]
    learned: bool | None = None
    success_rate: float | None = None
    code: str | None = None  # a digest of the contender's source, if it is the user's own


# Added since comparisons were first stored. At their defaults, they leave a fingerprint as it was.
LATER_KEYS = {
    "robot": {"footprint"},
    "course": {"walls", "map"},
    "terrain": {"map", "layers"},
    "learning": {"returns", "strides", "frozen"},
}
_RESULT = TypeAdapter(Result)


def fingerprint(task: Task) -> str:
    """Return a digest of all that a simulated result depends on: version, task and its files."""
    digest = hashlib.sha256(version("surefoot").encode())

    def contents(path: Path) -> str:
        with (path / RECORD if path.is_dir() else path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    settings = task.model_dump(
        exclude={"camera": True, "pose": True, "learning": {"deadline"}}, context="fingerprint"
    )
    for table, keys in LATER_KEYS.items():
        for key in keys & set(settings.get(table, ())):
            section = getattr(task, table)
            if getattr(section, key) == type(section).model_fields[key].default:
                del settings[table][key]
    if course := settings.get("course"):
        (course["coordinates"] or {}).pop("walls", None)
    digest.update(json.dumps(settings, default=contents).encode())
    digest.update("".join(map(contents, task.further_files())).encode())
    return digest.hexdigest()


@contextmanager
def keeping(path: Path, task: Task) -> Iterator[tuple[list[Result], Callable[[Result], None]]]:
    """Yield the results that a folder holds for this task, and a function that adds one."""
    about: dict[str, Any] = {"format": FORMAT, "kind": task.kind, "version": version("surefoot")}
    about |= {"fingerprint": fingerprint(task), "task": task.model_dump(mode="json")}
    _check_same(path, about)
    path.mkdir(parents=True, exist_ok=True)
    with locked(path, f"another process is comparing in {path}; use another --out"):
        with atomic_write(path / MANIFEST) as draft:
            draft.write_text(json.dumps(about, indent=1) + "\n", encoding="utf-8")
        with appending(path / RESULTS) as append:
            results = read_results(path)

            def add(result: Result) -> None:
                rounds = [one._asdict() for one in result.rounds]
                line = json.dumps(result._asdict() | {"rounds": rounds})
                append(f"{line}\n".encode())
                results.append(result)

            yield results, add


def read_results(path: Path) -> list[Result]:
    results = []
    for number, line in enumerate((path / RESULTS).read_bytes().splitlines(), 1):
        try:
            results += [_RESULT.validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(
                f"line {number} of {path / RESULTS} is damaged; remove it, and its run is redone"
            ) from error
    return results


def _check_same(path: Path, about: dict[str, Any]) -> None:
    if is_unused(path, MANIFEST):
        return
    try:
        before = json.loads((path / MANIFEST).read_bytes())
        same = all(before[key] == about[key] for key in ("format", "fingerprint"))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is in use, and not by a comparison; use another --out") from error
    if not same and (path / RESULTS).exists() and (path / RESULTS).stat().st_size:
        raise InputError(
            f"{path} holds a comparison of another task, other settings or another version of "
            "Surefoot; use another --out"
        )
