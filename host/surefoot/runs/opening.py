"""Opening a run of whichever kind."""

from pathlib import Path

from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.folder import read_manifest
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.navigate_run import NavigateRun

Run = NavigateRun | ClimbRun
RUN_TYPES: dict[str, type[Run]] = {
    each.task_type.kind: each for each in (NavigateRun, ClimbRun, MissionRun)
}


def open_run(path: Path) -> Run:
    manifest = read_manifest(path)
    return RUN_TYPES[manifest["kind"]].described_by(path, manifest)
