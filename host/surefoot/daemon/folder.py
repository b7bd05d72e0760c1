"""The daemon's folder. Requests choose among the names that are in it, and never give paths."""

import itertools
import os
from pathlib import Path

from surefoot.daemon.refusals import NotFoundError
from surefoot.runs.folder import MANIFEST


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.runs, self.play = self.path / "runs", self.path / "play"

    def run_names(self) -> list[str]:
        """Newest first."""
        manifests = [path for path in self.runs.glob(f"*/{MANIFEST}") if self._holds(path)]
        return [path.parent.name for path in sorted(manifests, key=os.path.getmtime, reverse=True)]

    def run(self, name: str) -> Path:
        path = self._entry(self.runs, name, "run")
        if not path.is_dir() or not all(map(self._holds, path.rglob("*"))):
            raise NotFoundError(f"{name!r} is no run folder, or links to files elsewhere")
        return path

    def log_names(self, task: str) -> list[str]:
        logs = (path for path in self.play.glob("*.csv") if self._holds(path))
        return sorted(path.name for path in logs if path.stem.rpartition("-")[0] == task)

    def log(self, name: str) -> Path:
        return self._entry(self.play, name, "play log")

    def new_log(self, task: str) -> Path:
        paths = (self.play / f"{task}-{number:03}.csv" for number in itertools.count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _entry(self, parent: Path, name: str, what: str) -> Path:
        if not (parent.is_dir() and name in os.listdir(parent) and self._holds(parent / name)):
            raise NotFoundError(f"there is no {what} {name!r} in {parent}")
        return parent / name

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.path)
