"""A new task file, with a comment on each setting."""

import tomlkit
from jinja2 import Environment, PackageLoader, StrictUndefined

from surefoot.tasks.robot import MarkerSection, NxtSection
from surefoot.tasks.tracked import BodySection

USUAL_PORTS = {"nxt": "/dev/rfcomm0", "tracked": "/dev/ttyACM0"}


def task_text(robot: str, port: str | None, source: str, rise: float | None) -> str:
    """It has no course, since a real robot must not drive one that was made up."""
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    return environment.get_template("task.toml.jinja").render(
        robot=robot,
        port=port or USUAL_PORTS[robot],
        source=int(source) if source.isdecimal() else source,
        rise=rise,
        nxt=NxtSection(),
        body=BodySection(),
        marker=MarkerSection(),
    )
