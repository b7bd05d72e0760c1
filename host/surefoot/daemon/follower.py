"""A run as viewers follow it, live or past: from its folder, never from the experiment."""

import threading
from typing import Any

from surefoot.climb.trials import Checked
from surefoot.runs.events import Event, kept
from surefoot.runs.opening import Run


class Follower:
    """Reads only what has been added to a record since it last looked."""

    def __init__(self, run: Run) -> None:
        self._run, self._reading = run, threading.Lock()
        self._record: list[Event] = []
        self._kept: list[Event] = []
        self._offset = 0
        self._finished = (-1, False)  # by the record's size

    def events(self) -> list[Event]:
        with self._reading:
            if self._run.record_size < self._offset:  # somebody has mended it
                self._record, self._offset = [], 0
            if added := list(self._run.read_record(self._offset, len(self._record))):
                self._record += [event for event, _ in added]
                self._kept, self._offset = kept(self._record), added[-1][1]
            return self._kept

    def finished(self, rounds: int) -> bool:
        """The run is asked only once it may be so, since that reads all of its record."""
        size, checked = self._run.record_size, any(isinstance(e, Checked) for e in self._kept[-3:])
        if self._finished[0] != size:
            possible = checked or rounds >= self._run.most_rounds
            self._finished = size, possible and self._run.finished()
        return self._finished[1]


def about(run: Run, stop: str | None) -> dict[str, Any]:
    manifest = run.manifest
    about = {"name": run.path.name, "kind": manifest.kind, "seed": manifest.seed, "stop": stop}
    return about | {"simulated": manifest.task.robot.simulated, "most_rounds": run.most_rounds}
