"""What the host needs from any robot."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple, Self

from surefoot.errors import DeviceError, InputError

CARE_PERIOD = 60.0  # seconds between checks of the battery

MoveEnding = Literal["done", "stalled", "stopped"]
LONGEST_MOVE = 2.0  # metres
NUDGE = 0.04  # metres; a robot that cannot be called back goes this far at a time


class Travel(NamedTuple):
    """Metres rolled by the left and right wheel or track; negative is backwards."""

    left: float
    right: float


def check_bounded(travel: Travel) -> None:
    if not all(abs(metres) <= LONGEST_MOVE for metres in travel):
        raise InputError(f"a move may be at most {LONGEST_MOVE:g} m; make several shorter ones")


class Motion(NamedTuple):
    """What a robot really did, by its own odometry.

    `done` and `stalled` are the ground's doing, so both can be learned from. `stopped` means that
    something else cut the move short or that its fate is unknown, which says nothing of the ground.
    """

    travel: Travel
    ending: MoveEnding


class Health(NamedTuple):
    """A robot's versions, in a short phrase, and its battery: None where it cannot measure that."""

    protocol: str
    volts: float | None
    min_volts: float | None

    def check_battery(self) -> None:
        if self.volts is not None and self.min_volts is not None and self.volts < self.min_volts:
            raise DeviceError(
                f"the robot's battery is at {self.volts:.2f} V, under {self.min_volts:g} V; "
                "charge or replace it"
            )


class Robot(ABC):
    """A robot that makes bounded moves. Use it in a `with` block, which connects and closes.

    Every wait has a deadline. A silent or unfit robot raises `DeviceError`. Only `stop` may be
    called while another thread is using the robot. Only `move` and `stop` have no default.
    """

    reconnects = True  # the same driver is connected again after a fault, and so keeps its stop
    still_for = 0.0  # seconds for which it is known to have been at rest as its last move returned

    def connect(self) -> None:
        """Open the link, anew if it was open, and leave the robot standing still.

        A robot that another process is driving is refused, and that process is left undisturbed.
        """

    def health(self) -> Health:
        """Ask the robot now. A flat battery is reported here, not raised."""
        return Health("a driver of your own", None, None)

    def check_armed(self) -> None:
        """Raise the `DeviceError` that the next move would, after a stop or on a flat battery."""

    @abstractmethod
    def move(self, travel: Travel) -> Motion:
        """Make one move, at most once, and block until the robot is at rest.

        The robot ends the move by itself if the host dies; a ROS 2 base needs a time-out of its own
        for that. Any exception stops the motors first.
        """

    def move_while(self, travel: Travel, wanted: Callable[[], bool]) -> Motion:
        """Make a `move`. A robot that can be called back ends it as `stopped` once not `wanted`.

        Unlike `stop`, that leaves it armed. `wanted` is asked many times a second.
        """
        return self.move(travel)

    @abstractmethod
    def stop(self) -> None:
        """Cut the motors, from any thread and without waiting for an exchange that is under way.

        The robot then refuses to move until `rearm`, even after connecting again.
        """

    def rearm(self) -> None:
        """Let a stopped robot move again. Call it only on a person's word."""

    def tend(self) -> None:
        """Keep an idle robot awake, and check its battery. Call it about once a second."""

    def close(self) -> None:
        """Release the motors and the link. Never raises, and may be called twice."""
        self.stop()

    def drive(self, keys: "Keys", held: Callable[[], bool]) -> None:
        """Drive by hand for a moment. A robot that can be called back stops once not `held`."""
        if keys.speed or keys.turn:
            reach = NUDGE / max(1, abs(keys.speed) + abs(keys.turn) / 2)
            self.move(Travel(*(reach * (keys.speed + side * keys.turn) for side in (-0.5, 0.5))))

    def __enter__(self) -> Self:
        try:
            self.connect()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Keys(NamedTuple):
    """The controls of driving by hand, each from -1 to 1: forwards, left, and flippers up."""

    speed: float = 0.0
    turn: float = 0.0
    flipper: float = 0.0
