"""Actions, options and skills: each turns sensor readings into motor speeds until it ends."""

from surefoot_onboard.gate import Limits, clamp
from surefoot_protocol import messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from surefoot_onboard.ports import Sensors, Targets

_FLIPPER_GAIN = 10  # per second
_FLIPPER_DEADBAND = 12  # mrad; keeps sensor noise from rattling the motor
_CREEP = 15  # mm/s; the least speed of a track that has not arrived


class Motion:
    """One run of a command."""

    def __init__(self, limit: int, limits: Limits, origin: "Sensors") -> None:
        self.limits = limits
        self.origin = origin
        self.clamped = False
        self.limit = self.fit(limit, 0, limits.duration)
        self.speeds = (0, 0, 0)
        self.step = 0

    def fit(self, value: int, low: int, high: int) -> int:
        if not low <= value <= high:
            self.clamped = True
        return clamp(value, low, high)

    def advance(self, sensors: "Sensors", time: int) -> int | None:
        """Set `speeds` for `time` ms after the start, or return the ending."""
        raise NotImplementedError


class ActionMotion(Motion):
    """Rolls each track a given distance, and ends at rest."""

    def __init__(self, action: messages.Action, limits: Limits, origin: "Sensors") -> None:
        super().__init__(action.limit, limits, origin)
        self._goals: tuple[int, int] = (action.left, action.right)
        self._speed = self.fit(action.speed, 1, limits.speed)
        self._longest = max(abs(action.left), abs(action.right))
        self._arrived = [False, False]
        self._rest = origin
        self._rest_since = 0

    def advance(self, sensors: "Sensors", time: int) -> int | None:
        self.speeds = (self._track_speed(0, sensors), self._track_speed(1, sensors), 0)
        rolled = abs(sensors[0] - self._rest[0]) > 1 or abs(sensors[1] - self._rest[1]) > 1
        if rolled or not all(self._arrived):
            self._rest, self._rest_since = sensors, time
        return messages.DONE if time - self._rest_since >= messages.REST_MS else None

    def _track_speed(self, track: int, sensors: "Sensors") -> int:
        goal = self._goals[track]
        sign = 1 if goal > 0 else -1
        remaining = sign * (goal - sensors[track] + self.origin[track])
        if not goal or remaining <= 0 or self._arrived[track]:
            self._arrived[track] = True
            return 0
        # Plan to slow at a quarter of the limit, which leaves the rest for the motors' lag.
        share = abs(goal) / self._longest
        slowing = (share * self.limits.acceleration * remaining / 2) ** 0.5
        return sign * int(min(self._speed, max(_CREEP, min(share * self._speed, slowing))))


class OptionMotion(Motion):
    """Holds control targets until a condition on the sensors is met."""

    def __init__(self, option: "Targets", limits: Limits, origin: "Sensors") -> None:
        super().__init__(option.limit, limits, origin)
        self._option = option
        self._left = self.fit(option.left, -limits.speed, limits.speed)
        self._right = self.fit(option.right, -limits.speed, limits.speed)
        self._rate = self.fit(option.flipper_rate, 0, limits.flipper_rate)
        self._flipper = origin[2]
        if self._rate:
            self._flipper = self.fit(option.flipper, limits.flipper_min, limits.flipper_max)

    def advance(self, sensors: "Sensors", time: int) -> int | None:
        option = self._option
        error = self._flipper - sensors[2]
        if option.sensor == messages.NO_SENSOR:
            if time >= self.limit:
                return messages.DONE
        else:
            left, right = sensors[0] - self.origin[0], sensors[1] - self.origin[1]
            # In the order of the sensors' numbers.
            values = (sensors[3], sensors[2], abs(error), (left + right) // 2, (right - left) // 2)
            if option.side * (values[option.sensor - 1] - option.threshold) >= 0:
                return messages.DONE
        rate = _FLIPPER_GAIN * error if abs(error) > _FLIPPER_DEADBAND else 0
        self.speeds = (self._left, self._right, clamp(rate, -self._rate, self._rate))
        return None


class SkillMotion(Motion):
    """Runs stored options. How each one ends chooses the next."""

    def __init__(
        self, steps: list[messages.Step], limit: int, limits: Limits, origin: "Sensors"
    ) -> None:
        super().__init__(limit, limits, origin)
        self._steps = steps
        self._enter(0, origin, 0)

    def advance(self, sensors: "Sensors", time: int) -> int | None:
        step = self._steps[self.step]
        ending = run(self._option, sensors, time - self._entered)
        if ending is not None:
            following = step.on_done if ending == messages.DONE else step.on_timeout
            if following < 0:
                return messages.DONE if following == messages.SUCCEED else messages.FAILED
            self._enter(following, sensors, time)
            # Its ending is left for the next tick, so a loop of finished steps cannot spin.
            self._option.advance(sensors, 0)
        self.speeds = self._option.speeds
        return None

    def _enter(self, step: int, sensors: "Sensors", time: int) -> None:
        self.step, self._entered = step, time
        self._option = OptionMotion(self._steps[step], self.limits, sensors)
        self.clamped = self.clamped or self._option.clamped


def run(motion: Motion, sensors: "Sensors", time: int) -> int | None:
    """Advance a motion under its time limit."""
    ending = motion.advance(sensors, time)
    return messages.TIMEOUT if ending is None and time >= motion.limit else ending


def is_valid(option: "Targets", lacks: int) -> bool:
    """Tell whether an option makes sense to a robot with these of `NO_FLIPPERS` and `NO_IMU`."""
    if lacks & messages.parts_needed(option.flipper_rate, option.sensor):
        return False
    known = messages.NO_SENSOR <= option.sensor <= messages.TURN
    return bool(known and option.side in (-1, 1) and option.limit > 0)
