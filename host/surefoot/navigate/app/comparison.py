"""How `surefoot compare` compares navigation agents, such as `ram-rmax:no-terrain`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from surefoot.comparing.results import Result, Round
from surefoot.comparing.rules import ComparisonRules, Measure, Paper, first, usual_length
from surefoot.errors import InputError
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.task import NavigateTask
from surefoot.plugins import Plugin
from surefoot.settings.loading import overridden

NO_TERRAIN = "no-terrain"


class NavigateRules(ComparisonRules[NavigateTask]):
    usual = ("surefoot", "follower", "ram-rmax")
    paper = Paper(
        "Leffler, Mansley and Littman: 5 runs of 20 episodes on a real NXT, in their own arena.",
        5,
        {
            "ram-rmax": {"goal": 0.61, "last_ten": 0.96},
            "ram-rmax:no-terrain": {"goal": 0.22, "last_ten": 0.34},
            "fitted-q": {"goal": 0, "last_ten": 0},
            "fitted-q:no-terrain": {"goal": 0, "last_ten": 0},
        },
    )
    success, columns, curve_title = "goal", ("steps", "reward"), "Runs that reach the goal"

    def with_options(self, task: NavigateTask, **options: Any) -> NavigateTask:
        if options["trials"] is not None or options["height"] is not None:
            raise InputError("this is a navigation task; leave out --trials and --height")
        return overridden(task, learning={"episodes": options["episodes"]})

    def learner_of(self, name: str) -> tuple[str, list[str], tuple[str, ...]]:
        parts = name.split(":")
        is_code = parts[1:] and parts[0].lower() not in AGENTS.built_in and "-" not in parts[1]
        length = 2 if is_code else 1
        variations = [part.lower() for part in parts[length:]]
        return AGENTS.checked_name(":".join(parts[:length])), variations, (NO_TERRAIN,)

    def task_for(self, contender: str, task: NavigateTask, seed: int, folder: Path) -> NavigateTask:
        agent, variations, _ = self.learner_of(contender)
        learning = {"agent": agent, "terrain": NO_TERRAIN not in variations, "returns": False}
        return overridden(task, learning=learning)

    def code_digest(self, contender: str, task: NavigateTask, folder: Path | None) -> str | None:
        if (agent := self.learner_of(contender)[0]) in AGENTS.built_in:
            return None
        return Plugin(AGENTS, agent, folder, task.learning.deadline).digest()

    def result_of(self, run: NavigateRun, contender: str) -> Result:
        rounds = [Round(one["end"], one["steps"], one["reward"]) for one in run.rounds()]
        return Result(contender, run.manifest.seed, rounds)

    def measures(self, task: NavigateTask) -> list[Measure]:
        episodes = task.learning.episodes
        last_ten = Measure("last_ten", "In the last ten", lambda run: _goals(run.rounds[-10:]), 10)
        return [
            Measure("goal", "Goal reached", lambda run: _goals(run.rounds), episodes),
            Measure("first", "In the first episode", lambda run: _goals(run.rounds[:1]), 1),
            *([last_ten] if episodes > 10 else []),
            Measure("first_goal", "Episodes to the first goal", lambda run: first(run, "goal")),
            Measure("steps", "Steps to the goal", lambda run: usual_length(run.rounds, "goal")),
        ]

    def has_succeeded(self, result: Result, rounds: int) -> bool:
        return result.rounds[rounds - 1].end == "goal"


def _goals(episodes: Sequence[Round]) -> float:
    return fmean(one.end == "goal" for one in episodes)
