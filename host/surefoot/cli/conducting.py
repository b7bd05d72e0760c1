"""Carries a run on with a person at the terminal."""

from surefoot.cli.terminal import Terminal
from surefoot.errors import SurefootError
from surefoot.runs.opening import Run
from surefoot.wiring.conducting import conduct, reported
from surefoot.wiring.devices import RealDevices


def conduct_at_terminal(run: Run) -> None:
    """The robot is released before the report is written."""
    task = run.manifest.task
    run.check_free()
    with Terminal(run.most_rounds) as terminal, reported(run):
        try:
            if not run.finished():
                with RealDevices(task.robot, task.camera) as devices:
                    conduct(run, devices, terminal)
        except (SurefootError, OSError, KeyboardInterrupt):
            if run.on_disk:
                terminal.say(f"Stopped. All so far is recorded: `surefoot resume {run.path}`")
            raise
        terminal.begin("Writing the report")
