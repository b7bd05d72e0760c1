"""A run on disk. The record is the only truth; whatever was learned is rebuilt from it."""

import itertools
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self

import numpy as np

from surefoot.arrays import Picture
from surefoot.clock import Clock
from surefoot.errors import InputError
from surefoot.navigate import Course, Navigator
from surefoot.runs.events import Event, from_line, to_line
from surefoot.tasks.loading import validate
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.section import Section
from surefoot.vision.labels import overlay
from surefoot.vision.pictures import read_picture, write_picture

FORMAT = 1
DEFAULT_PARENT = Path("runs")


class Manifest(Section):
    format: int
    kind: Literal["navigate"]
    version: str
    name: str
    seed: int
    task: NavigateTask


class RunFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest
        self.record_path = path / "record.jsonl"
        self.report_path = path / "report.html"

    @classmethod
    def create(cls, path: Path | None, name: str, task: NavigateTask, seed: int) -> Self:
        """Claim a new or empty folder; by default the next free one under `runs`."""
        manifest = Manifest(
            format=FORMAT,
            kind="navigate",
            version=version("surefoot"),
            name=name,
            seed=seed,
            task=task,
        )
        numbered = (DEFAULT_PARENT / f"{name}-{number:03}" for number in itertools.count(1))
        path = path or next(folder for folder in numbered if not folder.exists())
        check_unused(path)
        path.mkdir(parents=True, exist_ok=True)
        with (path / "manifest.json").open("x", encoding="utf-8") as file:  # one process wins
            file.write(manifest.model_dump_json(indent=1) + "\n")
        return cls(path, manifest)

    @classmethod
    def open(cls, path: Path) -> Self:
        source = path / "manifest.json"
        try:
            table = json.loads(source.read_bytes())
            newer = table["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is not a run folder: it has no sound manifest.json"
            ) from error
        if newer:
            raise InputError(f"{path} was recorded by a newer Surefoot; upgrade to open it")
        return cls(path, validate(Manifest, table, str(source)))

    @contextmanager
    def recording(self, clock: Clock) -> Iterator[Callable[[Event], None]]:
        """Yield a function that appends an event, and returns once it is on the disk."""
        with self.record_path.open("ab") as file:

            def record(event: Event) -> None:
                file.write(to_line(event, clock.now()))
                file.flush()
                if not self.manifest.task.robot.simulated:  # real steps cannot be run again
                    os.fsync(file.fileno())

            yield record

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

    def save_floor(self, course: Course, photo: Picture, floor: Picture) -> None:
        """`floor` is the photograph resampled onto the course's cells."""
        write_picture(self.path / "photo.png", photo)
        write_picture(self.path / "floor.png", floor[::-1])
        write_picture(self.path / "terrain.png", overlay(floor, course.terrain)[::-1])
        arrays = {
            name: getattr(course, name) for name in ("terrain", "allowed", "goal", "resolution")
        }
        np.savez_compressed(self.path / "course.npz", **arrays)

    def load_floor(self) -> tuple[Course, Picture]:
        try:
            with np.load(self.path / "course.npz") as arrays:
                course = Course(**arrays)
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{self.path} has no sound course.npz; the run stopped before it saw the floor"
            ) from error
        return course, read_picture(self.path / "floor.png")[::-1]

    def new_navigator(self, course: Course) -> Navigator[str]:
        """Return this run's learner, knowing nothing yet."""
        task, seed = self.manifest.task, self.manifest.seed
        learning = task.learning
        return Navigator(course, task.robot.actions, learning.agent, seed, terrain=learning.terrain)


def check_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(
            f"{path} already exists, and a run is never overwritten; use another --out"
        )
