"""Makes bounded moves out of a base's velocity commands and odometry. Nothing here needs ROS."""

import atexit
import math
import threading
from collections.abc import Callable
from typing import NamedTuple, Protocol

from surefoot.clock import Clock
from surefoot.errors import DeviceError
from surefoot.geometry import Pose, outcome_between
from surefoot.robots.robot import Health, Motion, MoveEnding, Robot, Travel, check_bounded
from surefoot.robots.ros2.readings import STALE, Readings

PERIOD = 0.04  # seconds between commands
EASING = 0.3  # seconds: a wheel goes no faster than would cover what is left in this time
CREEP = 0.03  # m/s; many bases do not move when asked for much less
STILL = 0.001  # metres of a wheel's travel that do not count as moving
STRAY, STRAY_SHARE = 0.05, 0.25  # metres, and a share of the move, that a wheel may be off its way
STALL_SECONDS = 1.0
REST_SECONDS = 0.12  # for which odometry must show no motion
PATIENCE = 3.0  # seconds for odometry to come, or for the base to come to rest
ZEROS = 3  # sent on a way out, since a best-effort subscriber may miss one


class BaseLink(Protocol):
    """An open link to a base."""

    protocol: str
    odometry: Readings

    def is_heard(self) -> bool:
        """Tell whether anything listens to the commands."""

    def command(self, speed: float, turn_rate: float) -> None:
        """Send m/s and rad/s, without waiting."""

    def close(self) -> None: ...


class Drive(NamedTuple):
    """Metres between the wheels, a wheel's top speed in m/s, and the body's in rad/s."""

    gauge: float
    speed: float
    turn_rate: float


class Ros2Robot(Robot):
    """Closes the loop on the host. So if the host is killed, only the base's time-out stops it."""

    def __init__(self, open_link: Callable[[], BaseLink], clock: Clock, drive: Drive) -> None:
        self._open_link, self._clock, self._drive = open_link, clock, drive
        self._link: BaseLink | None = None
        self._sending = threading.RLock()  # so that no command overtakes a stop
        self._stopped = False
        self._cut_short = False  # which outlasts a quick re-arming, until the next move

    def connect(self) -> None:
        self.close()
        self._link = self._open_link()
        atexit.register(self.close)
        self._await_odometry()
        self._send(0, 0)

    def health(self) -> Health:
        self.tend()
        return Health(self._connected.protocol, None, None)

    def check_armed(self) -> None:
        if self._stopped:
            raise DeviceError("the robot was stopped; once it is safe, re-arm it")

    def move(self, travel: Travel) -> Motion:
        return self.move_while(travel, lambda: True)

    def move_while(self, travel: Travel, wanted: Callable[[], bool]) -> Motion:
        link = self._connected
        check_bounded(travel)
        with self._sending:
            self.check_armed()
            self._cut_short = False
        self.tend()
        odometer = _Odometer(link.odometry, self._drive.gauge)
        try:
            ending = self._follow(travel, odometer, wanted) if any(travel) else "done"
            self._come_to_rest(odometer)
        except BaseException:
            self._halt()
            raise
        return Motion(odometer.travel, "stopped" if self._cut_short else ending)

    def stop(self) -> None:
        with self._sending:
            self._stopped = self._cut_short = True
            self._send(0, 0)

    def rearm(self) -> None:
        self._stopped = False

    def tend(self) -> None:
        self._await_odometry()
        if not self._connected.is_heard():
            raise DeviceError(
                "the base does not listen to robot.cmd_vel; check that its driver runs"
            )

    def close(self) -> None:
        self._cut_short = True
        try:
            self._halt()
        finally:
            with self._sending:
                link, self._link = self._link, None
            if link:
                atexit.unregister(self.close)
                link.close()

    @property
    def _connected(self) -> BaseLink:
        if self._link is None:
            raise DeviceError("the robot is not connected; use it in a `with` block")
        return self._link

    def _follow(
        self, travel: Travel, odometer: "_Odometer", wanted: Callable[[], bool]
    ) -> MoveEnding:
        """Drive along the move's arc until odometry has covered it, or something ends it."""
        furthest = max(map(abs, travel))
        left, right = (wheel / furthest for wheel in travel)  # for each metre of the faster wheel
        ahead, turn = (left + right) / 2, (right - left) / self._drive.gauge
        top = min(self._drive.speed, self._drive.turn_rate / abs(turn) if turn else math.inf)
        best, gained_at = 0.0, self._clock.now()
        deadline = gained_at + 2 * (STALL_SECONDS + furthest / top)
        while wanted() and not self._cut_short:
            if not odometer.update():
                return "stopped"
            rolled, now = odometer.travel, self._clock.now()
            covered = (rolled.left * left + rolled.right * right) / (left**2 + right**2)
            if covered >= furthest - CREEP * PERIOD:
                return "done"
            if covered > best + STILL:
                best, gained_at = covered, now
            astray = math.dist(rolled, (best * left, best * right))
            if astray > STRAY + STRAY_SHARE * furthest:
                return "stalled"
            if now > min(deadline, gained_at + STALL_SECONDS):
                return "stalled"
            speed = min(top, max((furthest - covered) / EASING, CREEP))
            self._send(speed * ahead, speed * turn)
            self._clock.sleep(PERIOD)
        return "stopped"

    def _come_to_rest(self, odometer: "_Odometer") -> None:
        """Send zero until odometry shows that the base stands still."""
        deadline = self._clock.now() + PATIENCE
        anchor, since = odometer.travel, self._clock.now()
        while odometer.reading.arrival < since + REST_SECONDS:
            self._send(0, 0)
            self._clock.sleep(PERIOD)
            live = odometer.update()
            if math.dist(anchor, odometer.travel) > STILL:
                anchor, since = odometer.travel, odometer.reading.arrival
            if self._link is None:
                raise DeviceError("the robot was disconnected during a move")
            if self._clock.now() > deadline:
                raise DeviceError(
                    "the base does not come to rest; switch it off, or end whatever else drives it"
                    if live
                    else _SILENT
                )

    def _await_odometry(self) -> None:
        deadline = self._clock.now() + PATIENCE
        while not self._connected.odometry.fresh():
            if self._clock.now() > deadline:
                raise DeviceError(_SILENT)
            self._clock.sleep(PERIOD)

    def _halt(self) -> None:
        for _ in range(ZEROS if self._link else 0):
            self._send(0, 0)
            self._clock.sleep(PERIOD)

    def _send(self, speed: float, turn_rate: float) -> None:
        with self._sending:
            if self._link:
                self._link.command(*((0, 0) if self._cut_short else (speed, turn_rate)))


_SILENT = (
    f"the base's odometry is silent, or over {STALE:g} s old; check that the base is on and in "
    "range, and that robot.odometry names its topic"
)


class _Odometer:
    """Adds up each wheel's travel from the poses of odometry."""

    def __init__(self, odometry: Readings, gauge: float) -> None:
        assert odometry.latest
        self._odometry, self._gauge = odometry, gauge
        self.reading, self.travel = odometry.latest, Travel(0.0, 0.0)

    def update(self) -> bool:
        """Take in the latest reading, and tell whether it is fresh."""
        if not (reading := self._odometry.fresh()):
            return False
        ahead, turn = _arc(self.reading.pose, reading.pose)
        left, right = self.travel
        swing = turn * self._gauge / 2
        self.reading, self.travel = reading, Travel(left + ahead - swing, right + ahead + swing)
        return True


def _arc(before: Pose, after: Pose) -> tuple[float, float]:
    """Return the signed length and the turn of a short arc between two poses."""
    ahead, left, turn = outcome_between(before, after)
    return ahead * math.cos(turn / 2) + left * math.sin(turn / 2), turn
