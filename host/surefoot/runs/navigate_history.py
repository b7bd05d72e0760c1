"""What the record of a navigation run says, gathered for people to read."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from surefoot.geometry import Outcome, Pose, outcome_between
from surefoot.navigate import Course
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.runs.events import Event, Paused, Stopped


class Sample(NamedTuple):
    """What an action once did on a terrain, wherever that was."""

    terrain: int
    action: str
    outcome: Outcome


@dataclass
class NavigateHistory:
    endings: list[Ended] = field(default_factory=list)
    paths: defaultdict[int, list[Pose]] = field(default_factory=lambda: defaultdict(list))
    lessons: list[Stepped] = field(default_factory=list)  # the steps that were learned from
    pauses: list[str] = field(default_factory=list)
    stop: str | None = None

    @classmethod
    def of(cls, events: list[Event]) -> "NavigateHistory":
        history = cls()
        for event in events:
            match event:
                case Started():
                    history.paths[event.episode], history.stop = [event.pose], None
                case Stepped():
                    history.paths[event.episode].append(event.next_pose)
                    history.lessons += [event] * event.learned
                case Ended():
                    history.endings.append(event)
                case Paused():
                    history.pauses.append(event.reason)
                case Stopped():
                    history.stop = event.reason
        return history

    @property
    def goals(self) -> int:
        return sum(ended.end == "goal" for ended in self.endings)

    def samples(self, course: Course, actions: Collection[str]) -> list[Sample]:
        """Return what these actions did on the ground, oldest first."""
        return [
            Sample(
                course.terrain_at(course.nearest_allowed(step.pose)),
                step.action,
                outcome_between(step.pose, step.next_pose),
            )
            for step in self.lessons
            if step.action in actions and not step.mishap
        ]

    def clouds(
        self, course: Course, actions: Collection[str]
    ) -> defaultdict[tuple[str, int], list[Outcome]]:
        """Return the outcomes of each action on each terrain."""
        clouds = defaultdict(list)
        for terrain, action, outcome in self.samples(course, actions):
            clouds[action, terrain].append(outcome)
        return clouds

    def episodes(self) -> list[dict[str, Any]]:
        return [{"end": e.end, "steps": e.steps, "reward": e.reward} for e in self.endings]


def seconds_of(steps: Iterable[Stepped]) -> float:
    return round(sum(step.seconds or 0 for step in steps), 1)
