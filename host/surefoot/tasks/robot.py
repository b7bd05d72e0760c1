"""The [robot] section."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from surefoot.tasks.section import LOWER_CASE, UPPER_CASE, Section, metres, volts
from surefoot.tasks.tracked import BodySection, TrackedSection

Wheel = Annotated[float, metres(2)]
ActionName = Annotated[str, Field(min_length=1, max_length=40)]
Actions = Annotated[dict[ActionName, tuple[Wheel, Wheel]], Field(min_length=1, max_length=64)]
Motor = Annotated[Literal["A", "B", "C"], UPPER_CASE]


class MarkerSection(Section):
    """The ArUco marker on the robot: level, over the turning centre, top edge forward."""

    dictionary: Annotated[str, UPPER_CASE] = Field(
        "4X4_50", pattern=r"^(4X4|5X5|6X6|7X7)_(50|100|250|1000)$"
    )
    id: int = Field(0, ge=0)
    size: Annotated[float, Field(ge=0.01), metres(1)] = 0.09
    height: Annotated[float, Field(ge=0), metres(1)] = 0.1


class NxtSection(Section):
    """A real brick if it has a `port`, and otherwise a simulated one."""

    kind: Annotated[Literal["nxt"], LOWER_CASE] = "nxt"
    port: str | None = Field(None, min_length=1)
    motors: tuple[Motor, Motor] = ("B", "C")
    wheel_diameter: Annotated[float, Field(ge=0.01), metres(0.5)] = 0.056
    power: int = Field(30, ge=10, le=50)
    min_volts: Annotated[float, Field(ge=0), volts(10)] = 6.5
    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field({"left": (0.0, 0.045), "forward": (0.08, 0.08), "right": (0.045, 0.0)})

    @model_validator(mode="after")
    def _check_motors(self) -> Self:
        if self.motors[0] == self.motors[1]:
            raise ValueError("motors must name two different ports, the left wheel's first")
        return self

    @property
    def simulated(self) -> bool:
        return self.port is None


def skid_travel(body: BodySection, turn: float) -> float:
    """Return how far each track runs in a turn. They must skid, and a long robot's skid further."""
    return turn / 2 * body.scale * (body.track_gauge + body.wheelbase**2 / body.track_gauge)


def _skid_actions(body: BodySection) -> dict[str, tuple[float, float]]:
    """Return moves like the NXT's."""
    skid, advance = skid_travel(body, 0.4), 0.02
    inner, outer = round(advance - skid, 3), round(advance + skid, 3)
    return {"left": (inner, outer), "forward": (0.08, 0.08), "right": (outer, inner)}


class MarkedTrackedSection(TrackedSection):
    """The tracked robot, with what it needs to navigate."""

    marker: MarkerSection = Field(default_factory=MarkerSection)
    actions: Actions = Field({})

    @model_validator(mode="after")
    def _fit_actions_to_body(self) -> Self:
        if not self.actions:
            self.actions.update(_skid_actions(self.body))
        return self


def value_of(table: Any, key: str) -> Any:
    return next((value for name, value in table.items() if name.lower() == key), None)


def _of_its_kind(table: Any) -> Any:
    """Choose the model first, so that a mistake is reported once and not for every kind."""
    if isinstance(table, Section):
        return table
    kinds: dict[str, type[Section]] = {"nxt": NxtSection, "tracked": MarkedTrackedSection}
    kind = value_of(table, "kind") if isinstance(table, dict) else None
    model = kinds.get(str(kind or "nxt").lower())
    if model is None:
        raise ValueError(f"unknown kind {kind!r}; use {' or '.join(kinds)}")
    return model.model_validate(table)


RobotSection = Annotated[NxtSection | MarkedTrackedSection, BeforeValidator(_of_its_kind)]
