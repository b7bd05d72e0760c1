"""The `[robot]` table of a kit, or of any other robot with two motors and no flippers."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surefoot.robots.kits.catalogue import HOME_BUILT, KITS
from surefoot.robots.settings import Actions, Footprint, MarkerSection, Simulator, usual_actions
from surefoot.robots.tracked.settings import (
    ExecutorSection,
    LimitsSection,
    Part,
    TrackedSetupTask,
    turning_gauge,
)
from surefoot.settings.loading import from_toml, read_toml
from surefoot.settings.section import LOWER_CASE, Section, metres, value_of


class KitBodySection(Section):
    """The robot's dimensions. `wheelbase` is between a track's axles, and 0 for wheels."""

    track_gauge: Part = 0.155
    wheelbase: Annotated[float, Field(ge=0), metres(2)] = 0.0
    length: Part = 0.19
    width: Part = 0.18

    @property
    def turning_gauge(self) -> float:
        return turning_gauge(self.track_gauge, self.wheelbase)


class KitLimitsSection(LimitsSection):
    """The limits, at a speed that small motors can still keep on a tired battery."""

    speed: Annotated[float, Field(ge=0.02), metres(2)] = 0.2


class KitSection(ExecutorSection):
    """The settings of a robot without flippers. A kit's `kind` gives its body and marker."""

    kind: Annotated[Literal["xrp", "xrp-beta", "zumo-2040", "differential"], LOWER_CASE]
    body: KitBodySection = Field(default_factory=KitBodySection)
    limits: KitLimitsSection = Field(default_factory=KitLimitsSection)
    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field({})

    @model_validator(mode="wrap")
    @classmethod
    def _fill_in_kit(cls, table: Any, validate: Any) -> Any:
        if isinstance(table, dict) and (kit := KITS.get(str(value_of(table, "kind")).lower())):
            table = _with_defaults(table, {"body": kit.body, "marker": kit.marker})
        return validate(table)

    @model_validator(mode="after")
    def _fit_actions_to_body(self) -> Self:
        if not self.actions:
            self.actions.update(usual_actions(self.body.turning_gauge))
        return self

    @property
    def footprint(self) -> Footprint:
        return self.body.length, self.body.width

    @property
    def turning_gauge(self) -> float:
        return self.body.turning_gauge

    def unusual_body(self) -> dict[str, float]:
        usual = KitSection(kind=self.kind).body
        return {name: size for name, size in self.body if size != getattr(usual, name)}

    def simulator(self) -> Simulator:
        from surefoot.robots.kits.simulated import KitSimulator

        return KitSimulator(self)


def _with_defaults(table: Any, defaults: Any) -> Any:
    """Return a table with the keys that it lacks filled in, whatever the case of its own."""
    if not isinstance(table, dict) or not isinstance(defaults, dict):
        return table
    given = {key.lower() for key in table}
    filled = {key: _with_defaults(one, defaults.get(key.lower())) for key, one in table.items()}
    return filled | {key: one for key, one in defaults.items() if key not in given}


class _KitTask(Section):
    robot: KitSection


def kit_in(table: dict[str, Any], path: Path) -> KitSection | None:
    """Return the `[robot]` of a task file's table, if it is of a kind without flippers."""
    robot = value_of(table, "robot")
    if isinstance(robot, dict) and str(value_of(robot, "kind")).lower() in (*KITS, HOME_BUILT):
        return from_toml(_KitTask, {"robot": robot}, path).robot
    return None


def executor_robot_in(path: Path) -> ExecutorSection:
    """Return the `[robot]` of a task file, for any robot that runs the executor."""
    table = read_toml(path)
    return kit_in(table, path) or from_toml(TrackedSetupTask, table, path).robot
