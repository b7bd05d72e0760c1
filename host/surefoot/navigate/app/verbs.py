"""`surefoot navigate`."""

from typing import Annotated

from typer import Argument, Option

from surefoot.cli.options import Earlier, Json, NoReturns, Out, Seed, Unattended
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
