"""What is measured of each run, and its estimate over a contender's runs."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from surefoot.comparing.contenders import ComparedTask
from surefoot.comparing.results import Result, Round
from surefoot.comparing.statistics import Estimate, median, share
from surefoot.tasks.climb import ClimbTask


class Measure(NamedTuple):
    key: str
    title: str
    of: Callable[[Result], float | None]  # None where it does not apply
    tries: int = 0  # that a share is taken over in each run; 0 for a median

    def over(self, results: Sequence[Result]) -> Estimate | None:
        values = [value for result in results if (value := self.of(result)) is not None]
        if not values:
            return None
        return share(values, self.tries) if self.tries else median(values)

    def text(self, value: float) -> str:
        if self.tries:
            return f"{round(100 * value, 1):g}%"
        return f"{round(value, 1):g}" if math.isfinite(value) else "never"


def measures_for(task: ComparedTask) -> list[Measure]:
    if isinstance(task, ClimbTask):
        return _climbing(task.learning.checks, task.learning.passes)
    episodes = task.learning.episodes
    last_ten = Measure("last_ten", "In the last ten", lambda run: _goals(run.rounds[-10:]), 10)
    return [
        Measure("goal", "Goal reached", lambda run: _goals(run.rounds), episodes),
        Measure("first", "In the first episode", lambda run: _goals(run.rounds[:1]), 1),
        *([last_ten] if episodes > 10 else []),
        Measure("first_goal", "Episodes to the first goal", lambda run: first(run, "goal")),
        Measure("steps", "Steps to the goal", lambda run: _usual_length(run.rounds, "goal")),
    ]


def first(run: Result, end: str) -> float:
    return next((n for n, one in enumerate(run.rounds, 1) if one.end == end), math.inf)


def _climbing(checks: int, passes: int) -> list[Measure]:
    return [
        Measure("first_climb", "Trials to the first climb", lambda run: first(run, "climbed")),
        Measure("learned", "Runs that learned", lambda run: float(bool(run.learned)), 1),
        Measure("trials", "Trials in all", lambda run: len(run.rounds)),
        Measure("robot_seconds", "Robot seconds", lambda run: sum(r.length for r in run.rounds)),
        Measure("tip_overs", "Tip-overs", lambda run: sum(r.end == "tipped" for r in run.rounds)),
        Measure("success_rate", "Fresh attempts that climb", lambda run: run.success_rate, checks),
        *(measure for number in range(1, passes + 1) for measure in _pass(number)),
    ]


def _pass(number: int) -> list[Measure]:
    def trials(run: Result) -> list[Round]:
        return [one for one in run.rounds if one.stage == f"pass {number}"]

    key, title = f"pass_{number}", f"Pass {number}"
    return [
        Measure(f"{key}_trials", f"{title}: trials", lambda run: len(trials(run)) or None),
        Measure(
            f"{key}_seconds",
            f"{title}: seconds a climb",
            lambda run: _usual_length(trials(run), "climbed"),
        ),
    ]


def _goals(episodes: Sequence[Round]) -> float:
    return statistics.fmean(one.end == "goal" for one in episodes)


def _usual_length(rounds: Sequence[Round], end: str) -> float | None:
    lengths = [one.length for one in rounds if one.end == end]
    return statistics.median(lengths) if lengths else math.inf if rounds else None
