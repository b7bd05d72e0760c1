"""Writing the report of a run of whichever kind."""

from surefoot.reports.climb import write_climb_report
from surefoot.reports.mission import write_mission_report
from surefoot.reports.navigate import write_navigate_report
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.opening import Run


def write_report(run: Run) -> None:
    if isinstance(run, ClimbRun):
        write_climb_report(run)
    elif isinstance(run, MissionRun):
        write_mission_report(run)
    else:
        write_navigate_report(run)
