"""A run's record: the events that all kinds share, their format, and the file that holds them."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import TypeAdapter

from surefoot.clock import Clock
from surefoot.errors import InputError
from surefoot.files import appending, is_complete_line

MOST_MAGNITUDE = 1e9

Event = Any  # a `NamedTuple` that its run's `EventFormat` names
Recorder = Callable[[Event], None]


class BatchRecorder(Protocol):
    """A recorder that takes several events in one write, so that no stop or kill parts them."""

    def __call__(self, *events: Event) -> None: ...


class Paused(NamedTuple):
    reason: str


class Resumed(NamedTuple):
    pass


class Stopped(NamedTuple):
    """The run ended before it had finished."""

    reason: str


class Discarded(NamedTuple):
    """A person took back the last episode or trial, with all that followed it."""


INTERRUPTIONS = {"pause": Paused, "resume": Resumed, "stop": Stopped, "discard": Discarded}


@dataclass(frozen=True)
class EventFormat:
    """The events of one kind of run. A round is an episode or a trial."""

    names: Mapping[str, type]  # each event's name in the record
    begins_round: type[Any]  # its first field is the round's number
    at_rest: tuple[type, ...]  # events after which the run may pause
    tries_join: bool  # a round that is cut off and begun again is still one round
    in_motion: tuple[type, ...] = ()  # events after which a stop waits for the next

    def kept(self, events: Iterable[Event]) -> list[Event]:
        """Return the events that have not been discarded."""
        remaining: list[Event] = []
        beginnings: list[int] = []
        for event in events:
            if type(event) is self.begins_round and not (
                self.tries_join and beginnings and remaining[beginnings[-1]][0] == event[0]
            ):
                beginnings.append(len(remaining))
            if not isinstance(event, Discarded):
                remaining.append(event)
            elif beginnings:
                del remaining[beginnings.pop() :]
        return remaining

    def to_line(self, event: Event, time: float) -> bytes:
        fields = {"event": self._name_of[type(event)], "time": round(time, 3), **event._asdict()}
        fields = {name: value for name, value in fields.items() if value is not None}
        return json.dumps(fields, allow_nan=False).encode() + b"\n"

    def from_line(self, line: bytes) -> tuple[Event, float]:
        """Return the event on a line and its time, or raise `ValueError`."""
        try:
            fields = _DECODER.decode(line.decode("utf-8-sig"))
            if not isinstance(time := fields.pop("time"), int | float):
                raise ValueError("no time")
            return self._readers[fields.pop("event")].validate_python(fields), time
        except (AttributeError, KeyError, TypeError, RecursionError) as error:
            raise ValueError("not an event") from error

    @cached_property
    def _name_of(self) -> dict[type, str]:
        return {kind: name for name, kind in {**self.names, **INTERRUPTIONS}.items()}

    @cached_property
    def _readers(self) -> dict[str, TypeAdapter[Any]]:
        return {name: TypeAdapter(kind) for kind, name in self._name_of.items()}


def _plausible(text: str) -> float:
    if not abs(number := float(text)) < MOST_MAGNITUDE:
        raise ValueError("no robot gave this number")
    return number


_DECODER = json.JSONDecoder(parse_float=_plausible, parse_int=_plausible, parse_constant=_plausible)


class Record:
    """The file of a run's events. Any thread may read it, while any process adds to it."""

    def __init__(self, path: Path, events: EventFormat) -> None:
        self.path, self._format, self._reading = path, events, threading.Lock()
        self._forget()

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def events(self) -> list[Event]:
        """Return those not discarded, less a last line that a crash cut short.

        The same list comes back until the record grows, so it must not be changed.
        """
        with self._reading:
            if self.path.exists():
                self._catch_up()
            return self._kept

    def seconds_on(self, kind: type) -> float:
        """Return the time that led up to the events of this kind, whether discarded or not."""
        self.events()
        pairs = pairwise(self._all.copy())
        return sum(max(now - then, 0) for (_, then), (one, now) in pairs if isinstance(one, kind))

    @contextmanager
    def adding(self, clock: Clock, *, durable: bool) -> Iterator[BatchRecorder]:
        """Yield a function that appends events. Their times carry on from the last event's."""
        with appending(self.path, durable=durable) as append:
            since, to_line = clock.now() - self._last_time(), self._format.to_line
            yield lambda *events: append(b"".join(to_line(e, clock.now() - since) for e in events))

    def _forget(self) -> None:
        self._all: list[tuple[Event, float]] = []
        self._kept: list[Event] = []
        self._lines, self._last_line, self._offset = 0, b"", 0

    def _catch_up(self) -> None:
        with self.path.open("rb") as file:
            file.seek(self._offset - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:  # somebody has edited it
                self._forget()
                file.seek(0)
            added, number, last, offset = [], self._lines, self._last_line, self._offset
            for line in file:
                if not is_complete_line(line):
                    break
                if not line.isspace():
                    added.append(self._parse(line, number + 1))
                number, last, offset = number + line.endswith(b"\n"), line, offset + len(line)
        self._lines, self._last_line, self._offset = number, last, offset
        if added:
            self._all += added
            self._kept = self._format.kept(event for event, _ in self._all)

    def _parse(self, line: bytes, number: int) -> tuple[Event, float]:
        try:
            return self._format.from_line(line)
        except ValueError as error:
            raise InputError(
                f"line {number} of {self.path} is damaged; mend it or remove it"
            ) from error

    def _last_time(self) -> float:
        with suppress(ValueError, KeyError, TypeError):  # damage is named when the record is read
            return float(json.loads(self.path.read_bytes().rstrip().rpartition(b"\n")[2])["time"])
        return 0.0
