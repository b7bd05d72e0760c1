"""`report.html`: one self-contained page, made from the run folder alone."""

from surefoot.runs.climb_report import write_climb_report
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.mission_report import write_mission_report
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.navigate_report import write_navigate_report
from surefoot.runs.opening import Run


def write_report(run: Run) -> None:
    if isinstance(run, ClimbRun):
        write_climb_report(run)
    elif isinstance(run, MissionRun):
        write_mission_report(run)
    else:
        write_navigate_report(run)
