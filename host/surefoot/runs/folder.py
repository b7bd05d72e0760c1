"""A run on disk. The record is the only truth; whatever was learned is rebuilt from it."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from surefoot.clock import Clock
from surefoot.errors import InputError
from surefoot.robots import Robot
from surefoot.runs.events import Event, Stopped, from_line, to_line
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.loading import validate
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.section import Section

FORMAT = 1
DEFAULT_PARENT = Path("runs")

Task = TypeVar("Task", bound=NavigateTask | ClimbTask)


class Manifest(Section, Generic[Task]):
    format: int
    kind: str
    version: str
    name: str
    seed: int
    task: Task


class RunFolder(Generic[Task]):
    """What runs of every kind have."""

    kind: str
    task_type: type[Task]

    def __init__(self, path: Path, manifest: Manifest[Task]) -> None:
        self.path, self.manifest = path, manifest
        self.record_path = path / "record.jsonl"
        self.report_path = path / "report.html"

    @classmethod
    def create(cls, path: Path | None, name: str, task: Task, seed: int) -> Self:
        """Claim a new or empty folder; by default the next free one under `runs`."""
        numbered = (DEFAULT_PARENT / f"{name}-{number:03}" for number in itertools.count(1))
        path = path or next(folder for folder in numbered if not folder.exists())
        about = {"format": FORMAT, "kind": cls.kind, "version": version("surefoot")}
        run = cls.described_by(path, about | {"name": name, "seed": seed, "task": task})
        check_unused(path)
        path.mkdir(parents=True, exist_ok=True)
        with (path / "manifest.json").open("x", encoding="utf-8") as file:  # one process wins
            file.write(run.manifest.model_dump_json(indent=1) + "\n")
        return run

    @classmethod
    def described_by(cls, path: Path, manifest: dict[str, Any]) -> Self:
        model: Any = Manifest.__class_getitem__(cls.task_type)
        return cls(path, validate(model, manifest, str(path / "manifest.json")))

    @contextmanager
    def experiment(
        self, clock: Clock, robot: Robot, watch: Callable[[Event], None]
    ) -> Iterator[Callable[[Event], None]]:
        """Yield a function that puts an event on the disk, and then shows it to `watch`.

        Any exception stops the robot, and is recorded.
        """
        with self.record_path.open("ab") as file:

            def record(event: Event) -> None:
                file.write(to_line(event, clock.now()))
                file.flush()
                if not self.manifest.task.robot.simulated:  # real steps cannot be run again
                    os.fsync(file.fileno())

            def report(event: Event) -> None:
                record(event)
                watch(event)

            try:
                yield report
            except BaseException as cause:
                robot.stop()
                record(Stopped(str(cause) or "interrupted"))
                raise

    def events(self) -> list[Event]:
        """Return the record, less a last line that a crash cut short."""
        events: list[Event] = []
        lines = self.record_path.read_bytes().split(b"\n")[:-1] if self.record_path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                events.append(from_line(line))
            except ValueError as error:
                raise InputError(
                    f"line {number} of {self.record_path} is damaged; mend it or remove it"
                ) from error
        return events


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(
            f"{path} already exists, and a run is never overwritten; use another --out"
        )
