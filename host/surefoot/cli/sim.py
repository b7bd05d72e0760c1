"""`surefoot sim`: simulated devices that other programs connect to."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from surefoot.cli.options import Seed
from surefoot.errors import DeviceError, InputError

app = typer.Typer(
    help="Serve a simulated robot in real time.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def nxt() -> None:
    """Serve a virtual NXT brick. The first line printed is its serial port's path."""
    _require_terminals()

    import numpy as np

    from surefoot.clock import WallClock
    from surefoot_sim.nxt.brick import VirtualBrick
    from surefoot_sim.nxt.link import VirtualPort, serve_on_pty

    clock = WallClock()
    port = VirtualPort(VirtualBrick(clock), clock, np.random.default_rng())
    serve_on_pty(port, announce=lambda path: print(path, flush=True))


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

    from surefoot.tasks.loading import load, validate
    from surefoot.tasks.robot import AnyTrackedTask
    from surefoot.wiring.simulated.served_tracked import NAME, served_tracked
    from surefoot.wiring.simulated.tracked import simulated_world
    from surefoot.wiring.tracked import task_text

    loaded = load(AnyTrackedTask, task) if task else validate(AnyTrackedTask, {}, "the defaults")
    robot = loaded.robot.model_copy(update={"name": NAME})
    world = simulated_world(loaded.ground)
    with served_tracked(robot, world, seed, micropython) as (_, executor, port):
        print(f"{robot.mqtt.host}:{robot.mqtt.port}" if robot.mqtt else port, flush=True)
        reach = task_text(robot.model_copy(update={"port": port}))
        print(f"Reach it with this in a task. Ctrl-C ends it.\n\n{reach}", file=sys.stderr)
        status = executor.wait()
    raise DeviceError(
        f"the executor ended with status {status}; it needs MicroPython 1.27 or newer"
    )


@app.command()
def rig(
    task: Annotated[
        Path, typer.Argument(help="The task file to write, or to take up again.")
    ] = Path("rehearsal.toml"),
    climb: Annotated[
        float | None, typer.Option(metavar="M", help="Serve the tracked robot at a step this high.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Serve an NXT, a floor and a camera, to rehearse with no hardware."""
    _require_terminals()

    from surefoot.cli.rehearsal import rehearse

    rehearse(task, climb, seed)


def _require_terminals() -> None:
    if sys.platform == "win32":
        raise InputError("Windows has no pseudo-terminals; use Linux, macOS or WSL for this")
