"""`surefoot mission`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from surefoot.cli.options import Height, Json, Out, Seed

if TYPE_CHECKING:
    from surefoot.runs.mission_run import MissionRun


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
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Cross a course by driving and climbing; by default, in the simulator."""
    from surefoot.tasks.changes import overridden
    from surefoot.tasks.finding import load_task
    from surefoot.tasks.mission import MissionTask

    path, loaded = load_task(task, MissionTask)
    skills = skill and (*loaded.climbing.skills, *(each.absolute() for each in skill))
    chosen = overridden(
        loaded,
        learning={"episodes": crossings},
        climbing={"skills": skills, "allowed": False if no_climbing else None},
        obstacles={"rise": height},
    )

    from surefoot.cli.conducting import conduct_at_terminal
    from surefoot.runs.mission_run import MissionRun

    run = MissionRun.of_file(path, loaded, chosen, seed, out)
    conduct_at_terminal(run)
    tell_result(run, as_json)


def tell_result(run: "MissionRun", as_json: bool) -> None:
    from surefoot.runs.mission_history import BLOCKED, summary_of

    summary = summary_of(run)
    if as_json:
        print(json.dumps({"run": str(run.path), "seed": run.manifest.seed} | summary))
        return
    crossings = summary["crossings"]
    if summary["blocked"]:
        print(BLOCKED)
    if crossings:
        goals, last = sum(each["end"] == "goal" for each in crossings), crossings[-1]
        print(f"Reached the goal in {goals} of {len(crossings)} crossings.")
        print(
            f"The last took {last['seconds']:.0f} s: {', '.join(last['route']) or 'drove round'}."
        )
    print(f"Report: {run.report_path}")
