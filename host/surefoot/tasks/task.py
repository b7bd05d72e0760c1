"""What the task files of all kinds have in common, and finding and loading one by its name."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pydantic import Field, ValidationInfo, model_validator

from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.kinds import KINDS, all_kinds, kind_named, kind_of
from surefoot.poses.settings import AnyPoseSection, CameraSection
from surefoot.robots.settings import AnyRobotSection
from surefoot.settings.loading import from_toml, read_toml
from surefoot.settings.section import Section, value_of

AnyTask = TypeVar("AnyTask", bound="Task")


class DeviceTables(Section):
    """The tables that name a task's robot, camera and pose source."""

    robot: AnyRobotSection = Field({}, validate_default=True)
    camera: CameraSection | None = None
    pose: AnyPoseSection = None


class Task(DeviceTables):
    """A whole task file. Each kind of task has a subclass."""

    kind: ClassVar[str]
    also_reads: ClassVar[tuple[str, ...]] = ()  # kinds whose files are valid tasks of this kind too
    if TYPE_CHECKING:
        learning: Any = None

    @classmethod
    def robot_section(cls, table: Any) -> Any:
        """Return the `[robot]` table with this kind's defaults, for a task that is not whole."""
        return table

    def placed(self) -> object:
        """Return all that the task places on the floor, by which a change to that is noticed."""
        return None

    def check_pose(self, pose: Pose) -> None:
        """Raise `InputError` if the robot cannot be there, in the task's coordinates."""

    def further_files(self) -> list[Path]:
        """Return the files that it depends on, and that only its other files name."""
        return []

    def plugins(self) -> set[str]:
        """Return the names of the user's own code that learning imports."""
        return set()

    def renewed_by(self, now: Self) -> dict[str, Any]:
        """Return the tables, besides the devices, that a resumed run takes from its file `now`."""
        return {}

    @model_validator(mode="after")
    def _check_devices(self) -> Self:
        if self.robot.simulated and self.pose:
            raise ValueError(
                "a simulated robot has a simulated camera; take out [pose], or name a real robot"
            )
        if self.robot.simulated or self.pose:
            return self
        if self.camera is None:
            raise ValueError("a real robot needs a [camera] section")
        if self.camera.recorded:
            raise ValueError(
                "camera.source is a recording, which cannot guide a real robot; give a live camera"
            )
        return self


class SetupTask(DeviceTables):
    """The devices of a task file of any kind, even one that has no course yet."""

    kind: str = KINDS[0]
    file: Path | None = None  # that it was read from

    @property
    def side_view(self) -> bool:
        return kind_named(self.kind).side_view

    @model_validator(mode="wrap")
    @classmethod
    def _skip_other_tables(cls, table: Any, validate: Any, info: ValidationInfo) -> Any:
        kind, file = kind_of(table), (info.context or {}).get("file")
        robot = kind.task.robot_section(value_of(table, "robot") or {})
        devices = {name: value_of(table, name) for name in ("camera", "pose")}
        return validate({"kind": kind.name, "robot": robot, "file": file, **devices})


def built_in_files(*kinds: str) -> dict[str, Path]:
    folders = [kind_named(kind).built_in for kind in kinds]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def is_built_in(path: Path) -> bool:
    return any(path.parent == kind.built_in for kind in all_kinds())


def find(name: str, what: str, built_in: dict[str, Path]) -> Path:
    """Return the built-in file of this name, or else the path given."""
    if not (path := built_in.get(name.lower(), Path(name))).is_file():
        raise InputError(
            f"there is no {what} {name!r}; give a file, or one of {', '.join(built_in)}"
        )
    return path


def load_whole(path: Path) -> Task:
    """Load all of a task file, as the kind that its tables show."""
    table = read_toml(path)
    return from_toml(kind_of(table).task, table, path)


def load_task(name: str, *types: type[AnyTask]) -> tuple[Path, AnyTask]:
    """Load a task of one of these types. Another verb's is refused by that verb's name."""
    wanted = {each.kind: each for each in types}
    another = None if Path(name).is_file() else built_in_files(*KINDS).get(name.lower())
    path = another or find(name, "task", built_in_files(*wanted))
    table = read_toml(path)
    kind = kind_of(table)
    if kind.name not in (*wanted, *types[0].also_reads):
        needed = {key for key, field in kind.task.model_fields.items() if field.is_required()}
        if needed.intersection(map(str.lower, table)):  # or else it is only mistyped
            raise InputError(
                f"{name} is a task for `surefoot {kind.name}`; give one for {' or '.join(wanted)}"
            )
    task = from_toml(wanted.get(kind.name, types[0]), table, path)
    if task.kind != kind.name and not task.robot.simulated:  # whose marker may differ by default
        raise InputError(
            f"`markers` and `doctor` take {name} for a task of `surefoot {kind.name}`; add an "
            f"empty [{kind_named(task.kind).telling_tables[0]}], and print the marker again"
        )
    return path, task


def simulated_task(name: str, *types: type[AnyTask]) -> tuple[Path, AnyTask]:
    """Load a task for work that nobody watches, which must never move a real robot."""
    path, task = load_task(name, *types)
    if not task.robot.simulated:
        raise InputError(
            f"{path} is for a real robot, and this runs only in simulation; "
            "take the robot's port or broker out of a copy of it"
        )
    return path, task
