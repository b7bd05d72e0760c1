"""What the tracked robot can be asked to do, and what it reports. Metres, radians and seconds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from surefoot.errors import InputError
from surefoot.robots.robot import Travel
from surefoot_protocol import messages
from surefoot_protocol.framing import MAX_VALUE

Sensor = Literal["pitch", "flipper", "flipper_error", "distance", "turn"]
Target = int | Literal["next", "succeed", "fail"]
Ending = Literal[
    "done", "timeout", "failed", "stalled", "cancelled", "link_lost", "stopped", "tilted", "fault",
    "retraced", "refused", "unknown",
]  # fmt: skip

_SENSORS = {
    "pitch": messages.PITCH,
    "flipper": messages.FLIPPER,
    "flipper_error": messages.FLIPPER_ERROR,
    "distance": messages.DISTANCE,
    "turn": messages.TURN,
}
_SIDES = {">=": 1, "<=": -1}
ENDINGS: dict[int, Ending] = {
    messages.DONE: "done",
    messages.TIMEOUT: "timeout",
    messages.FAILED: "failed",
    messages.STALLED: "stalled",
    messages.CANCELLED: "cancelled",
    messages.LINK_LOST: "link_lost",
    messages.STOPPED: "stopped",
    messages.TILTED: "tilted",
    messages.FAULT: "fault",
    messages.RETRACED: "retraced",
}


def milli(value: float, name: str) -> int:
    """Return a quantity in the thousandths that go on the wire."""
    if not math.isfinite(value) or abs(value) * 1000 > MAX_VALUE:
        raise InputError(f"the {name} is {value}; give a finite number under a million")
    return round(float(value) * 1000)


def _milliseconds(time_limit: float) -> int:
    limit = milli(time_limit, "time limit")
    if limit <= 0:
        raise InputError(f"the time limit is {time_limit} s; give at least 0.001 s")
    return limit


class Until(NamedTuple):
    """An ending condition, such as `Until("pitch", ">=", 0.3)`.

    `distance` is the mean of the tracks' travel since the option began, and `turn` is half of the
    right's less the left's. `flipper_error` is the flipper's distance from its target.
    """

    sensor: Sensor
    comparison: Literal[">=", "<="]
    threshold: float


@dataclass(frozen=True)
class Option:
    """Control targets, held until the condition is met or the time is up."""

    time_limit: float
    speed: float = 0.0  # of both tracks
    steer: float = 0.0  # added to the right track's speed, and taken from the left's
    flipper: float | None = None  # 0 is ahead and pi/2 up, not wrapped; None leaves it as it is
    flipper_rate: float | None = None  # None is the robot's limit
    until: Until | None = None  # with None, running for the whole time counts as done

    def on_wire(self, top_flipper_rate: int) -> tuple[int, ...]:
        rate = top_flipper_rate
        if self.flipper_rate is not None:
            rate = milli(self.flipper_rate, "flipper rate")
        condition = (messages.NO_SENSOR, 1, 0)
        if self.until:
            sensor, comparison, threshold = self.until
            if sensor not in _SENSORS or comparison not in _SIDES:
                raise InputError(
                    f"an option cannot end on {sensor} {comparison}; "
                    f"compare one of {', '.join(_SENSORS)} with >= or <="
                )
            condition = (_SENSORS[sensor], _SIDES[comparison], milli(threshold, "threshold"))
        return (
            milli(self.speed - self.steer, "track speed"),
            milli(self.speed + self.steer, "track speed"),
            *((0, 0) if self.flipper is None else (milli(self.flipper, "flipper angle"), rate)),
            *condition,
            _milliseconds(self.time_limit),
        )


@dataclass(frozen=True)
class Step:
    """An option within a skill, and which step follows each way that it can end."""

    option: Option
    on_done: Target = "next"  # after the last step, "next" means "succeed"
    on_timeout: Target = "fail"


@dataclass(frozen=True)
class Skill:
    """A policy over options that the robot runs by itself, from step 0."""

    steps: tuple[Step, ...]
    time_limit: float

    @classmethod
    def sequence(cls, options: Sequence[Option]) -> Self:
        """Return the skill that runs each option in turn, however the one before ended."""
        tick = 0.02  # by which each option can overrun
        steps = tuple(Step(option, on_timeout="next") for option in options)
        return cls(steps, sum(option.time_limit + tick for option in options))

    def on_wire(self, top_flipper_rate: int) -> tuple[list[tuple[int, ...]], int]:
        """Return each step's option and two targets, and the time limit."""
        rows = [
            (
                *step.option.on_wire(top_flipper_rate),
                self._resolve(step.on_done, place),
                self._resolve(step.on_timeout, place),
            )
            for place, step in enumerate(self.steps)
        ]
        return rows, _milliseconds(self.time_limit)

    def _resolve(self, target: Target, place: int) -> int:
        following = place + 1 if place + 1 < len(self.steps) else messages.SUCCEED
        named = {"next": following, "succeed": messages.SUCCEED, "fail": messages.FAIL}
        if isinstance(target, str) and target in named:
            return named[target]
        if isinstance(target, int) and 0 <= target < len(self.steps):
            return target
        raise InputError(
            f"step {place} of the skill leads to {target!r}; "
            f"give a step from 0 to {len(self.steps) - 1}, or one of {', '.join(named)}"
        )


class Reading(NamedTuple):
    """The robot's sensors now. The tracks' travel counts from power-up."""

    left: float
    right: float
    flipper: float
    pitch: float
    roll: float
    latched: Ending | None  # why the robot will not move until it is re-armed
    hazard: Ending | None  # "tilted" or "fault", for as long as that holds

    @classmethod
    def from_wire(cls, telemetry: messages.Telemetry) -> Self:
        codes = telemetry.latch, telemetry.hazard
        latched, hazard = (ENDINGS.get(code, "unknown") if code else None for code in codes)
        left, right, flipper, pitch, roll = (value / 1000 for value in telemetry[5:])
        return cls(left, right, flipper, pitch, roll, latched, hazard)


class Sample(NamedTuple):
    """The robot's sensors during a motion. Time and travel count from its start."""

    time: float
    step: int  # of a skill: the one that runs from this sample on
    left: float
    right: float
    flipper: float
    pitch: float


@dataclass(frozen=True)
class Outcome:
    """What the robot really did. After `refused` it did nothing; after `unknown`, nobody knows."""

    ending: Ending
    duration: float = 0.0
    travel: Travel = Travel(0.0, 0.0)  # noqa: RUF009
    clamped: bool = False  # the robot cut a speed, angle or time down to its limits
    # From the first instant to the last, ten a second. Empty if the robot restarted first.
    trace: tuple[Sample, ...] = ()
