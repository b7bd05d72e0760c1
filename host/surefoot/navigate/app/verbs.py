"""`surefoot navigate` and `surefoot go`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli.options import Earlier, Json, NoReturns, Out, Seed, TaskMoved, Unattended
from surefoot.errors import InputError
from surefoot.navigate.agents import AGENTS


def navigate(
    task: Annotated[
        str,
        Argument(help="A TOML file, or a built-in arena such as paper, shortcut, ice or slope."),
    ] = "paper",
    agent: Annotated[
        str | None, Option(help=f"{', '.join(AGENTS.built_in)}, or your own as module:Class.")
    ] = None,
    no_terrain: Annotated[
        bool, Option("--no-terrain", help="Learn one model for all ground.")
    ] = False,
    episodes: Annotated[int | None, Option(help="How many. [default: the task's, or 20]")] = None,
    earlier: Earlier = None,
    frozen: Annotated[
        bool, Option("--frozen", help="Learn nothing more than --from gives, to evaluate that.")
    ] = False,
    no_returns: NoReturns = False,
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
    unattended: Unattended = False,
) -> None:
    """Learn to reach a goal; by default, in a simulated arena."""
    from surefoot.navigate.app.task import NavigateTask
    from surefoot.settings.loading import overridden
    from surefoot.tasks.task import load_task

    path, loaded = load_task(task, NavigateTask)
    learning = {
        "agent": agent,
        "episodes": episodes,
        "terrain": False if no_terrain else None,
        "earlier": earlier and earlier.absolute(),
        "frozen": frozen or None,
        "returns": False if no_returns else None,
    }
    chosen = overridden(loaded, learning=learning)

    from surefoot.cli.terminal import run_at_terminal
    from surefoot.navigate.app.run import NavigateRun

    run_at_terminal(NavigateRun.of_file(path, loaded, chosen, seed, out), as_json, unattended)


def go(
    run: Annotated[Path, Argument(help="The folder of a navigation run or a mission.")],
    to: Annotated[
        list[tuple[float, float]], Option(metavar="X Y", help="A place, in metres. Repeatable.")
    ],
    frozen: Annotated[bool, Option("--frozen", help="Learn nothing on the way.")] = False,
    task: TaskMoved = None,
    as_json: Json = False,
    unattended: Unattended = False,
) -> None:
    """Drive through places from wherever the robot stands, with what a run has learned."""
    from surefoot.cli.terminal import Terminal
    from surefoot.geometry import place_in_words
    from surefoot.navigate.app.run import FloorRun
    from surefoot.plugins import stdout_on_stderr
    from surefoot.runs.resuming import take_up
    from surefoot.runs.run import open_run
    from surefoot.tasks.devices import RealDevices

    if not isinstance(opened := open_run(run), FloorRun):
        raise InputError(f"{run} is a {opened.kind} run; give one that drove on a floor")
    opened.check_free()
    take_up(opened, task)
    with (
        stdout_on_stderr(),
        Terminal(len(to), narrator=opened.narrator(), unattended=unattended) as terminal,
        RealDevices(opened.manifest.task, opened.task_file) as devices,
    ):
        result = opened.go(devices, terminal, to, frozen=frozen)
    if as_json:
        print(json.dumps({"run": str(run)} | result))
    else:
        verdict = "Arrived" if result["reached"] else "Did not arrive"
        print(f"{verdict}. The robot is at {place_in_words(*result['pose'][:2])}.")
