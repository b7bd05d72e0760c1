"""The `[simulation]` table: the truth about a simulated floor, which no learner sees."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surefoot.settings.section import LOWER_CASE, Section, TaskPath, metres, seconds
from surefoot.settings.shapes import Area

SurfaceName = Literal["carpet", "grass", "ice", "rocks", "sand", "wood"]
LookName = Literal[SurfaceName, "tiles"]
SURFACES: dict[str, dict[str, float]] = {
    "carpet": {"slip": 0.03, "scatter": 0.02, "veer": 0.15, "sticking": 0, "friction": 1.0},
    "grass": {"slip": 0.12, "scatter": 0.08, "veer": -0.4, "sticking": 0.3, "friction": 0.7},
    "ice": {"slip": 0.3, "scatter": 0.4, "veer": 0, "sticking": 0, "friction": 0.15},
    "rocks": {"slip": 0.15, "scatter": 0.2, "veer": 0, "sticking": 2.0, "friction": 0.8},
    "sand": {"slip": 0.4, "scatter": 0.08, "veer": 0, "sticking": 0.5, "friction": 0.5},
    "wood": {"slip": 0.01, "scatter": 0.03, "veer": 0, "sticking": 0, "friction": 0.6},
}

Pull = Annotated[float, Field(ge=-2, le=2)]


def _unless_default(default: Any, **limits: Any) -> Any:
    """Return a field that is stored only if it differs, so earlier comparisons still match."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


class FloorSection(Section):
    """A built-in surface, with any of its looks or physics replaced."""

    surface: Annotated[SurfaceName, LOWER_CASE] = "carpet"
    photo: TaskPath | None = None
    photo_width: Annotated[float, Field(ge=0.05), metres(100)] = 1.5
    slip: float | None = Field(None, ge=-1, lt=1)
    scatter: float | None = Field(None, ge=0, le=2)
    veer: float | None = Field(None, ge=-20, le=20)
    sticking: float | None = Field(None, ge=0, le=100)
    friction: float | None = Field(None, ge=0.05, le=2)
    look: Annotated[LookName | None, LOWER_CASE] = _unless_default(None)
    pull: tuple[Pull, Pull] = _unless_default((0.0, 0.0))

    def physics(self) -> dict[str, Any]:
        defaults = SURFACES[self.surface]
        return defaults | self.model_dump(include=set(defaults), exclude_none=True)


class PatchSection(FloorSection):
    area: Area
    seen: bool = _unless_default(True)
    from_episode: int = _unless_default(1, ge=1)

    @property
    def is_drawn(self) -> bool:
        """Whether the camera sees it. The floor is photographed before a late patch comes."""
        return self.seen and self.from_episode == 1

    @model_validator(mode="after")
    def _check_looks(self) -> Self:
        if not self.is_drawn and (self.look or self.photo):
            raise ValueError("a patch that is unseen or comes late has no look or photo; remove it")
        return self


class SimulationSection(Section):
    floor: FloorSection = Field(default_factory=FloorSection)
    patches: list[PatchSection] = Field([], max_length=100)
    battery_sag: float = Field(1.0, ge=0, le=100)
    camera_latency: Annotated[float, seconds(1.5)] = _unless_default(0.0, ge=0)
