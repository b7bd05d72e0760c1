"""Tasks for work that nobody watches, which must never move a real robot."""

from pathlib import Path

from surefoot.errors import InputError
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.loading import built_in_names, find_task, load
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.setup import kind_of


def simulated_task(name: str, *verbs: str) -> tuple[Path, NavigateTask | ClimbTask]:
    """Load a built-in task or a file of one of the verbs, `navigate` and `climb`."""
    built_in = {task: verb for verb in verbs for task in built_in_names(verb)}
    if name.lower() not in built_in and not Path(name).is_file():
        raise InputError(
            f"there is no task {name!r}; give a TOML file, or one of {', '.join(built_in)}"
        )
    path = find_task(built_in.get(name.lower(), verbs[0]), name)
    if (kind := kind_of(path)) == "mission":
        raise InputError(f"{path} is a mission; give a task for {' or '.join(verbs)}")
    climbs = verbs == ("climb",) or ("climb" in verbs and kind == "climb")
    task = load(ClimbTask, path) if climbs else load(NavigateTask, path)
    if not task.robot.simulated:
        raise InputError(
            f"{path} is for a real robot, and this runs only in simulation; "
            "take the robot's port or broker out of a copy of it"
        )
    return path, task
