"""What a record says, gathered for people to read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from surefoot.geometry import Pose
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.runs.events import Event, Paused, Stopped


@dataclass
class History:
    endings: list[Ended] = field(default_factory=list)
    paths: defaultdict[int, list[Pose]] = field(default_factory=lambda: defaultdict(list))
    lessons: list[Stepped] = field(default_factory=list)  # the steps that were learned from
    pauses: list[str] = field(default_factory=list)
    stop: str | None = None

    @classmethod
    def of(cls, events: list[Event]) -> "History":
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

    def drives(self, actions: Collection[str]) -> list[Stepped]:
        """Return the lessons that tell what one of these actions does on the ground."""
        return [step for step in self.lessons if step.action in actions and not step.mishap]

    def episodes(self) -> list[dict[str, Any]]:
        return [{"end": e.end, "steps": e.steps, "reward": e.reward} for e in self.endings]
