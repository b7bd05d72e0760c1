"""The default agent, with passages among its actions and with time as its cost."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from surefoot.errors import InputError
from surefoot.geometry import Pose, as_pose
from surefoot.mission.borders import with_borders
from surefoot.mission.estimates import Attempt, Estimate
from surefoot.mission.layout import Gate, Layout
from surefoot.mission.obstacles import WayUp
from surefoot.mission.passages import SECOND_COST, Dash, Passage, Traction
from surefoot.mission.reach import can_reach
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents.surefoot import Surefoot
from surefoot.navigate.episodes import Stepped

HOLE = 1.0  # wheelbases: the radius of ground avoided where the link was lost
WHEEL_REACH = 0.6  # wheelbases from the centre
BORDER_TURN = 3.0  # times its usual cost: one that fails there fails again when it is repeated
UNSEEN_DOUBT = 0.2  # in how far the tracks go on ground that they have never been on
LEAST_GRIP = 0.25


class MissionNavigator(Navigator[str]):
    """`drives` gives each driving action's travel of the left and right track."""

    _agent: Surefoot

    def __init__(
        self,
        course: Course,
        layout: Layout,
        drives: Mapping[str, tuple[float, float]],
        ways_up: Sequence[WayUp],
        seed: int = 0,
        *,
        terrain: bool = True,
    ) -> None:
        bordered = with_borders(course, WHEEL_REACH * layout.build.length)
        super().__init__(bordered, drives, seed=seed, terrain=terrain)
        self._ground = course if terrain else self._course  # as seen, with no borders
        self._borders = [
            n for n, label in enumerate(self._course.labels) if label > course.terrain.max()
        ]
        self._agent.model.erratic.update(self._borders)
        self.layout, self._drives = layout, drives
        self._open = self._course  # less the places where the link was lost
        self._seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.passages: dict[str, Passage] = {}
        self.equip(ways_up)

    def equip(self, ways_up: Sequence[WayUp]) -> None:
        """Offer each skill at every obstacle that it fits."""
        self.ways_up = tuple(ways_up)
        self.passages = self._passages(ways_up)
        self.actions = (*self._drives, *self.passages)
        self._agent.reroute(self._open, list(self.passages.values()))

    def act(self, pose: Iterable[float]) -> str:
        here = self._on_course(as_pose(pose))
        if not self._open.allows(here):  # it is in touch where it was thought not to be
            self._open = self._course
            self._agent.reroute(self._open, list(self.passages.values()))
        return super().act(here)

    def dash(self, action: str, pose: Pose) -> Dash:
        """Return what the robot must be handed, for a passage that `act` chose at this pose."""
        return self.passages[action].dash(self._on_course(pose))

    def review(self, step: Stepped) -> None:
        if not step.learned:
            return
        if passage := self.passages.get(step.action):
            upright, safe = step.mishap != "tipped", step.mishap is None
            passage.learn(step.pose, step.next_pose, step.seconds or 0, upright, safe)
        elif step.mishap:
            self._avoid(step)
        elif step.action in self._drives:
            super().review(step)
            (seconds := self._seconds[step.action]).append(step.seconds or 1.0)
            cost = SECOND_COST * float(np.median(seconds[-9:]))
            costs, (left, right) = self._agent.step_costs, self._drives[step.action]
            costs[:, (action := self.actions.index(step.action))] = cost
            costs[self._borders, action] *= 1 if left == right else BORDER_TURN

    def has_way(self, start: Pose, ways_up: Sequence[WayUp]) -> bool:
        """Tell whether the goal could be reached at all with these skills."""
        return can_reach(self._open, start, list(self._passages(ways_up).values()))

    def cost_with(self, start: Pose, ways_up: Sequence[WayUp]) -> float | None:
        """Return the seconds that a crossing would take with these skills, its risk counted in.

        None means that too little has been driven to say.
        """
        value = self._agent.value_with(start, list(self._passages(ways_up).values()))
        return value and -math.log(value) / SECOND_COST if value != 0 else math.inf

    def _check_start(self, pose: Pose) -> None:
        if not self.has_way(pose, self.ways_up):
            raise InputError(
                f"no way leads to the goal from ({pose.x:g}, {pose.y:g}); check the robot's start"
            )

    def _passages(self, ways_up: Sequence[WayUp]) -> dict[str, Passage]:
        passages = {}
        for gate in self.layout.gates:
            kind, build = gate.climb, self.layout.build
            fits = dict.fromkeys(
                each for each in ways_up if kind and each.kind.is_like(kind, build)
            )
            for number, way_up in enumerate(fits if kind else [None], 1):
                name = gate.name + f" by skill {number}" * (number > 1)
                estimate = self._estimate(name, gate, way_up)
                passages[name] = Passage(
                    gate, way_up, estimate, self.layout, self._ground, self._traction
                )
        return passages

    def _estimate(self, name: str, gate: Gate, way_up: WayUp | None) -> Estimate:
        if (known := self.passages.get(name)) and known.way_up == way_up:
            return known.estimate
        if way_up is None:
            return Estimate()

        def elsewhere() -> list[Attempt]:
            kin = (p for p in self.passages.values() if p.way_up == way_up and p.gate is not gate)
            return [attempt for passage in kin for attempt in passage.estimate.attempts]

        return Estimate(elsewhere, way_up.attempts, way_up.attempts - way_up.climbs)

    def _traction(self) -> Traction:
        """Read from what the longest straight drive has done on each terrain."""
        labels, modelled = int(self._ground.terrain.max()) + 1, self._course.labels
        travel, doubt = np.ones(labels), np.full(labels, UNSEEN_DOUBT)
        straights = [left * (left == right) for left, right in self._drives.values()]
        action, model = int(np.argmax(straights)), self._agent.model
        for label in self._ground.labels:
            terrain = modelled.index(label if label in modelled else modelled[-1])  # all border
            if straights[action] > 0 and (cloud := model.predict(terrain, action)):
                shares = cloud.outcomes[:, 0] / straights[action]
                mean, count = cloud.weights @ shares, model.counts[terrain, action]
                travel[label] = 1 / max(float(mean), LEAST_GRIP)
                spread = math.sqrt(cloud.weights @ (shares - mean) ** 2)
                doubt[label] = min(spread / 2, UNSEEN_DOUBT) if count else UNSEEN_DOUBT
        return Traction(travel, doubt)

    def _avoid(self, step: Stepped) -> None:
        """Keep off the ground just ahead of where the link was lost, unless it is the only way."""
        course, pose, radius = self._open, step.pose, HOLE * self.layout.build.length
        travel = sum(self._drives.get(step.action, ())) / 2
        ahead = math.copysign(radius + max(abs(travel), radius / 2) / 2, travel)
        x, y = pose.x + ahead * math.cos(pose.heading), pose.y + ahead * math.sin(pose.heading)
        ys, xs = ((axis + 0.5) * course.resolution for axis in np.indices(course.terrain.shape))
        allowed = course.allowed & (course.goal | (np.hypot(xs - x, ys - y) > radius))
        holed = Course(course.terrain, allowed, course.goal, course.resolution)
        passages = list(self.passages.values())
        if holed.labels == course.labels and can_reach(holed, pose, passages):
            self._open = holed
            self._agent.reroute(holed, passages)
