"""What the host needs from any robot."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Self


class Travel(NamedTuple):
    """Metres rolled by the left and right wheel or track; negative is backwards."""

    left: float
    right: float


class Motion(NamedTuple):
    """What a robot really did, by its own odometry.

    `done` and `stalled` are the ground's doing, so both can be learned from. `stopped` means that
    something else cut the move short or that its fate is unknown, which says nothing of the ground.
    """

    travel: Travel
    ending: Literal["done", "stalled", "stopped"]


class Robot(ABC):
    """A robot that makes bounded moves. Use it in a `with` block, which connects and closes.

    Every wait has a deadline. A silent or unfit robot raises `DeviceError`.
    """

    @abstractmethod
    def connect(self) -> None:
        """Open the link, check the robot and leave it standing still."""

    @abstractmethod
    def move(self, travel: Travel) -> Motion:
        """Make one move, at most once, and block until the robot is at rest.

        The robot ends the move by itself if the host dies. Any exception stops the motors first.
        """

    @abstractmethod
    def stop(self) -> None:
        """Cut the motors now, from any thread. The robot then refuses to move until `rearm`."""

    @abstractmethod
    def rearm(self) -> None:
        """Let a stopped robot move again. Call it only on a person's word."""

    @abstractmethod
    def tend(self) -> None:
        """Keep an idle robot awake and connected. Call it about once a second while waiting."""

    @abstractmethod
    def close(self) -> None:
        """Release the motors and the link. Never raises, and may be called twice."""

    def __enter__(self) -> Self:
        try:
            self.connect()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
