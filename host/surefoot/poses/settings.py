"""The `[camera]` and `[pose]` tables."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    SerializeAsAny,
    ValidationInfo,
    field_serializer,
    field_validator,
)

from surefoot.errors import InputError
from surefoot.plugins import Plugin, PluginGroup
from surefoot.poses.source import PluginPoseSource, PoseSource
from surefoot.robots.ros2.settings import Topic
from surefoot.settings.section import (
    NOT_STORED,
    PluginSection,
    Section,
    TaskPath,
    beside_task,
    plugin_name,
    seconds,
    value_of,
)

# The camera is opened by the rig, since the page and the terrains share its pictures.
POSE_SOURCES = PluginGroup(
    "pose source",
    "surefoot.poses",
    {
        "camera": "surefoot.poses.overhead:OverheadCamera",
        "ros2": "surefoot.poses.settings:Ros2PoseSection",
    },
    ("pose",),
    ("close",),
)


class CameraSection(Section):
    """A real camera. `source` is a device's number or name, a stream's address or a recording."""

    source: int | str | Path = 0
    size: tuple[PositiveInt, PositiveInt] = (640, 480)
    latency: Annotated[float, Field(ge=0), seconds(1.5)] = 0.3
    calibration: TaskPath = Field(Path("calibration.toml"), validate_default=True)

    @field_validator("source")
    @classmethod
    def _find_recording(cls, source: int | str | Path, info: ValidationInfo) -> int | str | Path:
        if not isinstance(source, str):
            return source
        if source.isdecimal():
            return int(source)
        if "://" in source or source.startswith("/dev/"):
            return source
        return path if (path := beside_task(Path(source), info)).exists() else source

    @field_serializer("source")
    def _without_secrets(self, source: int | str | Path) -> int | str:
        """Return the source as a run stores it: any part of an address may be a password."""
        if isinstance(source, int):
            return source
        return str(source) if re.fullmatch(r"/dev/[\w/.:-]+", str(source)) else NOT_STORED

    @property
    def recorded(self) -> bool:
        return isinstance(self.source, Path)


def required(camera: CameraSection | None) -> CameraSection:
    if camera is None:
        raise InputError("the task has no [camera] section; add one with its source")
    return camera


class PoseSection(Section):
    """The table of any pose source but the camera. Each kind has a subclass."""

    kind: str

    def open(self, folder: Path | None) -> PoseSource:
        """Return the source. A plug-in is sought in `folder`."""
        raise NotImplementedError


class Ros2PoseSection(PoseSection):
    """A ROS 2 topic. `odometry` carries a localiser's estimates forward, unless it is false."""

    kind: Literal["ros2"] = "ros2"
    topic: Topic = "/amcl_pose"
    odometry: Annotated[Topic | None, BeforeValidator(lambda given: given or None)] = "/odom"

    def open(self, folder: Path | None) -> PoseSource:
        from surefoot.poses.ros2 import open_topic

        return open_topic(self.topic, self.odometry)


class PluginPoseSection(PluginSection, PoseSection):
    """The table of a pose source of the user's own."""

    model_config = PluginSection.model_config

    def open(self, folder: Path | None) -> PoseSource:
        plugin = Plugin(POSE_SOURCES, self.kind, folder, self.deadline)
        return PluginPoseSource(plugin, self.settings)


def _unless_camera(table: Any, info: ValidationInfo) -> Any:
    if not isinstance(table, dict):
        return table
    own = {key: value for key, value in table.items() if key.lower() != "kind"}
    kind = plugin_name(POSE_SOURCES, value_of(table, "kind") or "camera", info)
    if kind != "camera":
        section = POSE_SOURCES.load(kind) if kind in POSE_SOURCES.built_in else PluginPoseSection
        return section.model_validate(own | {"kind": kind})
    if own:
        raise ValueError(f"the camera has no {min(own)!r} here; name your own source with kind")
    return None


# None stands for the camera.
AnyPoseSection = Annotated[SerializeAsAny[PoseSection] | None, BeforeValidator(_unless_camera)]
