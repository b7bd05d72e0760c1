"""Writes the text of a new task file, with a comment on each setting."""

import tomlkit
from jinja2 import Environment, PackageLoader, StrictUndefined

from surefoot.kinds import kind_of
from surefoot.poses.settings import Ros2PoseSection
from surefoot.robots.kits.catalogue import HOME_BUILT, KITS
from surefoot.robots.kits.settings import KitSection
from surefoot.robots.nxt.settings import NxtSection
from surefoot.robots.ros2.settings import Ros2Section
from surefoot.robots.settings import MarkerSection
from surefoot.robots.tracked.settings import BodySection
from surefoot.settings.loading import validate

_NXT_PORT, _USB_PORT = "/dev/rfcomm0", "/dev/ttyACM0"


def task_text(
    robot: str, port: str | None, source: str, rise: float | None, pose: str | None = None
) -> str:
    """Return a task file. It has no course, since a real robot must not drive a made-up one."""
    if rise is not None:
        table = {"obstacle": {"rise": rise}}
        validate(kind_of(table).task, table, "--climb")
    topic = validate(Ros2PoseSection, {"topic": pose}, "--pose").topic if pose else None
    kit = KitSection.model_validate({"kind": robot}) if robot in (*KITS, HOME_BUILT) else None
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    return environment.get_template("task.toml.jinja").render(
        robot=robot,
        port=port or (_NXT_PORT if robot == "nxt" else _USB_PORT),
        source=int(source) if source.isdecimal() else source,
        rise=rise,
        nxt=NxtSection(),
        body=BodySection(),
        kit=kit,
        ros=Ros2Section(),
        topic=topic,
        marker=kit.marker if kit else MarkerSection(),
    )
