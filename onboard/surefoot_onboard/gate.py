"""The safety gate, which is the only way to the motors and enforces the robot's limits."""

from surefoot_protocol.messages import FAULT, STALLED, TILTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from surefoot_onboard.ports import Hardware, Sensors

TICK_MS = 20

# A motor has stalled if, in the time that it should have gone the first distance, it has not gone
# the second. One that is wired backwards runs away at full power, so until a motor has once gone
# the right way, going the first distance the wrong way is a stall at once.
_STALL_DISTANCES = ((30, 4), (30, 4), (300, 40))  # mm, mm, mrad
_STALL_MS = 600  # never sooner than this, which leaves time to reverse under load
_ROLLED_AWAY = 30  # mm that tracks which are told to stand may be dragged before that is a stall


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


class Limits:
    """What this robot may do, whatever it is told. In mm, mrad and ms."""

    def __init__(self, settings: dict[str, int]) -> None:
        self.speed = settings["speed"]
        self.acceleration = settings["acceleration"]
        self.flipper_rate = settings["flipper_rate"]
        self.flipper_min = settings["flipper_min"]
        self.flipper_max = settings["flipper_max"]
        self.pitch = settings["pitch"]
        self.roll = settings["roll"]
        self.duration = settings["duration"]
        self.silence = settings["silence"]


class _StallWatch:
    def __init__(self, expected: int, least: int) -> None:
        self._expected = expected
        self._least = least
        self._forward, self._proven = True, False
        self._origin = self._waited = self._owed = 0

    def stalled(self, speed: int, position: int, interval: int) -> bool:
        forward = speed > 0
        progress = position - self._origin if forward else self._origin - position
        begun = not speed or forward != self._forward
        if begun or progress >= self._least:
            self._proven = self._proven or not begun
            self._forward, self._origin = forward, position
            self._waited = self._owed = 0
            return False
        if not self._proven and progress < -self._expected:
            return True
        self._waited += interval
        self._owed += abs(speed) * interval
        return self._waited >= _STALL_MS and self._owed >= 1000 * self._expected


class Gate:
    def __init__(self, hardware: "Hardware", limits: Limits) -> None:
        self._hardware = hardware
        self._release = getattr(hardware, "release", lambda: None)
        self._limits = limits
        self._watches = [_StallWatch(expected, least) for expected, least in _STALL_DISTANCES]
        self.sensors: Sensors = (0, 0, 0, 0, 0)
        self.hazard = 0  # TILTED or FAULT while that holds
        self.speeds = (0, 0, 0)
        self._stood: Sensors | None = None  # where the tracks were told to stand
        self._has_moved = False
        self.brake()

    def begin(self) -> None:
        """Note that a motion begins. Before the first, no motor has power even to hold it."""
        self._has_moved, self._stood = True, None

    def hold(self) -> None:
        """Stop at once, under power."""
        self._send((0, 0, 0))

    def brake(self) -> None:
        """Cut the power of a robot that moves. It is held again only if it then rolls away."""
        if any(self.speeds):
            self._release()
        self.hold()

    def sense(self) -> None:
        try:
            self.sensors = sensors = self._hardware.sense()
        except OSError:
            self.hazard = FAULT
            return
        tilted = abs(sensors[3]) > self._limits.pitch or abs(sensors[4]) > self._limits.roll
        self.hazard = TILTED if tilted else 0

    def drive(self, left: int, right: int, flipper: int, interval: int) -> int:
        """Drive within the limits. Return STALLED or the hazard if it braked instead, else 0."""
        trouble = self.hazard
        for motor in range(3):
            if self._watches[motor].stalled(self.speeds[motor], self.sensors[motor], interval):
                trouble = trouble or STALLED
        if self._rolled_away():
            trouble = trouble or STALLED
        if trouble:
            self.brake()
            return trouble
        limits = self._limits
        angle = self.sensors[2]
        speeds = (
            self._ramp(self.speeds[0], left),
            self._ramp(self.speeds[1], right),
            clamp(
                flipper,
                -limits.flipper_rate if angle > limits.flipper_min else 0,
                limits.flipper_rate if angle < limits.flipper_max else 0,
            ),
        )
        self._send(speeds)
        return 0

    def _send(self, speeds: tuple[int, int, int]) -> None:
        if self.hazard or not self._has_moved:
            self._release()
        self.speeds = speeds
        self._hardware.drive(*speeds)

    def _rolled_away(self) -> bool:
        sensors, stood = self.sensors, self._stood
        if self.speeds[0] or self.speeds[1] or not stood:
            self._stood = sensors
            return False
        return max(abs(sensors[0] - stood[0]), abs(sensors[1] - stood[1])) > _ROLLED_AWAY

    def _ramp(self, speed: int, wanted: int) -> int:
        limits = self._limits
        change = limits.acceleration * TICK_MS // 1000
        return clamp(clamp(wanted, -limits.speed, limits.speed), speed - change, speed + change)
