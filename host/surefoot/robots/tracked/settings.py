"""The task file's tables for the tracked robot, and for the ground of its simulator."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from surefoot.kinds import all_kinds
from surefoot.robots.robot import Robot
from surefoot.robots.settings import Actions, Footprint, MarkerSection, RobotSection, Simulator
from surefoot.settings.section import (
    LOWER_CASE,
    Angle,
    Coordinate,
    Section,
    metres,
    radians,
    seconds,
    value_of,
)


def _check_name(name: str) -> str:
    """Refuse a robot's name that would be unsafe in a file name or an MQTT topic."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", name):
        raise ValueError(
            "use 1 to 32 of the letters a to z and digits, and after the first, - or _"
        )
    return name


RobotName = Annotated[str, AfterValidator(_check_name)]
Friction = Annotated[float, Field(ge=0.05, le=2)]
Length = Annotated[float, Field(ge=0.005), metres(20)]
Part = Annotated[float, Field(ge=0.005), metres(2)]


class LimitsSection(Section):
    """What the executor allows, whatever a host asks for."""

    speed: Annotated[float, Field(ge=0.02), metres(2)] = 0.3
    acceleration: Annotated[float, Field(ge=0.1), metres(10)] = 1.0
    flipper_rate: Annotated[float, Field(ge=0.1), radians(10)] = math.radians(60)
    flipper_min: Annotated[float, radians(3 * math.pi)] = -math.pi
    flipper_max: Annotated[float, radians(3 * math.pi)] = 1.5 * math.pi
    pitch: Annotated[float, Field(gt=0), radians(1.5)] = math.radians(75)
    roll: Annotated[float, Field(gt=0), radians(1.5)] = math.radians(45)
    duration: Annotated[float, Field(ge=1), seconds(600)] = 60.0
    silence: Annotated[float, Field(ge=0.15), seconds(2)] = 0.25

    @model_validator(mode="after")
    def _check_flipper_range(self) -> Self:
        if self.flipper_min >= self.flipper_max:
            raise ValueError("flipper_min must be less than flipper_max")
        return self

    def for_executor(self) -> dict[str, int]:
        return {name: round(1000 * value) for name, value in self}


class BrokerSection(Section):
    host: str = Field("127.0.0.1", min_length=1, max_length=253)
    port: int = Field(1883, ge=1, le=65535)
    embedded: bool = True
    username: str = Field("surefoot", min_length=1, max_length=64)


class BodySection(Section):
    """The robot's dimensions. `scale` enlarges all of it, keeping its density and strength."""

    scale: float = Field(1.0, ge=0.1, le=4)
    wheelbase: Part = 0.50
    track_gauge: Part = 0.34
    wheel_radius: Part = 0.07
    mass: float = Field(14.0, ge=0.1, le=500)
    mass_behind_front_axle: Part = 0.25
    flipper_length: Part = 0.27
    flipper_tip_radius: Part = 0.035
    flipper_mass: float = Field(1.2, ge=0.01, le=100)
    flipper_torque: float = Field(50.0, ge=0.05, le=5000)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.mass_behind_front_axle >= self.wheelbase:
            raise ValueError("mass_behind_front_axle must be less than wheelbase")
        if not self.flipper_tip_radius <= self.wheel_radius < self.flipper_length:
            raise ValueError("wheel_radius must lie between flipper_tip_radius and flipper_length")
        return self

    def scaled(self) -> dict[str, float]:
        powers = {"mass": 3, "flipper_mass": 3, "flipper_torque": 4}
        sizes: dict[str, Any] = self.model_dump(exclude={"scale"})
        return {name: value * self.scale ** powers.get(name, 1) for name, value in sizes.items()}


class NoiseSection(Section):
    """The simulator's noise, as standard deviations: two for each reading, the rest per trial."""

    pitch: Annotated[float, Field(ge=0), radians(0.1)] = math.radians(0.5)
    flipper: Annotated[float, Field(ge=0), radians(0.1)] = math.radians(0.25)
    odometry: float = Field(0.01, ge=0, le=0.2)  # a share of the distance
    start_position: Annotated[float, Field(ge=0), metres(0.5)] = 0.015
    start_heading: Annotated[float, Field(ge=0), radians(0.5)] = math.radians(1)
    friction: float = Field(0.05, ge=0, le=0.5)  # a share of the friction


class StairsSection(Section):
    x: Coordinate
    y: Coordinate = 0.0
    heading: Angle = 0.0
    rise: Part
    steps: int = Field(1, ge=1, le=30)
    run: Length = 0.28
    width: Length = 2.0
    landing: Length = 3.0
    friction: Friction = 0.9
    riser_friction: Friction = 0.3


class GroundSection(Section):
    friction: Friction = 0.9
    stairs: tuple[StairsSection, ...] = Field((), max_length=20)


class ExecutorSection(RobotSection):
    """The settings of a robot that runs the executor. With no `port` or `mqtt`, it is simulated."""

    kind: str
    name: RobotName = "robot"
    port: str | None = Field(None, min_length=1)
    baud: int = Field(115200, ge=38400)
    mqtt: BrokerSection | None = None
    body: Section = Field(default_factory=Section)
    limits: LimitsSection = Field(default_factory=LimitsSection)

    @model_validator(mode="after")
    def _check_link(self) -> Self:
        if self.port and self.mqtt:
            raise ValueError("give either port or mqtt, not both")
        return self

    @property
    def simulated(self) -> bool:
        return not (self.port or self.mqtt)

    def link_in_words(self) -> str:
        return f" on {self.port or 'MQTT'}"

    def real_robot(self, folder: Path | None) -> Robot:
        from surefoot.robots.tracked.connecting import real_robot

        return real_robot(self)

    def unusual_body(self) -> dict[str, float]:
        """Return the sizes that differ from those of its `kind`."""
        return self.body.model_dump(exclude_defaults=True)


class TrackedSection(ExecutorSection):
    """The settings of a tracked robot with flippers."""

    kind: Annotated[Literal["tracked"], LOWER_CASE] = "tracked"
    body: BodySection = Field(default_factory=BodySection)
    noise: NoiseSection = Field(default_factory=NoiseSection)

    @model_validator(mode="wrap")
    @classmethod
    def _check_kind(cls, table: Any, validate: Any) -> Any:
        kind = value_of(table, "kind") if isinstance(table, dict) else None
        if str(kind or "tracked").lower() != "tracked":
            raise ValueError(f'this needs a robot with kind = "tracked", not {kind!r}')
        return validate(table)

    @property
    def footprint(self) -> Footprint:
        """Its tracks, each taken to be as wide as its wheels are high, with the flippers up."""
        size = self.body.scaled()
        wheel = 2 * size["wheel_radius"]
        return size["wheelbase"] + wheel, size["track_gauge"] + wheel

    @property
    def turning_gauge(self) -> float:
        return 2 * skid_travel(self.body, 1)

    def simulator(self) -> Simulator:
        from surefoot.robots.tracked.simulated import TrackedSimulator

        return TrackedSimulator(self)


def turning_gauge(track_gauge: float, wheelbase: float) -> float:
    """Return the gauge of the wheels that would turn as these tracks do, which skid."""
    return track_gauge + wheelbase**2 / track_gauge


def skid_travel(body: BodySection, turn: float) -> float:
    """Return how far each track runs to turn the robot on the spot."""
    return turn / 2 * body.scale * turning_gauge(body.track_gauge, body.wheelbase)


def _skid_actions(body: BodySection) -> dict[str, tuple[float, float]]:
    """Return the default actions: left, forward and right, like the NXT's."""
    skid, advance = skid_travel(body, 0.4), 0.02
    inner, outer = round(advance - skid, 3), round(advance + skid, 3)
    return {"left": (inner, outer), "forward": (0.08, 0.08), "right": (outer, inner)}


class MarkedTrackedSection(TrackedSection):
    """A tracked robot's settings, with the marker and actions that it needs to navigate."""

    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field({})

    @model_validator(mode="after")
    def _fit_actions_to_body(self) -> Self:
        if not self.actions:
            self.actions.update(_skid_actions(self.body))
        return self


class TrackedSetupTask(Section):
    """The part of a task that the tracked robot's own commands read; the rest is skipped."""

    robot: MarkedTrackedSection = Field(default_factory=MarkedTrackedSection)
    ground: GroundSection = Field(default_factory=GroundSection)

    @model_validator(mode="wrap")
    @classmethod
    def _skip_other_tables(cls, table: Any, validate: Any) -> Any:
        others = {name for kind in all_kinds() for name in kind.task.model_fields} - {"robot"}
        return validate({key: table[key] for key in table if key.lower() not in others})
