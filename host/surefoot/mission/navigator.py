"""The default agent, with passages among its actions and with time as its cost."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from surefoot.arrays import Mask
from surefoot.errors import InputError
from surefoot.geometry import Pose, as_pose
from surefoot.mission import constants as const
from surefoot.mission.estimates import Attempt, Estimate
from surefoot.mission.holes import Hole, clear_of, hole_ahead, hole_around
from surefoot.mission.layout import Gate, Layout
from surefoot.mission.obstacles import KnownSkill
from surefoot.mission.passages import Passage, Traversal, can_reach
from surefoot.mission.traction import Traction, traction_of
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents.surefoot import Surefoot
from surefoot.navigate.episodes import Stepped
from surefoot.navigate.features import ASTRIDE


class MissionNavigator(Navigator[str]):
    """A navigator for missions.

    `drives` gives the left and right track travel of each action, and then of each combination.
    """

    _agent: Surefoot

    def __init__(
        self,
        course: Course,
        layout: Layout,
        drives: Mapping[str, tuple[float, float]],
        skills: Sequence[KnownSkill],
        seed: int = 0,
        *,
        terrain: bool = True,
        combinations: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        own = [name for name in drives if name not in (combinations or {})]
        super().__init__(course, own, seed=seed, terrain=terrain, combinations=combinations)
        self._mission = self._course  # with the goal of its crossings
        self.layout, self._drives = layout, drives
        self._seconds: defaultdict[str, list[float]] = defaultdict(list)
        self._traction_steps = -1
        self.passages: dict[str, Passage] = {}
        self.skills = tuple(skills)
        self._set_coverage(np.ones_like(course.allowed))

    def equip(self, skills: Sequence[KnownSkill]) -> None:
        """Offer each skill at every obstacle that it fits."""
        self.skills = tuple(skills)
        self.passages = self._passages(skills)
        self.actions = self._agent.actions = (*self._drives, *self.passages)
        self._agent.reroute(self._covered, [*self.passages.values()])

    def set_goal(
        self, mask: ArrayLike, facing: float | None = None, *, reversing: bool = False
    ) -> None:
        super().set_goal(mask, facing, reversing=reversing)
        self._set_coverage(self._coverage)

    def chance(self, pose: Iterable[float]) -> float:
        here = self._in_range(pose)
        return super().chance(here) if self.has_way(here, self.skills) else 0.0

    def act(self, pose: Iterable[float]) -> str:
        return super().act(self._in_range(pose))

    def traversal(self, action: str, pose: Pose) -> Traversal:
        """Return the run to execute, for a passage that `act` chose at this pose."""
        return self.passages[action].traversal(self._on_course(pose))

    def review(self, step: Stepped) -> None:
        if not step.learned or (self.frozen and (step.mishap or step.action in self.passages)):
            return
        wheelbase = self.layout.build.wheelbase
        if passage := self.passages.get(step.action):
            passage.learn(step)
            if step.mishap == "silent":  # it stopped where the link was lost
                self._avoid(hole_around(step.next_pose, wheelbase), step.pose)
        elif step.mishap:
            travel = sum(self._drives.get(step.action, ())) / 2
            self._avoid(hole_ahead(step.pose, travel, wheelbase), step.pose)
        elif step.action in self._drives:
            super().review(step)
            if not self.frozen:
                self._update_cost(step)

    def has_way(self, start: Pose, skills: Sequence[KnownSkill]) -> bool:
        """Return whether the goal could be reached at all with these skills."""
        return can_reach(self._covered, start, list(self._passages(skills).values()))

    def cost_with(self, start: Pose, skills: Sequence[KnownSkill]) -> float | None:
        """Return the seconds that a crossing would take with these skills, its risk counted in.

        None means that too little has been driven to say.
        """
        value = self._agent.value_with(start, list(self._passages(skills).values()))
        if value is None:
            return None
        return -math.log(value) / const.SECOND_COST if value else math.inf

    def _in_range(self, pose: Iterable[float]) -> Pose:
        """Return the nearest pose on the course, at which the link is known to work."""
        here = self._on_course(as_pose(pose))
        if not self._covered.allows(here):  # inside a supposed hole
            self._set_coverage(np.ones_like(self._coverage))
        return here

    def _update_cost(self, step: Stepped) -> None:
        seconds, (left, right) = self._seconds[step.action], self._drives[step.action]
        seconds.append(step.seconds or 1.0)
        costs = self._agent.step_costs[:, self.actions.index(step.action)]
        costs[:] = const.SECOND_COST * np.median(seconds[-const.TIMINGS :])
        if left != right:
            costs[ASTRIDE] *= const.BORDER_TURN_COST

    def _check_start(self, pose: Pose) -> None:
        if not self.has_way(pose, self.skills):
            raise InputError(
                f"no way leads to the goal from ({pose.x:g}, {pose.y:g}); check the robot's start"
            )

    def _passages(self, skills: Sequence[KnownSkill]) -> dict[str, Passage]:
        passages = {}
        for gate in self._gates:
            profile, build = gate.climb, self.layout.build
            fits = (
                [each for each in skills if each.profile.is_like(profile, build)]
                if profile
                else [None]
            )
            for number, skill in enumerate(dict.fromkeys(fits), 1):
                name = gate.name if number == 1 else f"{gate.name} by skill {number}"
                estimate = self._estimate(name, gate, skill)
                passages[name] = Passage(
                    gate, skill, estimate, self.layout, self._course, self._traction
                )
        return passages

    def _estimate(self, name: str, gate: Gate, skill: KnownSkill | None) -> Estimate:
        if (known := self.passages.get(name)) and known.skill == skill:
            return known.estimate
        if skill is None:
            return Estimate()

        def elsewhere() -> list[Attempt]:
            others = (
                p for p in self.passages.values() if p.skill == skill and p.gate.name != gate.name
            )
            return [attempt for passage in others for attempt in passage.estimate.skill_tests]

        return Estimate(elsewhere, skill.attempts, skill.attempts - skill.climbs)

    def _traction(self) -> Traction:
        experience = self._agent.experience
        if self._traction_steps != (steps := int(experience.counts.sum())):
            self._traction_steps, self._known_traction = (
                steps,
                traction_of(experience, self._drives),
            )
        return self._known_traction

    def _avoid(self, hole: Hole, pose: Pose) -> None:
        """Keep off the ground where the link was lost, unless it is the only way from the pose."""
        coverage, mission = self._coverage, self._mission
        self._set_coverage(coverage & clear_of(hole, mission))
        left = mission.replace(allowed=mission.allowed & self._coverage)
        if left.labels != mission.labels or not can_reach(left, pose, [*self.passages.values()]):
            self._set_coverage(coverage)

    def _set_coverage(self, coverage: Mask) -> None:
        """Restrict driving and passages to the cells believed to have radio coverage."""
        course, allowed = self._course, self._course.allowed & (coverage | self._course.goal)
        self._coverage = coverage
        self._covered = course.replace(allowed=allowed)
        self._gates = [gate.within(coverage) for gate in self.layout.gates]
        self.equip(self.skills)
