"""`surefoot init`, `markers` and `doctor`, and what the verbs that set a task up share."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.tasks.task import SetupTask
from enum import StrEnum

from typer import Exit, Option

TaskArgument = Annotated[Path, Argument(help="The task file.")]
USUAL_TASK = Path("task.toml")


def load_setup(task: Path) -> "SetupTask":
    from surefoot.settings.loading import load
    from surefoot.tasks.task import SetupTask

    if not task.exists():
        raise InputError(f"there is no task file {task}; write one with `surefoot init`")
    return load(SetupTask, task)


def command_line(verb: str, task: Path) -> str:
    return shlex.join(["surefoot", verb, str(task)])


class RobotKind(StrEnum):
    NXT = "nxt"
    TRACKED = "tracked"
    XRP = "xrp"
    XRP_BETA = "xrp-beta"
    ZUMO_2040 = "zumo-2040"
    DIFFERENTIAL = "differential"
    ROS2 = "ros2"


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
    pose: Annotated[
        str | None,
        Option(metavar="TOPIC", help="Locate a ROS 2 base by this, in place of a camera."),
    ] = None,
) -> None:
    """Write a commented task file for a real robot."""
    from surefoot.setup.new_task import task_text

    robot = robot or (RobotKind.NXT if climb is None else RobotKind.TRACKED)
    if climb is not None and robot != RobotKind.TRACKED:
        name = "NXT" if robot == RobotKind.NXT else f"{robot} robot"
        raise InputError(f"the {name} cannot climb; use --robot tracked")
    if pose and robot != RobotKind.ROS2:
        raise InputError("--pose is for --robot ros2; for another robot, add [pose] to its task")
    if port and robot == RobotKind.ROS2:
        raise InputError("a ROS 2 base has topics, and no port; leave out --port")
    text = task_text(robot, port, camera, climb, pose)
    if task.exists():
        raise InputError(f"{task} already exists; give another name")
    task.parent.mkdir(parents=True, exist_ok=True)
    task.write_text(text, encoding="utf-8")
    print(f"Wrote {task}. Check it against your robot, and then run:")
    for verb in ("doctor", "serve") if pose else ("markers", "calibrate", "doctor", "serve"):
        print(f"  {command_line(verb, task)}")


class PaperSize(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def markers(
    task: Annotated[
        Path | None, Argument(help="The task file. [default: task.toml, or the usual marker]")
    ] = None,
    paper: Annotated[PaperSize, Option(case_sensitive=False, help="Its size.")] = PaperSize.A4,
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")] = Path("markers.pdf"),
) -> None:
    """Make the robot's marker, floor markers and a calibration board, to print."""
    from surefoot.settings.loading import validate
    from surefoot.setup.sheets import write_sheets
    from surefoot.tasks.task import SetupTask

    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out} is not the name of a PDF; give one such as markers.pdf")
    given = task or USUAL_TASK.exists()
    loaded = load_setup(task or USUAL_TASK) if given else validate(SetupTask, {}, "the defaults")
    out.parent.mkdir(parents=True, exist_ok=True)
    titles = write_sheets(loaded, out, paper)
    print(f"Wrote {out}. Print it on one side, at actual size:")
    print(*(f"  {page}. {title}" for page, title in enumerate(titles, 1)), sep="\n")


def doctor(task: TaskArgument = USUAL_TASK) -> None:
    """Check the task, camera, calibration, marker and robot. Exits with 1 if any fails."""
    from surefoot.setup.doctor import examine
    from surefoot.tasks.devices import RealDevices

    loaded, healthy = load_setup(task), True
    with RealDevices(loaded, task) as devices:
        for name, ok, detail in examine(loaded, devices, task):
            shown = detail.replace("\n", "\n" + " " * 19)
            print(f"{'ok' if ok else 'FAIL':<4}  {name:<11}  {shown}", flush=True)
            healthy &= ok
    if not healthy:
        raise Exit(1)
