"""The `[robot]` table of a ROS 2 base."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from surefoot.clock import WallClock
from surefoot.robots.robot import Robot
from surefoot.robots.ros2.driver import CREEP, Drive, Ros2Robot
from surefoot.robots.settings import Actions, Footprint, MarkerSection, RobotSection, usual_actions
from surefoot.settings.section import LOWER_CASE, metres, radians


def _absolute(topic: str) -> str:
    name = "/" + topic.removeprefix("/")
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", name, re.ASCII):
        raise ValueError(f"{topic!r} is not a topic; give a name as `ros2 topic list` prints it")
    return name


Topic = Annotated[str, Field(max_length=200), AfterValidator(_absolute)]


class Ros2Section(RobotSection):
    """A ROS 2 base's settings. It is always taken for a real one. The sizes are a small base's."""

    kind: Annotated[Literal["ros2"], LOWER_CASE] = "ros2"
    cmd_vel: Topic = "/cmd_vel"
    odometry: Topic = "/odom"
    stamped: bool | None = None
    stops_when_silent: bool = False
    track_gauge: Annotated[float, Field(ge=0.08), metres(2)] = 0.16
    footprint: Footprint = (0.14, 0.18)
    speed: Annotated[float, Field(ge=CREEP), metres(1)] = 0.15
    turn_rate: Annotated[float, Field(ge=0.1), radians(4)] = 1.0
    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field({})

    @model_validator(mode="after")
    def _fit_actions_to_body(self) -> Self:
        if not self.actions:
            self.actions.update(usual_actions(self.track_gauge, self.footprint[0] / 2))
        return self

    @property
    def drive(self) -> Drive:
        return Drive(self.track_gauge, self.speed, self.turn_rate)

    def link_in_words(self) -> str:
        return f" on {self.cmd_vel} and {self.odometry}"

    def safety_question(self) -> str | None:
        if self.stops_when_silent:
            return None
        return (
            f"does the base stop by itself when {self.cmd_vel} falls silent?\n"
            "If Surefoot is killed or the network drops, nothing else can stop it.\n"
            "Lift its wheels, drive it with `ros2 topic pub`, and end that with Ctrl-C.\n"
            "If they stop within a second, set robot.stops_when_silent = true"
        )

    def real_robot(self, folder: Path | None) -> Robot:
        from surefoot.robots.ros2.link import RosLink

        clock = WallClock()
        return Ros2Robot(
            lambda: RosLink(self.cmd_vel, self.odometry, self.stamped, clock), clock, self.drive
        )
