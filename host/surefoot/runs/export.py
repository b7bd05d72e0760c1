"""A run's steps or readings as CSV, for spreadsheets."""

import csv
import io
from collections.abc import Iterator, Sequence

from surefoot.climb.observations import Observation
from surefoot.climb.trials import trials_of
from surefoot.navigate.episodes import Ended, Stepped
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.opening import Run


def csv_of(run: Run) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(_readings(run) if isinstance(run, ClimbRun) else _steps(run))
    return text.getvalue()


def _steps(run: Run) -> Iterator[list[object]]:
    pose = ["x", "y", "heading"]
    next_pose, more = [f"next_{name}" for name in pose], ["learned", "seconds", "mishap", "end"]
    yield ["episode", *pose, "action", *next_pose, *more]
    row: list[object] = []
    for event in run.events():
        if isinstance(event, Ended) and row:
            row[-1] = event.end
        elif isinstance(event, Stepped):
            yield from [row] * bool(row)
            action = as_text(event.action)
            row = [event.episode, *event.pose, action, *event.next_pose, int(event.learned)]
            row += [event.seconds, event.mishap, ""]
    yield from [row] * bool(row)


def _readings(run: Run) -> Iterator[Sequence[object]]:
    yield ["trial", "purpose", "backwards", *Observation._fields, "end"]
    for trial in trials_of(run.events()):
        number, purpose, backwards = trial.began[:3]
        yield from ([number, purpose, int(backwards), *seen, trial.end] for seen in trial.seen)


def as_text(cell: str) -> str:
    """A spreadsheet would take some text for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
