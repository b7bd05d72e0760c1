"""`surefoot navigate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from surefoot.choices import AGENTS
from surefoot.cli.options import Json, Out, Seed

if TYPE_CHECKING:
    from surefoot.runs.navigate_run import NavigateRun


def navigate(
    task: Annotated[
        str,
        Argument(help="A TOML file, or paper, shortcut, three-terrains, lookalike or ledge."),
    ] = "paper",
    agent: Annotated[str | None, Option(help=f"One of {', '.join(AGENTS)}.")] = None,
    no_terrain: Annotated[
        bool, Option("--no-terrain", help="Learn one model for all ground.")
    ] = False,
    episodes: Annotated[int | None, Option(help="How many. [default: the task's, or 20]")] = None,
    earlier: Annotated[
        Path | None,
        Option("--from", metavar="RUN", help="Start with what that run learned of like terrains."),
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Learn to reach a goal; by default, in a simulated arena."""
    from surefoot.tasks.changes import overridden
    from surefoot.tasks.finding import load_task
    from surefoot.tasks.navigate import NavigateTask

    path, loaded = load_task(task, NavigateTask)
    learning = {
        "agent": agent,
        "episodes": episodes,
        "terrain": False if no_terrain else None,
        "earlier": earlier and earlier.absolute(),
    }
    chosen = overridden(loaded, learning=learning)

    from surefoot.cli.conducting import conduct_at_terminal
    from surefoot.runs.navigate_run import NavigateRun

    run = NavigateRun.of_file(path, loaded, chosen, seed, out)
    conduct_at_terminal(run)
    tell_result(run, as_json)


def tell_result(run: "NavigateRun", as_json: bool) -> None:

    history, manifest = run.history(), run.manifest
    if as_json:
        result = {"run": str(run.path), "agent": manifest.task.learning.agent}
        print(json.dumps(result | {"seed": manifest.seed, "episodes": history.episodes()}))
    else:
        print(f"Reached the goal in {history.goals} of {len(history.endings)} episodes.")
        print(f"Report: {run.report_path}")
