"""`surefoot markers`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli.setting_up import USUAL_TASK, load_setup
from surefoot.errors import InputError


def markers(
    task: Annotated[
        Path | None, Argument(help="The task file. [default: task.toml, or the usual marker]")
    ] = None,
    paper: Annotated[str, Option(help="a4 or letter.")] = "a4",
    out: Annotated[Path, Option(metavar="PDF", help="The file to write.")] = Path("markers.pdf"),
) -> None:
    """Make the robot's marker, floor markers and a calibration board, to print."""
    from surefoot.setup.sheets import PAPERS, write_sheets
    from surefoot.tasks.loading import validate
    from surefoot.tasks.setup import SetupTask

    if paper.lower() not in PAPERS:
        raise InputError(f"there is no paper {paper!r}; use {' or '.join(PAPERS)}")
    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out} is not the name of a PDF; give one such as markers.pdf")
    given = task or USUAL_TASK.exists()
    loaded = load_setup(task or USUAL_TASK) if given else validate(SetupTask, {}, "the defaults")
    out.parent.mkdir(parents=True, exist_ok=True)
    titles = write_sheets(loaded, out, paper.lower())
    print(f"Wrote {out}. Print it on one side, at actual size:")
    print(*(f"  {page}. {title}" for page, title in enumerate(titles, 1)), sep="\n")
