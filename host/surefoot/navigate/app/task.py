"""The task file of `surefoot navigate`, and the part of it that missions share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import (
    BeforeValidator,
    Field,
    FieldSerializationInfo,
    ValidationInfo,
    field_serializer,
    model_validator,
)

from surefoot.geometry import Pose
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.app.combinations import Combinations, reversals, strides, with_combinations
from surefoot.navigate.app.simulation_settings import SimulationSection
from surefoot.settings.section import (
    Angle,
    Point,
    Position,
    Section,
    TaskPath,
    beside_task,
    metres,
    plugin_name,
    value_of,
)
from surefoot.settings.shapes import WIDEST, Area, Shape, extent_of
from surefoot.tasks.coordinates import CoordinatesSection
from surefoot.tasks.task import Task

if TYPE_CHECKING:
    from surefoot.navigate.app.rig import FloorRig
    from surefoot.navigate.course import Course


class CourseSection(Section):
    """The `[course]` table: the bounds of the robot's centre, walls, a start and a goal."""

    most_cells: ClassVar[int] = 25_000_000
    bounds: Area
    forbidden: Area = Field([])
    walls: Area = Field([])
    map: TaskPath | None = None  # a ROS map's YAML file
    goal: Area
    start: tuple[Position, Position, Angle]
    resolution: Annotated[float, Field(ge=0.0005), metres(0.2)] = 0.003
    coordinates: CoordinatesSection | None = None

    def made_in(self, part: str) -> str | None:
        """Return the id of the calibration that a part was drawn under; None for the current."""
        return getattr(self.coordinates, part) if self.coordinates else None

    @model_validator(mode="wrap")
    @classmethod
    def _fill_in_from_map(cls, table: Any, validate: Any, info: ValidationInfo) -> Any:
        """Take the bounds and resolution from a map. A run stores them, and so needs no file."""
        if isinstance(table, dict) and isinstance(name := value_of(table, "map"), str):
            lacking = [key for key in ("bounds", "resolution") if value_of(table, key) is None]
            if lacking:
                from surefoot.navigate.app.ros_map import read_ros_map  # which loads OpenCV

                found = read_ros_map(beside_task(Path(name), info))
                own = {"bounds": {"box": found.free_box()}, "resolution": found.grid.resolution}
                table = table | {key: own[key] for key in lacking}
        return validate(table)

    @model_validator(mode="after")
    def _check_areas(self) -> Self:
        for name in ("bounds", "goal"):
            if not getattr(self, name):
                raise ValueError(f"{name} is empty; give a box, circle or polygon")
        least_x, least_y, most_x, most_y = extent_of(self.bounds)
        width, height = most_x - least_x, most_y - least_y
        if max(width, height) > WIDEST:
            raise ValueError(f"bounds span over {WIDEST:g}; give metres, not millimetres")
        if width * height / self.resolution**2 > self.most_cells:
            raise ValueError(
                f"{width:g} m by {height:g} m is over {self.most_cells:,} cells; "
                "use a coarser resolution"
            )
        return self


class TerrainEdit(Section):
    """A correction to the terrains.

    It relabels `area`, or the whole terrain under the point `merge`, as the terrain under the
    point `like`, or else as a new one.
    """

    area: Area = Field([])
    merge: Point | None = None
    like: Point | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.area) == bool(self.merge) or (self.merge and not self.like):
            raise ValueError("give either an area, or both merge and like")
        return self


PixelSize = Annotated[float, Field(ge=0.0001), metres(10)]


class MapSection(Section):
    """A picture of the floor from straight above, with its lower left corner at `origin`."""

    file: TaskPath
    origin: Point
    resolution: PixelSize


class LayerSection(Section):
    """A further map: placed as a `MapSection` is, or else aligned with the camera's picture."""

    file: TaskPath
    origin: Point | None = None
    resolution: PixelSize | None = None
    classes: bool = False  # its numbers are names, and not amounts
    missing: float | None = None  # the number that stands for no value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.origin is None) != (self.resolution is None):
            raise ValueError("give both origin and resolution, or neither for the camera's view")
        return self


LayerName = Annotated[str, Field(pattern=r"^\w[\w -]{0,39}$")]
PAPER_AGENTS = ("ram-rmax", "rmax", "fitted-q")
PAPER_RULES = {"smallest_region": 0.036, "rare_share": 0.1}  # 4,000 pixels of 3 mm, and a tenth
WHEEL_RULES = {"smallest_region": 0.0016, "rare_share": 0.0}  # 4 cm square could hold a wheel


class TerrainSection(Section):
    labels: TaskPath | None = None
    map: MapSection | None = None
    layers: dict[LayerName, LayerSection] = Field({}, max_length=16)
    edits: list[TerrainEdit] = Field([], max_length=100)
    smallest_region: float | None = Field(None, ge=0)  # square metres
    rare_share: float | None = Field(None, ge=0, le=0.5)

    def rules_for(self, agent: str) -> dict[str, float]:
        """Return `smallest_region` and `rare_share`: as given, or else as suits the agent."""
        usual = PAPER_RULES if agent in PAPER_AGENTS else WHEEL_RULES
        return usual | self.model_dump(include=set(usual), exclude_none=True)

    @field_serializer("smallest_region", "rare_share")
    def _as_fingerprinted(self, value: float | None, info: FieldSerializationInfo) -> Any:
        """Keep stored fingerprints, in which the paper's number stands for a setting left out."""
        if info.context != "fingerprint":
            return value
        paper = PAPER_RULES[info.field_name]
        return paper if value is None else [value] if value == paper else value


class LearningSection(Section):
    agent: Annotated[str, BeforeValidator(lambda name, info: plugin_name(AGENTS, name, info))] = (
        "surefoot"
    )
    terrain: bool = True
    episodes: int = Field(20, ge=1, le=100_000)
    step_limit: int = Field(200, ge=1, le=100_000)
    earlier: TaskPath | None = None  # a run to take what it learned from
    deadline: float = Field(30.0, gt=0, le=86400)  # seconds for each call to an agent of one's own
    returns: bool = True  # false is the papers' protocol: carried back, and only its own actions
    strides: bool = True
    frozen: bool = False  # it drives by what the earlier run learned, and learns nothing

    @property
    def drives_back(self) -> bool:
        return self.returns and self.agent == "surefoot"

    @model_validator(mode="wrap")
    @classmethod
    def _keep_old_protocol(cls, table: Any, validate: Any, info: ValidationInfo) -> Any:
        """Let a run from before there were returns go on as it began."""
        is_stored = isinstance(table, dict) and (info.context or {}).get("stored")
        return validate({"returns": False} | table if is_stored else table)

    @model_validator(mode="after")
    def _check_frozen(self) -> Self:
        if self.frozen and not self.earlier:
            raise ValueError("a frozen run learns nothing, so give it an earlier one with --from")
        return self


class FloorTask(Task):
    """A task on a floor, with bounds, a start and a goal: a navigation task or a mission."""

    course: CourseSection
    terrain: TerrainSection = Field(default_factory=TerrainSection)
    learning: LearningSection = Field(default_factory=LearningSection)
    simulation: SimulationSection = Field(default_factory=SimulationSection)

    def combinations(self, *, sent: bool = False) -> Combinations:
        """Return the moves besides the robot's actions. One that is `sent` may always reverse."""
        actions, returns = self.robot.actions, self.learning.drives_back
        backwards = reversals(actions) if returns or sent else {}
        return backwards | (strides(actions) if returns and self.learning.strides else {})

    def drives(self, *, sent: bool = False) -> dict[str, tuple[float, float]]:
        """Return the left and right wheel travel of the actions and of those moves."""
        return with_combinations(self.robot.actions, self.combinations(sent=sent))

    def parts(self) -> dict[str, Any]:
        """Return all that the task places on the floor, by its key in `course.coordinates`."""
        parts = {key: getattr(self.course, key) for key in ("bounds", "forbidden", "goal", "start")}
        course, terrain = self.course, self.terrain
        parts |= {"walls": course.walls or course.map, "edits": terrain.edits}
        parts["labels"] = terrain.labels or terrain.map or terrain.layers
        return {part: value for part, value in parts.items() if value}

    def surroundings(self) -> dict[str, list[Shape]]:
        """Return the areas besides those of `[course]` and `[terrain]`, by their keys."""
        return {"simulation.patches": [s for patch in self.simulation.patches for s in patch.area]}

    def placed(self) -> object:
        return self.course, self.terrain, self.parts()

    def plugins(self) -> set[str]:
        return {self.learning.agent} - set(AGENTS.built_in)

    def renewed_by(self, now: Self) -> dict[str, Any]:
        return {"course": self.course.model_copy(update={"coordinates": now.course.coordinates})}

    # These import what they need when they are called, so that reading a task stays quick.

    def open_course(self) -> "Course":
        """Return where the robot may be, with one terrain, having checked that it has a way."""
        from surefoot.navigate.app.course import drawn_course

        course = drawn_course(self)
        course.check_start(Pose(*self.course.start))
        return course

    def check_pose(self, pose: Pose) -> None:
        from surefoot.navigate.app.course import drawn_course
        from surefoot.navigate.navigator import on_course

        on_course(drawn_course(self), pose)

    def further_files(self) -> list[Path]:
        if not (path := self.course.map):
            return []
        from surefoot.navigate.app.ros_map import described_in

        return [path.parent / described_in(path).image]

    def simulated_rig(self, seed: int, stream: int = 0) -> "FloorRig":
        """Return its rig in the simulator. The robot is not yet connected."""
        from surefoot.navigate.app.simulated import simulated_floor_rig

        return simulated_floor_rig(self, seed, stream)[0]

    def features(self) -> dict[str, Any]:
        """Return what the page draws on the floor besides the course."""
        return {"obstacles": [], "dropout": []}

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        """Refuse sizes in the wrong unit that would erase the terrains or the course."""
        course, (x0, y0, x1, y1) = self.course, extent_of(self.course.bounds)
        if (self.terrain.smallest_region or 0) > max((x1 - x0) * (y1 - y0), 1):
            raise ValueError(
                "terrain.smallest_region is larger than the course; give square metres"
            )
        areas = {"course.goal": course.goal, "course.forbidden": course.forbidden}
        areas["terrain.edits"] = [shape for edit in self.terrain.edits for shape in edit.area]
        areas["course.walls"] = course.walls
        for name, area in (areas | self.surroundings()).items():
            for left, bottom, right, top in (extent_of([shape]) for shape in area):
                if max(left - x1, x0 - right, bottom - y1, y0 - top) > WIDEST / 2:
                    raise ValueError(
                        f"{name}: a shape lies over {WIDEST / 2:g} m from the bounds; give metres, "
                        "not millimetres, from the same origin"
                    )
        corners = [(x, y) for x in (x0, x1) for y in (y0, y1)]
        for name, area in areas.items():
            for x, y, radius in (shape.circle for shape in area if shape.circle):
                if all(math.dist((x, y), corner) < radius for corner in corners):
                    raise ValueError(
                        f"{name}: a radius of {radius:g} covers the whole course; "
                        "give metres, not millimetres"
                    )
        return self

    @model_validator(mode="after")
    def _check_maps(self) -> Self:
        terrain = self.terrain
        if terrain.labels and terrain.map:
            raise ValueError("give either terrain.labels or terrain.map, not both")
        if self.pose and terrain.labels:
            raise ValueError("terrain.labels is painted on the camera's picture; use terrain.map")
        for name, layer in terrain.layers.items():
            if self.pose and layer.origin is None:
                raise ValueError(
                    f"terrain.layers.{name}: no camera is used, so give its origin and resolution"
                )
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _check_course_is_drawn(cls, table: Any, validate: Any) -> Any:
        # A mistyped name, or another verb's table, has a message of its own.
        others = set(cls.model_fields) - {"course"}
        if isinstance(table, dict) and set(map(str.lower, table)) <= others:
            raise ValueError(
                "there is no [course] yet; draw one on the page that `surefoot serve` opens"
            )
        return validate(table)


class NavigateTask(FloorTask):
    kind = "navigate"
