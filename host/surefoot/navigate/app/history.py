"""The events of a run on a floor, sorted for reports, and put into words for the terminal."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from surefoot.geometry import Displacement, Pose, outcome_between, place_in_words, wrap_angle
from surefoot.navigate import Course
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.navigate.trips import Purpose, TripEnded, TripStarted, TripStepped
from surefoot.runs.display import BAD, GOOD, NEITHER, Aside, Look, Narrator, RoundEnd
from surefoot.runs.record import Event, Paused, Stopped

EPISODE_ENDINGS = {
    "goal": Look("reached the goal", *GOOD),
    "out": Look("left the bounds", *BAD),
    "limit": Look("was cut short", *NEITHER),
}
TRIP_ENDINGS = {
    "goal": "arrived",
    "out": "left the bounds",
    "limit": "was cut short",
    "unsure": "knew no safe way",
    None: "was stopped",
}
CARRIED, TURNED = 0.05, 0.25  # metres and radians from where it was left, which no jitter explains


class TerrainSample(NamedTuple):
    """What an action once did on a terrain, wherever that was."""

    terrain: int
    action: str
    outcome: Displacement


@dataclass
class Trip:
    """A return, or a drive to one waypoint. `end` is None unless it has ended."""

    started: TripStarted
    path: list[Pose]
    end: str | None = None

    def figures(self) -> dict[str, Any]:
        episode, _, _, to, chance = self.started
        steps = len(self.path) - 1
        return {"episode": episode, "to": to, "chance": chance, "end": self.end, "steps": steps}

    def in_words(self) -> str:
        _, purpose, _, to, chance = self.started
        name = "Return" if purpose == "return" else f"Go to {place_in_words(*to)}"
        steps = len(self.path) - 1
        detail = f"after {steps} steps" if steps else f"(a chance of {chance:.0%})"
        return f"{name}: {TRIP_ENDINGS[self.end]} {detail}"


@dataclass
class FloorHistory:
    """A record's events, sorted. `paths` and `steps` hold the latest try at each episode."""

    endings: list[Ended] = field(default_factory=list)
    paths: defaultdict[int, list[Pose]] = field(default_factory=lambda: defaultdict(list))
    steps: defaultdict[int, list[Stepped]] = field(default_factory=lambda: defaultdict(list))
    learned_steps: list[Stepped] = field(default_factory=list)  # the steps that were learned from
    pauses: list[str] = field(default_factory=list)
    stop: str | None = None
    trips: list[Trip] = field(default_factory=list)
    trips_after: dict[int, list[Trip]] = field(default_factory=dict)  # each episode's latest try
    carries: int = 0  # to the start, after the first placing
    pose: Pose | None = None  # where the robot was last seen

    @classmethod
    def of(cls, events: list[Event]) -> "FloorHistory":
        history = cls()
        for event in events:
            match event:
                case Started():
                    history.paths[event.episode], history.stop = [event.pose], None
                    history.steps[event.episode], history.trips_after[event.episode] = [], []
                    history.carries += bool(history.pose and _is_apart(history.pose, event.pose))
                    history.pose = event.pose
                case TripStarted():
                    history.trips.append(trip := Trip(event, [event.pose]))
                    history.trips_after.setdefault(event.episode, []).append(trip)
                    history.pose = event.pose
                case TripStepped() if history.trips:
                    history.trips[-1].path.append(event.next_pose)
                case TripEnded() if history.trips:
                    history.trips[-1].end = event.end
                case Stepped():
                    history.paths[event.episode].append(event.next_pose)
                    history.steps[event.episode].append(event)
                case Ended():
                    history.endings.append(event)
                case Paused():
                    history.pauses.append(event.reason)
                case Stopped():
                    history.stop = event.reason
            if isinstance(event, Stepped):
                history.learned_steps += [event] * event.learned
                history.pose = event.next_pose
        return history

    def trips_for(self, purpose: Purpose) -> list[Trip]:
        return [trip for trip in self.trips if trip.started.purpose == purpose]

    @property
    def goals(self) -> int:
        return sum(ended.end == "goal" for ended in self.endings)

    def samples(self, course: Course, actions: Collection[str]) -> list[TerrainSample]:
        """Return what these actions did on the ground, oldest first."""
        return [
            TerrainSample(
                course.terrain_at(course.nearest_allowed(step.pose)),
                step.action,
                outcome_between(step.pose, step.next_pose),
            )
            for step in self.learned_steps
            if step.action in actions and not step.mishap
        ]

    def clouds(
        self, course: Course, actions: Collection[str]
    ) -> defaultdict[tuple[str, int], list[Displacement]]:
        """Return the outcomes of each action on each terrain."""
        clouds = defaultdict(list)
        for terrain, action, outcome in self.samples(course, actions):
            clouds[action, terrain].append(outcome)
        return clouds


class EpisodeNarrator(Narrator):
    def __init__(self) -> None:
        self._steps: list[Stepped] = []  # of the episode under way
        self._trip: Trip | None = None

    def tell(self, event: Event) -> str | RoundEnd | Aside | None:
        if isinstance(event, TripStarted):
            self._trip = Trip(event, [event.pose])
        elif self._trip and isinstance(event, TripStepped):
            self._trip.path.append(event.next_pose)
            purpose, steps = self._trip.started.purpose, len(self._trip.path) - 1
            return f"{purpose.capitalize()}, step {steps}: {event.action}"
        elif self._trip and isinstance(event, TripEnded):
            self._trip.end = event.end
            return Aside(f"  {self._trip.in_words()}")
        elif isinstance(event, Started):
            self._steps = []
        elif isinstance(event, Stepped):
            self._steps.append(event)
            return f"Step {len(self._steps)}: {event.action}"
        return self._ending(event) if isinstance(event, Ended) else None

    def _ending(self, ended: Ended) -> RoundEnd:
        return RoundEnd(ended.episode, EPISODE_ENDINGS[ended.end], f" after {ended.steps} steps")


def _is_apart(one: Pose, other: Pose) -> bool:
    turn = wrap_angle(other.heading - one.heading)
    return math.dist(one[:2], other[:2]) > CARRIED or abs(turn) > TURNED
