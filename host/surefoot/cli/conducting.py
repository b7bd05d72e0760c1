"""Carries a run of any kind on from where its record ends, for verbs and the daemon alike."""

from contextlib import suppress
from functools import partial

from surefoot.cli.devices import RealDevices
from surefoot.cli.terminal import Terminal
from surefoot.errors import SurefootError
from surefoot.experiments.desk import Desk
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.opening import Run
from surefoot.runs.report import write_report


def conduct(run: Run, devices: RealDevices, desk: Desk) -> None:
    # The record's size gives a simulated robot fresh noise each time that a run is taken up.
    seed, stream = run.manifest.seed, run.record_size
    if isinstance(run, ClimbRun):
        from surefoot.cli.climb_rig import open_climb_rig
        from surefoot.experiments.climbing import Climbing

        climbing = Climbing(run)
        with open_climb_rig(run.manifest.task, seed, stream, devices, desk) as climb_rig:
            climbing.carry_on(climb_rig, desk)
    else:
        from surefoot.cli.rig import open_rig
        from surefoot.experiments.navigate import Navigation

        if isinstance(run, MissionRun):
            from surefoot.cli.simulated_mission import practise
            from surefoot.experiments.mission import Mission

            navigation: Navigation = Mission(run, partial(practise, run.manifest.task))
        else:
            navigation = Navigation(run)
        with open_rig(run.manifest.task, seed, stream, devices, desk) as rig:
            navigation.carry_on(rig, desk)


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
