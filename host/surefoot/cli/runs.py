"""`surefoot resume` and `surefoot report`: the verbs for a run of any kind."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from surefoot.cli.options import Json, TaskMoved, Unattended

RunArgument = Annotated[Path, Argument(help="A run folder.")]


def resume(
    run: RunArgument,
    task: TaskMoved = None,
    as_json: Json = False,
    unattended: Unattended = False,
) -> None:
    """Carry on a run that was stopped or killed."""
    from surefoot.cli.terminal import run_at_terminal
    from surefoot.runs.resuming import take_up
    from surefoot.runs.run import open_run

    opened = open_run(run)
    if not opened.finished():
        take_up(opened, task)
    run_at_terminal(opened, as_json, unattended)


def report(run: RunArgument) -> None:
    """Write a run's report.html again from its record, as after a crash."""
    from surefoot.runs.run import open_run

    opened = open_run(run)
    opened.write_report()
    print(opened.report_path)
