"""The runs of a comparison. Each is an ordinary simulated run, in a folder that is thrown away."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import joblib

from surefoot.climb.trials import Finished
from surefoot.comparing.contenders import DEMONSTRATED, ComparedTask, task_for
from surefoot.comparing.results import Result, Round
from surefoot.compiled import compiling_notice
from surefoot.errors import DeviceError, SurefootError
from surefoot.experiments.desk import Unattended
from surefoot.logs.tables import write_log
from surefoot.navigate.episodes import Ended
from surefoot.runs.climb_history import stage_of
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.navigate_run import NavigateRun
from surefoot.runs.opening import Run
from surefoot.tasks.changes import overridden
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.wiring.conducting import conduct
from surefoot.wiring.devices import RealDevices


def run_all(
    task: ComparedTask, wanted: Sequence[tuple[str, int]], jobs: int | None
) -> Iterator[Result]:
    """Yield the result of each contender and seed as it comes, from joblib's active backend."""
    backend, configured_jobs = joblib.parallel.get_active_backend()
    workers = min(joblib.effective_n_jobs(jobs or configured_jobs or -1), len(wanted))
    # Removed from here, since a worker that is stopped has no chance to.
    with tempfile.TemporaryDirectory(prefix="surefoot-", ignore_cleanup_errors=True) as scratch:
        calls = [joblib.delayed(run_once)(task, *one, Path(scratch)) for one in wanted]
        if backend.supports_return_generator:
            yield from joblib.Parallel(workers, return_as="generator_unordered")(calls)
        else:  # such as Ray's, which gives nothing back until a whole call is done
            for first in range(0, len(calls), workers):
                yield from joblib.Parallel(workers)(calls[first : first + workers])


def run_once(task: ComparedTask, contender: str, seed: int, scratch: Path) -> Result:
    task = task_for(contender, task)
    scratch.mkdir(parents=True, exist_ok=True)  # a worker may be on another machine
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        compiling_notice(lambda text: _say_once(text, scratch)),
    ):
        try:
            if isinstance(task, ClimbTask):
                return _climb(task, contender, seed, Path(folder))
            return _navigate(task, contender, seed, Path(folder))
        except SurefootError as error:
            raise type(error)(f"{contender}, seed {seed}: {error}") from None


def _navigate(task: NavigateTask, contender: str, seed: int, folder: Path) -> Result:
    _conduct(run := NavigateRun.new(folder / "run", "compared", task, seed))
    endings = run.history().endings
    return Result(contender, seed, [Round(one.end, one.steps, one.reward) for one in endings])


def _climb(task: ClimbTask, contender: str, seed: int, folder: Path) -> Result:
    if DEMONSTRATED in contender.split(":"):
        from surefoot.wiring.simulated.demonstrations import demonstrations

        data = list(task.learning.data)
        for number, log in enumerate(demonstrations(task, seed)):
            data.append(folder / f"{number}.csv")
            write_log(data[-1], log)
        task = overridden(task, learning={"data": data})
    _conduct(run := ClimbRun.new(folder / "run", "compared", task, seed))
    history = run.history()
    rounds = [
        Round(trial.end or "unfinished", trial.now.time, stage=stage_of(trial))
        for trial in history.trials
    ]
    return Result(contender, seed, rounds, run.learner().learned, history.success_rate)


def _conduct(run: Run) -> None:
    """A run that a flat battery stops is resumed with a fresh one, as long as that gets it on."""
    task, done = run.manifest.task, 0
    assert task.robot.simulated
    while True:
        try:
            return conduct(run, RealDevices(task.robot, task.camera), Unattended())
        except DeviceError:
            before, done = done, sum(isinstance(event, Ended | Finished) for event in run.events())
            if done == before:
                raise


def _say_once(text: str, scratch: Path) -> None:
    """Speak once among all the workers that share a folder."""
    with suppress(FileExistsError):
        (scratch / "said").touch(exist_ok=False)
        print(text, file=sys.stderr)
