"""A climbing experiment: a learner's trials on a rig, and the test of the skill that results."""

import math
from collections.abc import Sequence

from surefoot.climb.learner import Learner
from surefoot.climb.trials import (
    Began,
    Finished,
    Intention,
    Move,
    Moved,
    Planned,
    Purpose,
    Stop,
    Trial,
)
from surefoot.experiments.climb.checks import check
from surefoot.experiments.climb.options import options_of, skill_of
from surefoot.experiments.climb.rig import ClimbRig
from surefoot.runs.events import Recorder
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.tracked import LimitsSection


def learn_and_check(
    learner: Learner, task: ClimbTask, rig: ClimbRig, record: Recorder, checked: int = 0
) -> None:
    """Run trials until the learner is done or the budget is spent, then test its skill."""
    ground = RigGround(rig, task.robot.limits, record)
    while len(learner.trials) < task.learning.budget and ground.run_trial(learner):
        pass
    if manoeuvre := learner.manoeuvre():
        # A real robot is not left to run on where nobody could stop it.
        for _ in range(checked, task.learning.checks):
            record(Planned(manoeuvre.moves))
            record(check(rig, manoeuvre, task.robot.limits, alone=task.robot.simulated))


class RigGround:
    """Runs a learner's trials on a rig, and records each step as it ends."""

    def __init__(self, rig: ClimbRig, limits: LimitsSection, record: Recorder) -> None:
        self._rig, self._limits, self._record = rig, limits, record
        self._number, self._trials = 0, list[Trial]()

    def run_trial(self, learner: Learner) -> Trial | None:
        """Let the learner run one trial and learn from it. None means that it wants no more."""
        self._number, self._trials = len(learner.trials), []
        learner.attempt(self)
        for trial in self._trials:
            trial.end = trial.end or "unfinished"
            self._record(Finished(self._number, trial.end))
            learner.learn(trial)
            return trial
        return None

    def begin(
        self, purpose: Purpose, backwards: bool, basis: int = 0, choices: Sequence[int] = ()
    ) -> Trial:
        start = self._rig.begin(backwards)
        began = Began(self._number, purpose, backwards, start, basis, tuple(choices))
        self._record(began)
        self._trials.append(Trial(began))
        return self._trials[-1]

    def make(self, move: Move, stop: Stop, then: Sequence[Intention] = ()) -> None:
        self._record(Planned((move,), tuple(then)))
        (option,) = options_of([move], self._trials[-1].now.flipper, self._limits)
        self._note(Moved(move, tuple(self._rig.run(option, stop))))

    def perform(self, moves: Sequence[Move]) -> None:
        self._record(Planned(tuple(moves)))
        trace = self._rig.run_skill(skill_of(moves, self._limits)).trace
        seen = self._rig.seen[1:]
        # The robot's trace says when each step began; the first reading came as the first did.
        begins = {sample.step: sample.time + seen[0].time for sample in reversed(trace)} | {0: 0.0}
        for step, move in enumerate(moves):
            since, until = begins.get(step, math.inf), begins.get(step + 1, math.inf)
            self._note(Moved(move, tuple(each for each in seen if since <= each.time < until)))

    def _note(self, moved: Moved) -> None:
        self._trials[-1].moved.append(moved)
        self._trials[-1].end = self._rig.end
        self._record(moved)
