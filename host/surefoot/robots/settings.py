"""The `[robot]` table: what all robots' settings share, and how one is chosen by its `kind`."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from surefoot.plugins import Plugin, PluginGroup
from surefoot.robots.kits.catalogue import HOME_BUILT, KITS
from surefoot.robots.plugin import PluginRobot
from surefoot.robots.robot import LONGEST_MOVE, Robot
from surefoot.settings.section import (
    UPPER_CASE,
    PluginSection,
    Section,
    metres,
    plugin_name,
    value_of,
)

if TYPE_CHECKING:
    from numpy.random import Generator

    from surefoot.clock import Clock
    from surefoot_sim.arena import Arena
    from surefoot_sim.stage import FloorActor

# A built-in name stands for the robot's `RobotSection`, and any other for its `Robot`.
ROBOTS = PluginGroup(
    "robot",
    "surefoot.robots",
    {
        "nxt": "surefoot.robots.nxt.settings:NxtSection",
        "tracked": "surefoot.robots.tracked.settings:MarkedTrackedSection",
        **dict.fromkeys((*KITS, HOME_BUILT), "surefoot.robots.kits.settings:KitSection"),
        "ros2": "surefoot.robots.ros2.settings:Ros2Section",
    },
    ("move", "stop"),
    ("connect", "health", "check_armed", "rearm", "tend", "close"),
)
USUAL_ACTIONS = {"left": (0.0, 0.045), "forward": (0.08, 0.08), "right": (0.045, 0.0)}
USUAL_TURN = 0.375  # radians, which those turns give the NXT

Wheel = Annotated[float, metres(2)]
Side = Annotated[float, Field(ge=0), metres(5)]
Footprint = tuple[Side, Side]
ActionName = Annotated[str, Field(min_length=1, max_length=40)]
Actions = Annotated[dict[ActionName, tuple[Wheel, Wheel]], Field(min_length=1, max_length=64)]


def usual_actions(gauge: float, stride: float = 0.0) -> dict[str, tuple[float, float]]:
    """Return the usual moves for wheels so far apart. A `stride` can only lengthen `forward`."""
    outer = round(USUAL_TURN * gauge, 3)
    ahead = min(max(round(stride, 3), USUAL_ACTIONS["forward"][0]), LONGEST_MOVE)
    return {"left": (0.0, outer), "forward": (ahead, ahead), "right": (outer, 0.0)}


class MarkerSection(Section):
    """The ArUco marker on the robot: level, over the turning centre, top edge forward."""

    dictionary: Annotated[str, UPPER_CASE] = Field(
        "4X4_50", pattern=r"^(4X4|5X5|6X6|7X7)_(50|100|250|1000)$"
    )
    id: int = Field(0, ge=0)
    size: Annotated[float, Field(ge=0.01), metres(1)] = 0.09
    height: Annotated[float, Field(ge=0), metres(1)] = 0.1


class RobotSection(Section):
    """What the `[robot]` table of any robot offers. Each kind of robot has a subclass."""

    if TYPE_CHECKING:  # each subclass declares these as fields, in its own order
        kind: str = ""
        marker: MarkerSection = MarkerSection()
        actions: Actions = {}

        @property
        def footprint(self) -> Footprint:
            """The length and width of its body, about its turning centre. A field or a property."""

    @property
    def simulated(self) -> bool:
        return False

    @property
    def turning_gauge(self) -> float | None:
        """The metres between two wheels that would turn as this robot does, if that is known."""
        return None

    def link_in_words(self) -> str:
        """Return how it is reached, to follow "the robot answers"."""
        return ""

    def safety_question(self) -> str | None:
        """Return what its owner has yet to confirm, since no check can find it out."""
        return None

    def real_robot(self, folder: Path | None) -> Robot:
        """Return the robot, not yet connected. A plug-in is sought in `folder`."""
        raise NotImplementedError

    def simulator(self) -> "Simulator":
        """Return the simulated stand-in of a robot that is `simulated`."""
        raise NotImplementedError


class Simulator(Protocol):
    """Puts a simulated robot on a simulated floor, whose truth is `arena`."""

    def in_process(
        self, arena: "Arena", clock: "Clock", rng: "Generator", battery_sag: float
    ) -> "tuple[Robot, FloorActor]":
        """Return the robot, not yet connected, and its body."""

    def served(
        self, arena: "Arena", rng: "Generator", seed: int
    ) -> "AbstractContextManager[tuple[FloorActor, dict[str, Any]]]":
        """Serve it in real time. Yield its body, and the keys under `[robot]` that reach it."""


class PluginRobotSection(PluginSection, RobotSection):
    """The table of a robot of the user's own, which is always taken for a real one."""

    model_config = PluginSection.model_config
    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field(USUAL_ACTIONS)
    footprint: Footprint = (0.0, 0.0)

    def real_robot(self, folder: Path | None) -> Robot:
        return PluginRobot(Plugin(ROBOTS, self.kind, folder, self.deadline), self.settings)


def _of_its_kind(table: Any, info: ValidationInfo) -> Any:
    """Check a table by the model of its `kind` alone, so that a mistake is reported once."""
    if not isinstance(table, dict):
        return table
    kind = plugin_name(ROBOTS, value_of(table, "kind") or "nxt", info)
    if kind in ROBOTS.built_in:
        return ROBOTS.load(kind).model_validate(table)
    own = {key: value for key, value in table.items() if key.lower() != "kind"}
    return PluginRobotSection.model_validate(own | {"kind": kind})


AnyRobotSection = Annotated[SerializeAsAny[RobotSection], BeforeValidator(_of_its_kind)]
