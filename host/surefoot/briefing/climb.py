"""What a climbing learner is told."""

from collections.abc import Sequence

from surefoot.climb.examples import Table
from surefoot.climb.explorer import Explorer
from surefoot.climb.learner import Learner
from surefoot.climb.paper import PaperLearner
from surefoot.climb.trials import Brief
from surefoot.tasks.climb import ClimbTask


def brief_of(task: ClimbTask) -> Brief:
    limits = task.robot.limits
    return Brief(
        start=task.start,
        goal=task.last_edge + task.wheelbase / 2,
        height=task.height,
        wheelbase=task.wheelbase,
        flipper_range=(limits.flipper_min, limits.flipper_max),
        pitch_limit=limits.pitch,
        speed=limits.speed,
    )


def new_learner(task: ClimbTask, seed: int, logs: Sequence[Table] = ()) -> Learner:
    brief, how = brief_of(task), task.learning
    if how.method == "paper":
        return PaperLearner(brief, seed, logs, play=how.play, passes=how.passes, reward=how.reward)
    return Explorer(brief, seed, logs)
