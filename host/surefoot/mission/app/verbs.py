"""`surefoot mission`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli.options import Earlier, Height, Json, NoReturns, Out, Seed, Unattended


def mission(
    task: Annotated[
        str,
        Argument(
            help="A TOML file, or long-detour, short-detour, slippery-detour, too-high, "
            "high-wall, two-steps, upstairs or dropout."
        ),
    ] = "long-detour",
    crossings: Annotated[
        int | None, Option(min=1, help="How many. [default: the task's, or 8]")
    ] = None,
    skill: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A skill.json, or a run that holds skills. Repeatable."),
    ] = None,
    no_climbing: Annotated[bool, Option("--no-climbing", help="Only drive round.")] = False,
    height: Height = None,
    earlier: Earlier = None,
    no_returns: NoReturns = False,
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
    unattended: Unattended = False,
) -> None:
    """Cross a course by driving and climbing; by default, in the simulator."""
    from surefoot.mission.app.task import MissionTask
    from surefoot.settings.loading import overridden
    from surefoot.tasks.task import load_task

    path, loaded = load_task(task, MissionTask)
    skills = skill and (*loaded.climbing.skills, *(each.absolute() for each in skill))
    chosen = overridden(
        loaded,
        learning={
            "episodes": crossings,
            "earlier": earlier and earlier.absolute(),
            "returns": False if no_returns else None,
        },
        climbing={"skills": skills, "allowed": False if no_climbing else None},
        obstacles={"rise": height},
    )

    from surefoot.cli.terminal import run_at_terminal
    from surefoot.mission.app.run import MissionRun

    run_at_terminal(MissionRun.of_file(path, loaded, chosen, seed, out), as_json, unattended)
