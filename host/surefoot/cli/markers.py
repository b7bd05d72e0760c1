"""`surefoot markers`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli.setting_up import USUAL_TASK, load_setup
from surefoot.errors import InputError


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def markers(
    task: Annotated[
        Path | None, Argument(help="The task file. [default: task.toml, or the usual marker]")
    ] = None,
    paper: Annotated[Paper, Option(case_sensitive=False, help="Its size.")] = Paper.A4,
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")] = Path("markers.pdf"),
) -> None:
    """Make the robot's marker, floor markers and a calibration board, to print."""
    from surefoot.setup.sheets import write_sheets
    from surefoot.tasks.loading import validate
    from surefoot.tasks.setup import SetupTask

    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out} is not the name of a PDF; give one such as markers.pdf")
    given = task or USUAL_TASK.exists()
    loaded = load_setup(task or USUAL_TASK) if given else validate(SetupTask, {}, "the defaults")
    out.parent.mkdir(parents=True, exist_ok=True)
    titles = write_sheets(loaded, out, paper)
    print(f"Wrote {out}. Print it on one side, at actual size:")
    print(*(f"  {page}. {title}" for page, title in enumerate(titles, 1)), sep="\n")
