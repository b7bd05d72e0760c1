"""The NXT's driver. Each move has a tacho limit, so the brick ends it even if the host dies."""

import atexit
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from surefoot.clock import Clock
from surefoot.errors import DeviceError, InputError
from surefoot.robots.nxt.commands import LINK_FAULTS, Commands, MotorState
from surefoot.robots.nxt.serial_socket import LinkError, Port, SerialSocket
from surefoot.robots.robot import CARE_PERIOD, Health, Motion, MoveEnding, Robot, Travel

Result = TypeVar("Result")

MAX_POWER = 50  # above this, a tired battery cannot hold the speed
MIN_POWER = 10  # below this, a motor takes too long to break away
MAX_TRAVEL = 2.0  # metres; also the furthest that a robot goes after its host has died
DEGREES_PER_POWER_SECOND = 10
STALL_SECONDS = 1.0  # a stalled motor goes to full drive, and never gives up by itself
REST_SECONDS = 3.0
BRAKING = 0.12  # seconds at least, however fast the link; a braked motor slows in about 0.05
POLL_PAUSE = 0.01  # so that two readings differ whenever a wheel turns, however fast the link
MOST_LOST_MOVES = 3  # in a row
RECENT = 1.0  # seconds after a move for which its last readings stand in for new ones
SLACK = 10  # degrees that a wheel at rest may seem to turn, by the play in its gears


class _Rest(NamedTuple):
    """The wheels' rotation counts, released and still from one time to another."""

    counts: list[int]
    since: float
    until: float


class NxtRobot(Robot):
    """An NXT with two driven wheels. `motors` gives their ports' letters, left first."""

    def __init__(
        self,
        open_port: Callable[[], Port],
        clock: Clock,
        *,
        motors: tuple[str, str] = ("B", "C"),
        wheel_diameter: float = 0.056,
        power: int = 30,
        min_volts: float = 6.5,
    ) -> None:
        if not MIN_POWER <= power <= MAX_POWER:
            raise InputError(f"power must be from {MIN_POWER} to {MAX_POWER}, not {power}")
        self._open_port, self._clock = open_port, clock
        self._ports = ["ABC".index(letter) for letter in motors]
        self._metres_per_degree = math.pi * wheel_diameter / 360
        self._power, self._min_volts = power, min_volts
        self._link: Commands | None = None
        self._tended_at = -math.inf
        self._stopped = threading.Event()
        self._lost_moves = 0
        self._rest: _Rest | None = None  # after a move that ran to its end

    def connect(self) -> None:
        self.close()
        self._link = Commands(SerialSocket(self._open_port()))
        atexit.register(self.stop)  # a daemon thread's move would be left holding a wheel
        self._recover()  # an open port proves nothing, and an earlier host may have left it running
        self._retry(self._commands.brick.keep_alive)
        self._tended_at, self._lost_moves, self._rest = -math.inf, 0, None

    def health(self) -> Health:
        brick = self._commands.brick
        protocol, firmware = self._retry(brick.get_firmware_version)
        versions = "firmware {}.{:02}, protocol {}.{}".format(*firmware, *protocol)
        return Health(versions, self._retry(brick.get_battery_level) / 1000, self._min_volts)

    def check_armed(self) -> None:
        if self._stopped.is_set():
            raise DeviceError("the robot was stopped, and stays so until it is re-armed")
        self.tend()

    def move(self, travel: Travel) -> Motion:
        return self.move_while(travel, lambda: True)

    def move_while(self, travel: Travel, wanted: Callable[[], bool]) -> Motion:
        if not all(abs(metres) <= MAX_TRAVEL for metres in travel):
            raise InputError(f"a wheel may travel at most {MAX_TRAVEL:g} m in a move, not {travel}")
        self.check_armed()
        before = self._retry(self._prepare)
        degrees = [round(metres / self._metres_per_degree) for metres in travel]
        try:
            ending = self._drive(degrees, before, wanted)
            rest = self._brake()
            self._lost_moves = 0
            if self._stopped.is_set():  # even a late stop leaves the wheels to coast
                ending = "stopped"
        except LINK_FAULTS as fault:
            # The brick may or may not have obeyed, so the move is given up and never sent again.
            self._recover()
            self._lost_moves += 1
            if self._lost_moves >= MOST_LOST_MOVES:
                raise DeviceError(
                    f"the NXT's link keeps failing ({fault}); move the brick nearer the computer"
                ) from fault
            ending, rest = "stopped", self._retry(self._await_rest)
        except BaseException:
            with suppress(DeviceError):
                self._recover()
            raise
        self._rest, self.still_for = rest if ending == "done" else None, rest.until - rest.since
        turned = (b - a for a, b in zip(before, rest.counts, strict=True))
        return Motion(Travel(*(each * self._metres_per_degree for each in turned)), ending)

    def stop(self) -> None:
        self._stopped.set()
        if link := self._link:
            with suppress(*LINK_FAULTS):
                link.release_all(confirm=False)

    def rearm(self) -> None:
        self._stopped.clear()

    def tend(self) -> None:
        if self._clock.now() < self._tended_at + CARE_PERIOD:
            return
        self._retry(self._commands.brick.keep_alive)  # motor commands do not keep it awake
        self.health().check_battery()
        self._tended_at = self._clock.now()

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            atexit.unregister(self.stop)
            with suppress(*LINK_FAULTS):
                link.release_all()  # waiting for the reply lets the radio finish before hanging up
            with suppress(*LINK_FAULTS):
                link.brick.close()

    @property
    def _commands(self) -> Commands:
        if self._link is None:
            raise DeviceError("the NXT is not connected; use the robot in a `with` block")
        return self._link

    def _prepare(self) -> list[int]:
        """Clear the goals of wheels that are at rest, and return their counts.

        Straight after a whole move this waits for no reply. The old goals were reached, so a lost
        telegram adds no more than the last overshoot, and `_follow` finds it out.
        """
        rest, self._rest = self._rest, None
        recent = rest is not None and self._clock.now() < rest.until + RECENT
        if not (rest and recent):
            self._commands.release_all()
            rest = self._await_rest()
        for port in self._ports:
            self._commands.clear_goal(port, confirm=not recent)
        return rest.counts

    def _drive(
        self, degrees: list[int], counts: list[int], wanted: Callable[[], bool]
    ) -> MoveEnding:
        wheels = dict(zip(self._ports, degrees, strict=True))
        furthest = max(map(abs, degrees))
        self._start(wheels, furthest)
        seconds = 2 + 3 * furthest / (self._power * DEGREES_PER_POWER_SECOND)
        ending = self._follow(wheels, dict(zip(self._ports, counts, strict=True)), seconds, wanted)
        if self._stopped.is_set():
            self._commands.release_all()  # the stop may have overtaken a start
            return "stopped"
        return ending

    def _start(self, wheels: dict[int, int], furthest: int) -> None:
        for port in sorted(wheels, key=lambda port: wheels[port] != 0):  # a pivot is held first
            if self._stopped.is_set():
                break
            if wheels[port] == 0:
                self._commands.hold(port)
            else:  # both wheels take the same time
                power = max(round(self._power * abs(wheels[port]) / furthest), MIN_POWER)
                self._commands.start(port, power if wheels[port] > 0 else -power, abs(wheels[port]))

    def _follow(
        self,
        wheels: dict[int, int],
        origins: dict[int, int],
        seconds: float,
        wanted: Callable[[], bool],
    ) -> MoveEnding:
        """Poll the wheels until they end or stall, one at a time so that a stop waits little."""
        now = self._clock.now()
        deadline = now + seconds
        # For each wheel that is still running, its count when it last moved, and when that was.
        progress = dict.fromkeys(wheels, (math.inf, now))
        while progress and not self._stopped.is_set():
            if not wanted():
                return "stopped"
            port = next(iter(progress))
            count, since = progress.pop(port)
            state, now = self._commands.state(port), self._clock.now()
            self._confirm(state.limit == abs(wheels[port]) and bool(state.limit or state.running))
            self._confirm(abs(state.cleared_at - origins[port]) <= SLACK)
            if state.running and wheels[port]:
                moved = abs(state.degrees - count) > 2
                progress[port] = (state.degrees, now) if moved else (count, since)
                if now > deadline or (not moved and now > since + STALL_SECONDS):
                    return "stalled"
                self._clock.sleep(POLL_PAUSE)
        return "done"

    def _brake(self) -> _Rest:
        """Hold the wheels, and then release them. The readings that show rest confirm both."""
        for port in self._ports:
            if not self._stopped.is_set():  # holding would power a motor that was just cut
                self._commands.hold(port)
        released_at = self._clock.now() + BRAKING
        states = self._states()
        self._confirm(all(state.running for state in states))
        self._clock.sleep(max(released_at - self._clock.now(), 0))
        self._commands.release_all(confirm=False)
        return self._await_rest(states)

    def _confirm(self, obeyed: bool) -> None:
        if not (obeyed or self._stopped.is_set()):
            raise LinkError("a motor's command was lost")

    def _states(self) -> list[MotorState]:
        return [self._commands.state(port) for port in self._ports]

    def _await_rest(self, states: list[MotorState] | None = None) -> _Rest:
        """Read the released wheels until they stand still. `states` are readings just made."""
        deadline = self._clock.now() + REST_SECONDS
        states = states or self._states()
        while (since := self._clock.now()) < deadline:
            self._clock.sleep(POLL_PAUSE)
            earlier, states = states, self._states()
            if any(state.running for state in states):
                raise LinkError("the motors were not released")
            if all(abs(a.degrees - b.degrees) <= 1 for a, b in zip(earlier, states, strict=True)):
                return _Rest([state.degrees for state in states], since, self._clock.now())
        raise DeviceError("the NXT's wheels will not come to rest; put it on level ground")

    def _retry(self, call: Callable[[], Result]) -> Result:
        """Make a call that is safe to repeat, and retry it once after a fault on the link."""
        with suppress(*LINK_FAULTS):
            return call()
        self._recover()
        try:
            return call()
        except LINK_FAULTS as fault:
            raise _silent(fault) from fault

    def _recover(self) -> None:
        """Release the motors, and bring requests and replies back into step."""
        for tries_left in (1, 0):
            try:
                self._commands.release_all(confirm=False)
                self._commands.socket.drain()
                return self._commands.release_all()
            except LINK_FAULTS as fault:
                if not tries_left:
                    raise _silent(fault) from fault


def _silent(fault: Exception) -> DeviceError:
    return DeviceError(
        f"the NXT brick is silent or does not answer properly ({fault}). "
        "Check that it is switched on, charged and in range"
    )
