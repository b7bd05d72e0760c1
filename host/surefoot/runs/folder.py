"""A run on disk. The record is the only truth; whatever was learned is rebuilt from it."""

import io
import itertools
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from filelock import FileLock, Timeout

from surefoot.clock import Clock
from surefoot.errors import InputError
from surefoot.files import append_line, whole
from surefoot.runs.events import Event, from_line, kept, to_line
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.loading import validate
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.section import Section

FORMAT = 1
DEFAULT_PARENT = Path("runs")
LOCK = ".lock"

Task = TypeVar("Task", bound=NavigateTask | ClimbTask)


class Source(Section):
    """Where a task came from."""

    file: Path
    overridden: tuple[str, ...] = ()  # the settings that were given as options instead


class Manifest(Section, Generic[Task]):
    format: int
    kind: str
    version: str
    name: str
    seed: int
    task: Task
    source: Source | None = None


class RunFolder(ABC, Generic[Task]):
    """What runs of every kind have. A new one reaches the disk when it is first written to."""

    kind: str
    task_type: type[Task]

    def __init__(self, path: Path, manifest: Manifest[Task]) -> None:
        self.path, self.manifest = path, manifest
        self.on_disk = True
        self._numbered = False

    @property
    def record_path(self) -> Path:
        return self.path / "record.jsonl"

    @property
    def report_path(self) -> Path:
        return self.path / "report.html"

    @property
    @abstractmethod
    def most_rounds(self) -> int:
        """How many episodes or trials it may take."""

    @abstractmethod
    def finished(self) -> bool:
        """Tell whether nothing is left to resume."""

    @classmethod
    def new(
        cls,
        path: Path | None,
        name: str,
        task: Task,
        seed: int,
        source: Source | None = None,
        parent: Path = DEFAULT_PARENT,
    ) -> Self:
        """Plan a run in a new or empty folder; by default the next free one under `parent`."""
        if path:
            check_unused(path)
        about = {"format": FORMAT, "kind": cls.kind, "version": version("surefoot"), "name": name}
        about |= {"seed": seed, "task": task, "source": source}
        run = cls.described_by(path or _next_free(parent, name), about)
        run.on_disk, run._numbered = False, path is None
        return run

    @classmethod
    def described_by(cls, path: Path, manifest: dict[str, Any]) -> Self:
        model: Any = Manifest.__class_getitem__(cls.task_type)
        return cls(path, validate(model, manifest, str(path / "manifest.json")))

    @contextmanager
    def writing(self, clock: Clock) -> Iterator[Callable[[Event], None]]:
        """Yield a function that adds an event to the record. Only one process may do so."""
        if not self.on_disk:
            self._create()
        with self._locked(), io.FileIO(self.record_path, "a+") as file:
            file.seek(0)
            whole_lines = b"".join(file.readall().rpartition(b"\n")[:2])
            file.truncate(len(whole_lines))  # a crash may have left part of a line
            since = clock.now() - _last_time(whole_lines)
            del whole_lines

            def record(event: Event) -> None:
                append_line(file, to_line(event, clock.now() - since))
                if not self.manifest.task.robot.simulated:  # real steps cannot be run again
                    os.fsync(file.fileno())

            yield record

    def events(self) -> list[Event]:
        """Return the record, less what was discarded and a last line that a crash cut short."""
        return kept(event for event, _ in self.read_record())

    def read_record(self, offset: int = 0, lines_before: int = 0) -> Iterator[tuple[Event, int]]:
        """Yield each whole line's event from a byte offset on, with the offset of the next."""
        if not self.record_path.exists():
            return
        with self.record_path.open("rb") as file:
            file.seek(offset)
            for number, line in enumerate(file, lines_before + 1):
                if not line.endswith(b"\n"):
                    return
                offset += len(line)
                if line.isspace():
                    continue
                try:
                    event = from_line(line)
                except ValueError as error:
                    raise InputError(
                        f"line {number} of {self.record_path} is damaged; mend it or remove it"
                    ) from error
                yield event, offset

    @property
    def record_size(self) -> int:
        return self.record_path.stat().st_size if self.record_path.exists() else 0

    def _create(self) -> None:
        while self._numbered:
            try:
                self.path.mkdir(parents=True)
                break
            except FileExistsError:  # another process took the number
                self.path = _next_free(self.path.parent, self.manifest.name)
        self.path.mkdir(parents=True, exist_ok=True)
        with self._locked():
            check_unused(self.path)
            with whole(self.path / "manifest.json") as draft:
                draft.write_text(self.manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
        self.on_disk = True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            held = FileLock(self.path / LOCK, blocking=False).acquire()
        except Timeout:
            raise InputError(f"another process is running {self.path}; stop it first") from None
        with held:
            yield


def check_unused(path: Path) -> None:
    leftovers = {LOCK, ".manifest.json"}  # of a run that was killed as it was being created
    if path.exists() and (not path.is_dir() or set(os.listdir(path)) - leftovers):
        raise InputError(
            f"{path} already exists, and a run is never overwritten; "
            "use another --out, or carry it on with `surefoot resume`"
        )


def _last_time(lines: bytes) -> float:
    with suppress(ValueError, KeyError, TypeError):  # damage is named when the record is read
        return float(json.loads(lines.rstrip().rpartition(b"\n")[2])["time"])
    return 0.0


def _next_free(parent: Path, name: str) -> Path:
    folders = (parent / f"{name}-{number:03}" for number in itertools.count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))
