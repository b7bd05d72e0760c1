"""However a run ends, it gets a report."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from surefoot.cli.progress import Progress
from surefoot.errors import SurefootError
from surefoot.runs.opening import Run
from surefoot.runs.report import write_report


@contextmanager
def reporting(progress: Progress) -> Iterator[list[Run]]:
    """Yield a list to put the run in once it exists. Enter this before connecting any device."""
    runs: list[Run] = []
    try:
        yield runs
    except (SurefootError, KeyboardInterrupt):
        for run in runs:
            progress.say(f"Stopped. Everything so far is recorded in {run.path}")
            with suppress(SurefootError, OSError):  # the first fault is the one to tell
                write_report(run)
        raise
    progress.begin("Writing the report")
    for run in runs:
        write_report(run)
