"""A climbing run: besides the record, its folder holds the logs it was given, and the skill."""

from collections.abc import Sequence
from pathlib import Path

from surefoot.climb.examples import Table
from surefoot.climb.learner import Learner
from surefoot.climb.trials import trials_of
from surefoot.experiments.climb import new_learner
from surefoot.runs.folder import RunFolder
from surefoot.runs.logs import read_log, write_log
from surefoot.tasks.climb import ClimbTask


class ClimbRun(RunFolder[ClimbTask]):
    kind, task_type = "climb", ClimbTask

    @property
    def skill_path(self) -> Path:
        return self.path / "skill.json"

    def save_logs(self, logs: Sequence[Table]) -> None:
        for number, log in enumerate(logs, 1):
            write_log(self.path / f"data-{number:03}.csv", log)

    def learner(self) -> Learner:
        """Return this run's learner, knowing all that has been recorded."""
        logs = [read_log(path).table for path in sorted(self.path.glob("data-*.csv"))]
        learner = new_learner(self.manifest.task, self.manifest.seed, logs)
        for trial in trials_of(self.events()):
            learner.learn(trial)
        return learner
