"""`surefoot sim`: simulated devices that other programs connect to."""

import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surefoot.cli.options import Seed
from surefoot.cli.setting_up import RobotKind
from surefoot.errors import DeviceError, InputError, SurefootError

if TYPE_CHECKING:
    from surefoot.setup.rehearsal import Acts

app = typer.Typer(
    help="Serve a simulated robot in real time.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def nxt() -> None:
    """Serve a virtual NXT brick. The first line printed is its serial port's path."""
    _require_terminals()

    from surefoot.robots.nxt.simulated import serve_brick

    serve_brick(lambda path: print(path, flush=True))


@app.command()
def tracked(
    task: Annotated[
        Path | None, typer.Argument(help="A TOML file with [robot] and [ground] tables.")
    ] = None,
    micropython: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="Run the executor under this. [default: this Python]"
        ),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Serve the tracked robot, named sim. The first line printed is its port or broker."""
    _require_terminals()

    from surefoot.robots.tracked.connecting import robot_table
    from surefoot.robots.tracked.settings import TrackedSetupTask
    from surefoot.robots.tracked.simulated import NAME, serve, simulated_hardware, simulated_world
    from surefoot.settings.loading import load, validate

    loaded = (
        load(TrackedSetupTask, task) if task else validate(TrackedSetupTask, {}, "the defaults")
    )
    robot = loaded.robot.model_copy(update={"name": NAME})
    world = simulated_world(loaded.ground)
    with serve(robot, simulated_hardware(robot, world, seed), micropython) as (_, executor, port):
        print(f"{robot.mqtt.host}:{robot.mqtt.port}" if robot.mqtt else port, flush=True)
        reach = robot_table(robot.model_copy(update={"port": port}))
        print(f"Reach it with this in a task. Ctrl-C ends it.\n\n{reach}", file=sys.stderr)
        status = executor.wait()
    raise DeviceError(
        f"the executor ended with status {status}; it needs MicroPython 1.27 or newer"
    )


@app.command()
def ros2(
    start: Annotated[
        tuple[float, float, float], typer.Option(metavar="X Y HEADING", help="Where it stands.")
    ] = (0.4, 0.4, 0.0),
    stamped: Annotated[bool, typer.Option(help="Take TwistStamped, or else Twist.")] = True,
    timeout: Annotated[
        float, typer.Option(min=0.1, help="Seconds of silence after which it stops.")
    ] = 0.5,
    seed: Seed = 0,
) -> None:
    """Serve a ROS 2 base on a bare floor, with motion capture and a localiser like AMCL."""
    from surefoot.geometry import as_pose
    from surefoot.robots.ros2.simulated import NAMESPACE, serve_base

    with serve_base(as_pose(start, "--start"), seed, stamped=stamped, timeout=timeout) as carry:
        print(f"The base has cmd_vel, odom, pose and amcl_pose under {NAMESPACE}.")
        _take_orders({"": ("carry the robot to the start", carry)})


@app.command()
def rig(
    task: Annotated[
        Path, typer.Argument(help="The task file to write, or to take up again.")
    ] = Path("rehearsal.toml"),
    robot: Annotated[
        RobotKind | None,
        typer.Option(case_sensitive=False, help="[default: nxt, unless it climbs]"),
    ] = None,
    climb: Annotated[
        float | None, typer.Option(metavar="M", help="Serve the tracked robot at a step this high.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Serve a robot, a floor and a camera, to rehearse with no hardware."""
    _require_terminals()

    if robot == RobotKind.ROS2:
        raise InputError("a ROS 2 base is rehearsed with `surefoot sim ros2`")

    from surefoot.setup.rehearsal import rehearsal

    with rehearsal(task, climb, seed, robot) as acts:
        print(f"The rig is running, and {task} reaches it. In another terminal, run", end=" ")
        print("calibrate, doctor and\nserve on that file. Here, type what the person does:")
        _take_orders(acts)


def _take_orders(acts: "Acts") -> None:
    """Show what can be typed, and do each thing that is."""
    menu = "\n".join(f"  {word or 'Enter':<7} {what}" for word, (what, _) in acts.items())
    print(f"{menu}\n  Ctrl-C  ends it", flush=True)
    for line in sys.stdin:
        if (word := line.strip().lower()) not in acts:
            print(menu, flush=True)
            continue
        try:
            acts[word][1]()
            print("Done.", flush=True)
        except SurefootError as error:
            print(f"Not yet: {error}", flush=True)
    threading.Event().wait()  # with no keyboard, it serves until it is stopped


def _require_terminals() -> None:
    if sys.platform == "win32":
        raise InputError("Windows has no pseudo-terminals; use Linux, macOS or WSL for this")
