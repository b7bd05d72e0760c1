"""`surefoot resume`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import climb, mission, navigate
from surefoot.cli.options import Json


def resume(
    run: Annotated[Path, Argument(help="A run folder.")],
    task: Annotated[Path | None, Option(help="Its task file, if that has moved.")] = None,
    as_json: Json = False,
) -> None:
    """Carry on a run that was stopped or killed."""
    from surefoot.cli.conducting import conduct_at_terminal
    from surefoot.runs.climb_run import ClimbRun
    from surefoot.runs.mission_run import MissionRun
    from surefoot.runs.opening import open_run
    from surefoot.runs.resuming import take_up

    folder = open_run(run)
    if not folder.finished():
        take_up(folder, task)
    conduct_at_terminal(folder)
    if isinstance(folder, ClimbRun):
        climb.tell_result(folder, as_json)
    elif isinstance(folder, MissionRun):
        mission.tell_result(folder, as_json)
    else:
        navigate.tell_result(folder, as_json)
