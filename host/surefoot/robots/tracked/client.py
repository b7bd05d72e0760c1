"""The tracked robot's driver, which sends commands to the executor on its board."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace

from surefoot.clock import Clock
from surefoot.errors import DeviceError, InputError
from surefoot.robots.robot import CARE_PERIOD, Health, Keys, Motion, Robot, Travel
from surefoot.robots.tracked.connection import Connection
from surefoot.robots.tracked.motions import (
    ENDINGS,
    Limits,
    Option,
    Outcome,
    Reading,
    Skill,
    hand_option,
    milli,
)
from surefoot.robots.tracked.runner import MotionRunner, Watch
from surefoot.robots.tracked.session import LATCHES, Link, Session, SessionLost
from surefoot_protocol import messages
from surefoot_protocol.framing import MAX_VALUE, Codec

_RETRACE_WAIT = 6.0  # seconds to wait for each move that may be retraced
_PARTS = {messages.NO_FLIPPERS: "no flippers", messages.NO_IMU: "no IMU"}


class TrackedRobot(Robot):
    """Drives the executor over any link, and gives up after `patience` seconds of silence."""

    def __init__(self, link: Link, key: bytes, clock: Clock, *, patience: float = 3.0) -> None:
        self._connection, self._clock = Connection(link, Codec(key), clock, patience), clock
        self._retrace_wait = 0.0  # seconds
        self.retraces = 0  # moves after which the robot went back to regain its link
        self._tended_at = -math.inf

    def connect(self) -> None:
        self._connection.open()
        self._tended_at, self._retrace_wait = -math.inf, 0.0

    def close(self) -> None:
        self._connection.close()

    @property
    def limits(self) -> Limits:
        """The limits that the connected robot reported, whatever a task says of it."""
        with self._connection.session() as session:
            return Limits.from_wire(session.welcome)

    @property
    def has_flippers(self) -> bool:
        return not self._capabilities() & messages.NO_FLIPPERS

    @property
    def has_imu(self) -> bool:
        return not self._capabilities() & messages.NO_IMU

    def check_can_climb(self) -> None:
        """Refuse a connected robot that lacks flippers or an IMU."""
        with self._connection.session() as session:
            _require_parts(session, messages.NO_FLIPPERS | messages.NO_IMU, "climb")

    def move(self, travel: Travel) -> Motion:
        return self.move_while(travel, lambda: True)

    def move_while(self, travel: Travel, wanted: Callable[[], bool]) -> Motion:
        left, right = (milli(distance, "travel") for distance in travel)
        self._check_battery_if_due()
        with self._connection.session() as session:
            speed, longest = session.welcome.speed, session.welcome.duration
            needed = 1000 * max(abs(left), abs(right)) // speed
            if needed > longest:
                raise InputError(
                    f"a move of {max(map(abs, travel)):g} m would take over this robot's limit "
                    f"of {longest / 1000:g} s; make several shorter ones"
                )
            limit = min(2 * needed + 3000, longest)  # with time to speed up and slow down
            runner = MotionRunner(
                self._connection, session, lambda _: not wanted(), self._retrace_wait
            )
            outcome = runner.run(messages.Action, left, right, speed, limit)
        self.retraces += outcome.ending == "retraced"
        self.still_for = messages.REST_MS / 1000 if outcome.ending == "done" else 0.0
        if outcome.ending in ("done", "stalled"):
            return Motion(outcome.travel, "done" if outcome.ending == "done" else "stalled")
        return Motion(outcome.travel, "stopped")

    def drive(self, keys: Keys, held: Callable[[], bool]) -> None:
        if not self.has_flippers:
            keys = keys._replace(flipper=0.0)
        self.run_option(hand_option(keys, self.limits), lambda _: not held())

    def run_option(self, option: Option, watch: Watch | None = None) -> Outcome:
        """Run one option, and block until it ends. The tracks may still be slowing then.

        An option that the robot's limits cut short ends as `timeout`, with `clamped` set.
        """
        self._check_battery_if_due()
        with self._connection.session() as session:
            _require(session, messages.CAN_RUN_OPTIONS, "options")
            limits = Limits.from_wire(session.welcome)
            fields = option.on_wire(limits)
            _require_parts(session, option.parts_needed(), "run this option")
            outcome = MotionRunner(self._connection, session, watch).run(messages.Option, *fields)
        if outcome.ending == "done" and option.is_cut_short(limits):
            return replace(outcome, ending="timeout")
        return outcome

    def run_skill(
        self, skill: Skill, watch: Watch | None = None, *, finish_if_link_drops: bool = False
    ) -> Outcome:
        """Upload a skill, run it and block until its report is in."""
        self._check_battery_if_due()
        with self._connection.session() as session:
            _require(session, messages.CAN_RUN_SKILLS, "skills")
            if not 0 < len(skill.steps) <= session.welcome.steps:
                raise InputError(
                    f"the skill has {len(skill.steps)} steps; "
                    f"give this robot from 1 to {session.welcome.steps}"
                )
            rows, limit = skill.on_wire(Limits.from_wire(session.welcome))
            for each in skill.steps:
                _require_parts(session, each.option.parts_needed(), "run this skill")
            tag = zlib.crc32(repr(rows).encode()) & MAX_VALUE
            try:
                for place, (*option, on_done, on_timeout) in enumerate(rows):
                    step = (*option, tag, place, on_done, on_timeout)
                    self._connection.instruct(session, messages.Step, *step)
            except SessionLost:
                return Outcome("refused")
            runner = MotionRunner(self._connection, session, watch)
            outcome = runner.run(messages.Start, tag, len(rows), limit, int(finish_if_link_drops))
        if outcome.ending != "done":
            return outcome
        if not outcome.trace and any(step.least_travel is not None for step in skill.steps):
            return replace(outcome, ending="unknown")
        return replace(outcome, ending="failed") if skill.fell_short(outcome.trace) else outcome

    def allow_retracing(self, moves: int) -> None:
        """Let the robot undo up to so many moves, made from now on, if one ends out of range.

        Call it again whenever the robot has been carried.
        """
        with self._connection.session() as session:
            _require(session, messages.CAN_RETRACE, "its moves backwards")
            self._connection.instruct(session, messages.Retrace, moves)
        self._retrace_wait = moves and messages.RETRACE_MS / 1000 + moves * _RETRACE_WAIT

    def sense(self) -> Reading:
        return Reading.from_wire(self._connection.retry(self._connection.ping))

    def health(self) -> Health:
        return self._connection.retry(self._examine)

    def check_armed(self) -> None:
        self._check_battery_if_due()
        latched = self.sense().latched
        for cause, message in LATCHES.items():
            if ENDINGS[cause] == latched:
                raise DeviceError(message)

    def tend(self) -> None:
        self._check_battery_if_due()
        self.sense()

    def stop(self) -> None:
        self._connection.stop()

    def rearm(self) -> None:
        self._connection.retry(lambda session: self._connection.instruct(session, messages.Rearm))

    def _capabilities(self) -> int:
        with self._connection.session() as session:
            return int(session.welcome.capabilities)

    def _examine(self, session: Session) -> Health:
        welcome = session.welcome
        protocol = f"protocol {welcome.major}.{welcome.minor}"
        if not welcome.capabilities & messages.CAN_MEASURE:
            return Health(protocol, None, None)
        measure = session.compose(messages.Measure)
        battery = session.ask(measure, self._connection.patience, messages.Battery)
        return Health(protocol, battery.millivolts / 1000, battery.least / 1000)

    def _check_battery_if_due(self) -> None:
        if self._clock.now() >= self._tended_at + CARE_PERIOD:
            self.health().check_battery()
            self._tended_at = self._clock.now()


def _require_parts(session: Session, parts: int, what: str) -> None:
    if lacks := [
        name for bit, name in _PARTS.items() if session.welcome.capabilities & parts & bit
    ]:
        raise InputError(
            f"this robot has {' and '.join(lacks)}, so it cannot {what}; use it to navigate, or "
            "add what it lacks to its board file and flash it again"
        )


def _require(session: Session, capability: int, what: str) -> None:
    if not session.welcome.capabilities & capability:
        raise DeviceError(f"this robot's executor cannot run {what}; run `surefoot flash`")
