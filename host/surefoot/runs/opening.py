"""Opening a run of whichever kind."""

import json
from pathlib import Path

from surefoot.errors import InputError
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.folder import FORMAT
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.navigate_run import NavigateRun

Run = NavigateRun | ClimbRun
KINDS: dict[str, type[Run]] = {kind.kind: kind for kind in (NavigateRun, ClimbRun, MissionRun)}


def open_run(path: Path) -> Run:
    try:
        table = json.loads((path / "manifest.json").read_bytes())
        if table["format"] > FORMAT:
            raise InputError(f"{path} was recorded by a newer Surefoot; upgrade to open it")
        kind = KINDS[table["kind"]]
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a run folder: it has no sound manifest.json") from error
    return kind.described_by(path, table)
