"""`surefoot report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def report(run: Annotated[Path, Argument(help="A run folder.")]) -> None:
    """Write a run's report.html again from its record, as after a crash."""
    from surefoot.reports.writing import write_report
    from surefoot.runs.opening import open_run

    folder = open_run(run)
    write_report(folder)
    print(folder.report_path)
