"""Who takes part: an agent or method, with any variations, as in `ram-rmax:no-terrain`."""

from collections.abc import Sequence
from typing import get_args

from surefoot.choices import AGENTS, MethodName
from surefoot.errors import InputError
from surefoot.tasks.changes import overridden
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.navigate import NavigateTask

ComparedTask = NavigateTask | ClimbTask

DEMONSTRATED = "demonstrated"
VARIATIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "navigate": dict.fromkeys(AGENTS, ("no-terrain",)),
    "climb": dict.fromkeys(get_args(MethodName), ()) | {"paper": (DEMONSTRATED, "optimal")},
}
USUAL = {"navigate": ("surefoot", "ram-rmax"), "climb": ("surefoot", f"paper:{DEMONSTRATED}")}


def checked_names(kind: str, names: Sequence[str]) -> list[str]:
    """Return each contender once, in one spelling."""
    known, checked = VARIATIONS[kind], []
    for name in (one for given in names for one in given.split(",")):
        learner, *variations = name.strip().lower().split(":")
        if learner not in known:
            raise InputError(f"nothing called {learner!r} can {kind}; use {', '.join(known)}")
        if unknown := set(variations) - set(known[learner]):
            raise InputError(
                f"{learner} has no variation {min(unknown)!r}; "
                f"it has {' and '.join(known[learner]) or 'none'}"
            )
        checked.append(":".join([learner, *sorted(set(variations))]))
    return list(dict.fromkeys(checked))


def task_for(contender: str, task: ComparedTask) -> ComparedTask:
    """Return the task with the learning settings that a contender's name stands for."""
    learner, *variations = contender.split(":")
    settings: dict[str, object]
    if isinstance(task, ClimbTask):
        reward = "optimal" if "optimal" in variations else "satisficing"
        play = 0 if DEMONSTRATED in variations else None
        settings = {"method": learner, "reward": reward, "play": play}
    else:
        settings = {"agent": learner, "terrain": "no-terrain" not in variations}
    return overridden(task, learning=settings)
