"""What the page shows of a climb."""

import threading
from typing import Any

from surefoot.climb import notation
from surefoot.climb.trials import Trial
from surefoot.daemon.plans import move_in_words
from surefoot.daemon.refusals import NotFoundError
from surefoot.daemon.run_view import RunView
from surefoot.logs.tables import LEAST_ROWS
from surefoot.reports.climb import rules_by_subject
from surefoot.runs.climb_history import stage_of
from surefoot.runs.climb_run import ClimbRun
from surefoot.tasks.climb import ClimbTask


class ClimbView(RunView):
    run: ClimbRun

    def __init__(self, run: ClimbRun) -> None:
        super().__init__(run)
        self._thinking = threading.Lock()
        self._explained: tuple[list[Trial], dict[str, Any]] = ([], {"rules": {}, "plan": []})

    def summary(self) -> dict[str, Any]:
        history, task = self.run.history(), self.run.manifest.task
        rounds = [
            {
                "end": trial.end,
                "stage": stage_of(trial),
                "seconds": trial.now.time,
                "furthest": max(seen.x for seen in trial.seen),
            }
            for trial in history.trials
        ]
        return self.about(history.stop) | {
            "rounds": rounds,
            "checks": [check.end for check in history.checks],
            "scene": side_scene(task),
        }

    def round(self, number: int) -> dict[str, Any]:
        trials = self.run.history().trials
        if not 0 <= number < len(trials):
            raise NotFoundError(f"the run has no trial {number}")
        trial = trials[number]
        readings = [trial.began.start._asdict() | {"step": 0}]
        readings += [
            s._asdict() | {"step": at} for at, one in enumerate(trial.moved) for s in one.seen
        ]
        steps = [move_in_words(one.move) for one in trial.moved]
        return {"backwards": trial.began.backwards, "readings": readings, "steps": steps}

    def model(self) -> dict[str, Any]:
        with self._thinking:
            trials = self.run.history().trials
            trials = trials[: len(trials) - (bool(trials) and trials[-1].end is None)]
            enough = sum(len(trial.seen) for trial in trials) >= LEAST_ROWS
            if trials != self._explained[0]:
                told: dict[str, Any] = {"rules": {}, "plan": []}
                if enough:
                    model, actions = self.run.learner(trials).explain()
                    plan = notation.plan_table(model, actions)
                    told = {"rules": rules_by_subject(model), "plan": plan}
                self._explained = trials, told
            return self._explained[1]


def side_scene(task: ClimbTask) -> dict[str, Any]:
    return {"obstacle": dict(task.obstacle), "body": task.robot.body.scaled(), "start": task.start}
