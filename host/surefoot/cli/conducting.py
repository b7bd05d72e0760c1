"""Carries a run on with a person at the terminal."""

from contextlib import suppress

from surefoot.cli.terminal import Terminal
from surefoot.errors import SurefootError
from surefoot.reports.writing import write_report
from surefoot.runs.opening import Run
from surefoot.wiring.conducting import conduct
from surefoot.wiring.devices import RealDevices


def conduct_at_terminal(run: Run) -> None:
    """However the run ends, it gets a report, once the robot has been released."""
    task = run.manifest.task
    with Terminal(run.most_rounds) as terminal:
        try:
            if not (run.on_disk and run.finished()):
                with RealDevices(task.robot, task.camera) as devices:
                    conduct(run, devices, terminal)
        except (SurefootError, OSError, KeyboardInterrupt):
            if run.on_disk:
                terminal.say(f"Stopped. All so far is recorded: `surefoot resume {run.path}`")
                with suppress(SurefootError, OSError):  # the first fault is the one to tell
                    write_report(run)
            raise
        terminal.begin("Writing the report")
        write_report(run)
