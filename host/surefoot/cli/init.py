"""`surefoot init`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli.setting_up import USUAL_TASK, command_line
from surefoot.errors import InputError


class RobotKind(StrEnum):
    NXT = "nxt"
    TRACKED = "tracked"


def init(
    task: Annotated[Path, Argument(help="The file to write.")] = USUAL_TASK,
    robot: Annotated[
        RobotKind | None, Option(case_sensitive=False, help="[default: nxt, unless it climbs]")
    ] = None,
    port: Annotated[str | None, Option(help="The robot's serial port.")] = None,
    camera: Annotated[str, Option(help="A device's number, or a stream's address.")] = "0",
    climb: Annotated[
        float | None, Option(metavar="M", help="Climb a step this high, with the tracked robot.")
    ] = None,
) -> None:
    """Write a commented task file for a real robot."""
    from surefoot.setup.new_task import task_text
    from surefoot.tasks.climb import ObstacleSection
    from surefoot.tasks.loading import validate

    robot = robot or (RobotKind.NXT if climb is None else RobotKind.TRACKED)
    if climb is not None:
        validate(ObstacleSection, {"rise": climb}, "--climb")
        if robot == RobotKind.NXT:
            raise InputError("the NXT cannot climb; use --robot tracked")
    if task.exists():
        raise InputError(f"{task} already exists; give another name")
    task.parent.mkdir(parents=True, exist_ok=True)
    task.write_text(task_text(robot, port, camera, climb), encoding="utf-8")
    print(f"Wrote {task}. Check it against your robot, and then run:")
    for verb in ("markers", "calibrate", "doctor", "serve"):
        print(f"  {command_line(verb, task)}")
