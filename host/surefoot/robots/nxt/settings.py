"""The `[robot]` table of an NXT."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from surefoot.clock import Clock, WallClock
from surefoot.robots.nxt.driver import NxtRobot
from surefoot.robots.nxt.serial_socket import Port, open_serial_port
from surefoot.robots.robot import Robot
from surefoot.robots.settings import (
    USUAL_ACTIONS,
    Actions,
    Footprint,
    MarkerSection,
    RobotSection,
    Simulator,
)
from surefoot.settings.section import LOWER_CASE, UPPER_CASE, metres, volts

Motor = Annotated[Literal["A", "B", "C"], UPPER_CASE]


class NxtSection(RobotSection):
    """An NXT's settings. It is a real brick if it has a `port`, and otherwise simulated."""

    kind: Annotated[Literal["nxt"], LOWER_CASE] = "nxt"
    port: str | None = Field(None, min_length=1)
    motors: tuple[Motor, Motor] = ("B", "C")
    wheel_diameter: Annotated[float, Field(ge=0.01), metres(0.5)] = 0.056
    power: int = Field(30, ge=10, le=50)
    min_volts: Annotated[float, Field(ge=0), volts(10)] = 6.5
    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field(USUAL_ACTIONS)
    footprint: Footprint = (0.17, 0.15)

    @model_validator(mode="after")
    def _check_motors(self) -> Self:
        if self.motors[0] == self.motors[1]:
            raise ValueError("motors must name two different ports, the left wheel's first")
        return self

    @property
    def simulated(self) -> bool:
        return self.port is None

    @property
    def turning_gauge(self) -> float | None:
        return 0.12 if self.simulated else None  # a real one is built as its owner likes

    def link_in_words(self) -> str:
        return f" on {self.port}"

    def real_robot(self, folder: Path | None) -> Robot:
        return self.driver(lambda: open_serial_port(self.port or ""), WallClock())

    def simulator(self) -> Simulator:
        from surefoot.robots.nxt.simulated import NxtSimulator

        return NxtSimulator(self)

    def driver(self, open_port: Callable[[], Port], clock: Clock) -> Robot:
        """Return the driver for a brick with these settings, real or simulated."""
        settings = self.model_dump(include={"motors", "wheel_diameter", "power", "min_volts"})
        return NxtRobot(open_port, clock, **settings)
