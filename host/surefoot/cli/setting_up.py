"""What the verbs that set a task up share."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.tasks.setup import SetupTask

TaskArgument = Annotated[Path, Argument(help="The task file.")]
USUAL_TASK = Path("task.toml")


def load_setup(task: Path) -> "SetupTask":
    from surefoot.tasks.loading import load
    from surefoot.tasks.setup import SetupTask

    if not task.exists():
        raise InputError(f"there is no task file {task}; write one with `surefoot init`")
    return load(SetupTask, task)


def command_line(verb: str, task: Path) -> str:
    return shlex.join(["surefoot", verb, str(task)])
