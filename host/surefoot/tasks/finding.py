"""From a name on the command line to a task: one that is built in, or a file."""

from pathlib import Path
from typing import TypeVar, get_args

from surefoot.errors import InputError
from surefoot.tasks.loading import from_toml, read_toml
from surefoot.tasks.task import Task, TaskKind, kind_of

BUILT_IN = Path(__file__).with_name("builtin")
TASK_KINDS: tuple[str, ...] = get_args(TaskKind)

AnyTask = TypeVar("AnyTask", bound=Task)


def built_in_files(*folders: str) -> dict[str, Path]:
    return {path.stem: path for folder in folders for path in sorted((BUILT_IN / folder).iterdir())}


def find(name: str, what: str, *folders: str) -> Path:
    """Return the built-in file of this name, or else the path given."""
    known = built_in_files(*folders)
    if not (path := known.get(name.lower(), Path(name))).is_file():
        raise InputError(f"there is no {what} {name!r}; give a file, or one of {', '.join(known)}")
    return path


def load_task(name: str, *types: type[AnyTask]) -> tuple[Path, AnyTask]:
    """Load a task of one of these types. Another verb's is refused by that verb's name."""
    wanted = {each.kind: each for each in types}
    another = None if Path(name).is_file() else built_in_files(*TASK_KINDS).get(name.lower())
    path = another or find(name, "task", *wanted)
    table = read_toml(path)
    kind, names = kind_of(table), set(map(str.lower, table))
    if kind == "navigate" and "mission" in wanted:
        task = from_toml(wanted["mission"], table, path)
        if not task.robot.simulated:  # a mission's marker is larger by default
            raise InputError(
                f"{name} has no obstacles, so `markers` and `doctor` take it for navigation; "
                "add an empty [climbing], and print the marker again"
            )
        return path, task
    if kind not in wanted and names & {"course", "obstacle"}:  # or else it is only mistyped
        raise InputError(
            f"{name} is a task for `surefoot {kind}`; give one for {' or '.join(wanted)}"
        )
    return path, from_toml(wanted.get(kind, types[0]), table, path)


def simulated_task(name: str, *types: type[AnyTask]) -> tuple[Path, AnyTask]:
    """Load a task for work that nobody watches, which must never move a real robot."""
    path, task = load_task(name, *types)
    if not task.robot.simulated:
        raise InputError(
            f"{path} is for a real robot, and this runs only in simulation; "
            "take the robot's port or broker out of a copy of it"
        )
    return path, task
