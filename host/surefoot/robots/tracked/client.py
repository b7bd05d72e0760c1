"""The tracked robot, as the rest of the host sees it."""

import math
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from surefoot.clock import Clock
from surefoot.errors import DeviceError, InputError
from surefoot.robots.robot import CARE_PERIOD, Health, Motion, Robot, Travel
from surefoot.robots.tracked.motions import (
    ENDINGS,
    Option,
    Outcome,
    Reading,
    Sample,
    Skill,
    milli,
)
from surefoot.robots.tracked.session import RESEND, Link, Session, SessionLost, Silence
from surefoot_protocol import messages
from surefoot_protocol.framing import MAX_VALUE, Codec

# Called about 16 times a second during a motion, and must be quick: the robot stops if the host
# is quiet for a quarter of a second. Returning True cancels the motion.
Watch = Callable[[Reading], bool | None]

_FRESH = 0.05  # seconds for which a stamp is good enough to put on a command
_ATTEMPTS = 4  # at a command that keeps arriving too late to run
_RETURN_TO_RANGE = 30.0  # seconds to wait for a report after a lone skill's time is up
_WAY_BACK = 6.0  # seconds to wait for each move that may be retraced
_PARTING = 0.3  # seconds to wait for the robot to confirm a goodbye
_CANCELLING = 1.0  # seconds for which a cancel is repeated
_HOLDING = 0.5  # seconds between claims on a robot that other hosts can reach
_REARM = "Once it is safe, run `surefoot rearm`."
_LATCHES = {
    messages.STOPPED: f"The robot was stopped, and stays so until re-armed. {_REARM}",
    messages.TILTED: f"The robot tilted past its limit. Set it level. {_REARM}",
    messages.FAULT: f"The robot's IMU or flipper sensor failed. Check their wires. {_REARM}",
}


class TrackedRobot(Robot):
    """Drives the executor over any link. `stop` may be called from any thread.

    Heartbeats come from the thread that waits for a motion, so a host that hangs stops the robot
    just as one that dies.
    """

    def __init__(
        self,
        link: Link,
        key: bytes,
        clock: Clock,
        *,
        patience: float = 3.0,
        connect_patience: float = 20.0,  # a board takes some ten seconds to join Wi-Fi
    ) -> None:
        self._link, self._codec, self._clock = link, Codec(key), clock
        self._patience, self._connect_patience = patience, connect_patience
        self._session: Session | None = None
        self._lost = False
        self._talking = threading.RLock()
        self._stop_owed = False
        self._way_back = 0.0  # seconds
        self.retraces = 0  # moves after which the robot went back to regain its link
        self._cared_at = -math.inf
        self._closed = threading.Event()

    def connect(self) -> None:
        self.close()
        self._link.open()
        self._session = Session(self._link, self._codec, self._clock, self._connect_patience)
        self._lost, self._cared_at, self._way_back = False, -math.inf, 0.0
        if self._link.shared:
            self._closed = threading.Event()
            threading.Thread(target=self._hold, args=[self._closed], daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        session, self._session = self._session, None
        if session:
            with suppress(DeviceError):  # the robot confirms by no longer knowing the session
                self._settle_stop(session, _PARTING)
                session.ask(session.compose(messages.Bye), _PARTING)
        self._link.close()

    def move(self, travel: Travel) -> Motion:
        left, right = (milli(distance, "travel") for distance in travel)
        self._mind_battery()
        with self._conversation() as session:
            speed, longest = session.welcome.speed, session.welcome.duration
            needed = 1000 * max(abs(left), abs(right)) // speed
            if needed > longest:
                raise InputError(
                    f"A move of {max(map(abs, travel)):g} m would take over this robot's limit "
                    f"of {longest / 1000:g} s. Make several shorter ones."
                )
            limit = min(2 * needed + 3000, longest)  # with time to speed up and slow down
            outcome = self._perform(session, messages.Action, (left, right, speed, limit), limit)
        self.retraces += outcome.ending == "retraced"
        if outcome.ending in ("done", "stalled"):
            return Motion(outcome.travel, "done" if outcome.ending == "done" else "stalled")
        return Motion(outcome.travel, "stopped")

    def run_option(self, option: Option, watch: Watch | None = None) -> Outcome:
        """Run one option, and block until it ends. The tracks may still be slowing then."""
        self._mind_battery()
        with self._conversation() as session:
            _require(session, messages.CAN_RUN_OPTIONS, "options")
            fields = option.on_wire(session.welcome.flipper_rate)
            return self._perform(session, messages.Option, fields, fields[-1], watch)

    def run_skill(
        self, skill: Skill, watch: Watch | None = None, *, finish_if_link_drops: bool = False
    ) -> Outcome:
        """Upload a skill, run it and block until its report is in."""
        self._mind_battery()
        with self._conversation() as session:
            _require(session, messages.CAN_RUN_SKILLS, "skills")
            if not 0 < len(skill.steps) <= session.welcome.steps:
                raise InputError(
                    f"The skill has {len(skill.steps)} steps. "
                    f"Give this robot from 1 to {session.welcome.steps}."
                )
            rows, limit = skill.on_wire(session.welcome.flipper_rate)
            tag = zlib.crc32(repr(rows).encode()) & MAX_VALUE
            try:
                for place, (*option, on_done, on_timeout) in enumerate(rows):
                    self._instruct(session, messages.Step, *option, tag, place, on_done, on_timeout)
            except SessionLost:
                self._lost = True
                return Outcome("refused")
            fields = (tag, len(rows), limit, int(finish_if_link_drops))
            return self._perform(session, messages.Start, fields, limit, watch)

    def allow_retracing(self, moves: int) -> None:
        """Let the robot undo up to so many moves, made from now on, if one ends out of range.

        Call it again whenever the robot has been carried.
        """
        with self._conversation() as session:
            _require(session, messages.CAN_RETRACE, "its moves backwards")
            self._instruct(session, messages.Retrace, moves)
        self._way_back = moves and messages.RETRACE_MS / 1000 + moves * _WAY_BACK

    def sense(self) -> Reading:
        return _reading(self._persist(self._ping))

    def health(self) -> Health:
        return self._persist(self._examine)

    def check_armed(self) -> None:
        self._mind_battery()
        latched = self.sense().latched
        for cause, message in _LATCHES.items():
            if ENDINGS[cause] == latched:
                raise DeviceError(message)

    def tend(self) -> None:
        self._mind_battery()
        self.sense()

    def stop(self) -> None:
        """Cut the motors. The robot then refuses to move until `rearm`.

        Never raises. A stop that the robot has not confirmed is sent again before anything else.
        """
        self._stop_owed = True
        if session := self._session:
            session.send(session.compose(messages.Stop))
        if self._talking.acquire(blocking=False):  # or else the thread that has it sees to this
            try:
                with suppress(DeviceError):
                    self._persist(self._settle_stop)
            finally:
                self._talking.release()

    def rearm(self) -> None:
        """Let a stopped or righted robot move again. Call it only on a person's word."""
        self._persist(lambda session: self._instruct(session, messages.Rearm))

    def _hold(self, closed: threading.Event) -> None:
        while not closed.wait(_HOLDING):
            if session := self._session:
                session.hold()

    def _examine(self, session: Session) -> Health:
        welcome = session.welcome
        protocol = f"protocol {welcome.major}.{welcome.minor}"
        if not welcome.capabilities & messages.CAN_MEASURE:
            return Health(protocol, None, None)
        battery = session.ask(session.compose(messages.Measure), self._patience, messages.Battery)
        return Health(protocol, battery.millivolts / 1000, battery.least / 1000)

    def _mind_battery(self) -> None:
        if self._clock.now() >= self._cared_at + CARE_PERIOD:
            self.health().check_battery()
            self._cared_at = self._clock.now()

    @contextmanager
    def _conversation(self) -> Iterator[Session]:
        with self._talking:
            if not self._session:
                raise DeviceError("The robot is not connected. Use it in a `with` block.")
            if self._lost:
                self._session = Session(
                    self._link, self._codec, self._clock, self._connect_patience
                )
                self._lost = False
            try:
                yield self._session
            except SessionLost:
                self._lost = True
                raise

    def _persist(self, exchange: Callable[[Session], Any]) -> Any:
        """Carry out an exchange that is safe to repeat if the robot turns out to have restarted."""
        with suppress(SessionLost), self._conversation() as session:
            return exchange(session)
        with self._conversation() as session:
            return exchange(session)

    def _settle_stop(self, session: Session, patience: float | None = None) -> None:
        if self._stop_owed:
            stop = session.compose(messages.Stop)
            session.ask(stop, patience or self._patience, messages.Telemetry)
            self._stop_owed = False

    def _ping(self, session: Session) -> Any:
        self._settle_stop(session)
        return session.ask(session.compose(messages.Heartbeat), self._patience, messages.Telemetry)

    def _instruct(self, session: Session, kind: type, *fields: int) -> None:
        """Give a command that moves nothing."""

        def follow(command: Any) -> Any:
            return session.ask(command, self._patience, messages.Ack, messages.Error)

        answer = self._command(session, kind, fields, follow)
        if type(answer) is messages.Error:
            raise _refusal(answer)

    def _command(
        self, session: Session, kind: type, fields: tuple[int, ...], follow: Callable[[Any], Any]
    ) -> Any:
        """Return the last word on a command, which is given anew only if it surely never ran."""
        self._settle_stop(session)
        if session.stamp_age() > _FRESH:
            self._ping(session)
        deadline = self._clock.now() + self._patience
        for _ in range(_ATTEMPTS):
            answer = follow(session.compose(kind, *fields))
            stale = type(answer) is messages.Error and answer.code == messages.STALE
            if not stale or self._clock.now() > deadline:
                break
        return answer

    def _perform(
        self,
        session: Session,
        kind: type,
        fields: tuple[int, ...],
        limit: int,
        watch: Watch | None = None,
    ) -> Outcome:
        sent = []

        def follow(command: Any) -> Any:
            sent.append(command)
            answer = self._follow(session, command, min(limit, session.welcome.duration), watch)
            if self._way_back and kind is messages.Action and type(answer) is messages.Result:
                # The robot turns back unless it hears that its result came, and may have done so.
                heard = session.compose(messages.Heartbeat)
                session.ask(heard, self._patience + self._way_back, messages.Telemetry)
                return self._follow(session, command, limit, watch)
            return answer

        try:
            answer = self._command(session, kind, fields, follow)
        except SessionLost:
            self._lost = True
            return Outcome("unknown" if sent else "refused")
        except BaseException:
            if sent:  # a lone skill would outlive one lost line
                cancel = session.compose(messages.Cancel, about=sent[-1].id)
                with suppress(DeviceError):
                    session.ask(cancel, _CANCELLING, messages.Result, messages.Error)
            raise
        if type(answer) is messages.Error:
            if answer.code in (messages.STALE, messages.BUSY):
                return Outcome("refused")
            raise _refusal(answer)
        try:
            trace = self._fetch_trace(session, sent[-1], answer.samples)
        except SessionLost:
            self._lost, trace = True, ()
        return Outcome(
            ENDINGS.get(answer.ending, "unknown"),
            answer.duration / 1000,
            Travel(answer.left / 1000, answer.right / 1000),
            bool(answer.clamped),
            trace,
        )

    def _follow(self, session: Session, command: Any, limit: int, watch: Watch | None) -> Any:
        """Keep a motion alive until its result or refusal comes."""
        clock = self._clock
        alone = _runs_alone(command)
        patience = self._patience + self._way_back * (type(command) is messages.Action)
        allowed = limit / 1000 + (_RETURN_TO_RANGE if alone else patience)
        started = heard = clock.now()
        cancelling = False
        session.send(command)
        while clock.now() - started < allowed and (alone or clock.now() - heard < patience):
            answer = next(session.answers(command, RESEND), None)
            if answer is None:
                session.send(command)  # the robot answers a repeat with how the first went
            elif type(answer) in (messages.Result, messages.Error):
                return answer
            elif type(answer) is messages.Telemetry:
                heard = clock.now()
                if not (cancelling or self._stop_owed):
                    session.send(session.compose(messages.Heartbeat, about=command.id))
                    cancelling = bool(watch and watch(_reading(answer)))
            if self._stop_owed:
                session.send(session.compose(messages.Stop))
            elif cancelling:
                session.send(session.compose(messages.Cancel, about=command.id))
        raise Silence(clock.now() - heard)

    def _fetch_trace(self, session: Session, command: Any, count: int) -> tuple[Sample, ...]:
        if type(command) is messages.Action:
            return ()
        samples: list[Sample] = []
        while len(samples) < count:
            request = session.compose(messages.Fetch, len(samples), about=command.id)
            values = session.ask(
                request,
                _RETURN_TO_RANGE if _runs_alone(command) else self._patience,
                messages.Trace,
                accept=lambda trace: trace.first == len(samples),
            ).values
            for at in range(0, len(values), messages.SAMPLE_SIZE):
                time, step, *sensors = values[at : at + messages.SAMPLE_SIZE]
                samples.append(Sample(time / 1000, step, *[value / 1000 for value in sensors]))
        return tuple(samples)


def _runs_alone(command: Any) -> bool:
    return type(command) is messages.Start and bool(command.finish)


def _reading(telemetry: messages.Telemetry) -> Reading:
    latched, hazard = (ENDINGS.get(code, "unknown") if code else None for code in telemetry[3:5])
    left, right, flipper, pitch, roll = (value / 1000 for value in telemetry[5:])
    return Reading(left, right, flipper, pitch, roll, latched, hazard)


def _require(session: Session, capability: int, what: str) -> None:
    if not session.welcome.capabilities & capability:
        raise DeviceError(f"This robot's executor cannot run {what}. Run `surefoot flash`.")


def _refusal(error: messages.Error) -> DeviceError:
    if error.code == messages.LATCHED and error.detail in _LATCHES:
        return DeviceError(_LATCHES[error.detail])
    if error.code == messages.STALE:
        return DeviceError(
            "Commands reach the robot too late to be trusted. Move nearer to it, or raise "
            "`silence` in its limits and flash it again."
        )
    if error.code == messages.BUSY:
        return DeviceError("The robot is still moving. Wait until it has finished.")
    return DeviceError(
        f"The robot refused a command with error {error.code}. "
        "Run `surefoot flash` to bring it into line with this host."
    )
