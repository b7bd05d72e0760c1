"""What the page shows of any run, live or past: from its folder, never from the experiment."""

from typing import Any

from surefoot.runs.opening import Run


class RunView:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._finished: tuple[object, bool] = (None, False)

    def about(self, stop: str | None) -> dict[str, Any]:
        run = self.run
        return {
            "name": run.path.name,
            "kind": run.kind,
            "seed": run.manifest.seed,
            "simulated": run.manifest.task.robot.simulated,
            "most_rounds": run.most_rounds,
            "stop": stop,
            "finished": self._is_finished(),
        }

    def _is_finished(self) -> bool:
        """Telling may need a learner, so it is done again only for a new event or a new report."""
        report = self.run.report_path
        version = self.run.record.size, report.exists() and report.stat().st_mtime_ns
        if self._finished[0] != version:
            self._finished = version, self.run.finished()
        return self._finished[1]
