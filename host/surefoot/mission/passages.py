"""A passage is one action: a straight run through a gate, with a climb in it if it needs one."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.climb.trials import Manoeuvre
from surefoot.compiled import compiled
from surefoot.geometry import Displacement, Pose, apply_outcome, outcome_between
from surefoot.mission import constants as const
from surefoot.mission.aiming import Aimer, Aims
from surefoot.mission.estimates import Attempt, Estimate
from surefoot.mission.layout import Gate, Layout
from surefoot.mission.obstacles import KnownSkill
from surefoot.mission.traction import Traction
from surefoot.navigate.course import Course
from surefoot.navigate.episodes import Stepped
from surefoot.navigate.macro_actions import MacroPrediction
from surefoot.navigate.masks import is_clear, regions_of

# A lattice: each axis holds the same 64 quantiles of a standard normal, in a different order.
NOISE = np.vectorize(NormalDist().inv_cdf)((np.outer(range(64), (1, 19, 27)) % 64 + 0.5) / 64)
SAMPLES = 20_000  # places from which `can_reach` tries passages
BEARINGS = 16  # at each, for a passage that may go any way


class Traversal(NamedTuple):
    """One run of a passage, for the robot to execute. `lead` and `tail` are track travel."""

    backwards: bool
    lead: float  # before the manoeuvre; positive in the direction of the run
    manoeuvre: Manoeuvre | None
    tail: float
    entry: float  # metres from the start at which allowed ground ends
    aim: float  # at which it should end
    edges: tuple[float, float]  # and at which it meets the first and last edge of a flight
    alone: bool  # it passes through a dropout zone

    def gone(self, start: Pose, pose: Pose) -> float:
        """Return how many metres along its way the robot has come."""
        return (-1 if self.backwards else 1) * outcome_between(start, pose).ahead


class Passage:
    """The `MacroAction` for one gate and skill: it predicts runs, and learns from them."""

    def __init__(
        self,
        gate: Gate,
        skill: KnownSkill | None,
        estimate: Estimate,
        layout: Layout,
        course: Course,
        traction: Callable[[], Traction],
    ) -> None:
        self.gate, self.skill, self.estimate = gate, skill, estimate
        self._course, self._traction, self._wheelbase = course, traction, layout.build.wheelbase
        self._aimer = Aimer(gate, skill, layout, course)

    @property
    def attempts(self) -> int:
        return len(self.estimate.attempts)

    def chance(self, terrain: int) -> float:
        """Return its chance of working from this terrain. Skills are learned on firm ground."""
        slip = abs(1 - 1 / self._traction().travel[terrain]) if self.skill else 0.0
        return self.estimate.chance(terrain, const.SLIP_RISK * float(slip) ** 2)

    def predict(self, poses: Floats) -> MacroPrediction:
        aims, course = self._aims(poses), self._course
        starts = poses[aims.starts]
        # No sensor tells the robot its heading, so a swerve on the approach lasts the whole run.
        swerve = self._traction().swerve[aims.terrain] * np.sqrt(aims.gap)
        veer = np.maximum(const.SIDE_SPREAD * aims.aim, swerve * (aims.aim - aims.gap / 2))
        veer = np.hypot(veer, const.RUN_SPREAD * self._wheelbase / 2)
        prior = np.column_stack([aims.spread, veer, np.maximum(swerve, const.HEADING_SPREAD)])
        mean, spread = self.estimate.error(prior)
        ahead, left, turn = np.moveaxis(mean + spread[:, None] * NOISE, -1, 0)
        steps = (aims.aim[:, None] + ahead + 1j * left) * np.exp(1j * aims.bearings)[:, None]
        ends = starts[:, None] + np.stack([steps.real, steps.imag, turn], axis=-1)
        safe = _safe_runs(
            self.gate.clearance, course.clearance, *map(course.in_cells, (starts, ends))
        )
        safe &= aims.aim[:, None] + ahead > aims.entry[:, None]
        seconds = (aims.seconds + self.estimate.delay).clip(const.RUN_OVERHEAD)
        labels, places = np.unique(aims.terrain, return_inverse=True)
        chances = np.array([self.chance(label) for label in labels.tolist()])[places]
        weight = chances * np.exp(-const.SECOND_COST * seconds) / len(NOISE)
        return MacroPrediction(aims.starts, ends, safe * weight[:, None])

    def links(self, poses: Floats) -> tuple[Floats, Floats]:
        """Return the places that it can begin from, and where it aims from each."""
        aims = self._aims(poses)
        starts = poses[aims.starts, :2]
        way = np.column_stack([np.cos(aims.bearings), np.sin(aims.bearings)])
        return starts, starts + way * aims.aim[:, None]

    def traversal(self, pose: Pose) -> Traversal:
        """Return the run to make from a pose at which the passage can begin."""
        aims = self._aims(np.array([pose]))
        travel = float(self._traction().travel[aims.terrain[0]])
        manoeuvre = self.skill and self.skill.with_slip(travel).shortened(self._aimer.excess)
        lead, tail, entry, aim, gap = (
            float(each[0]) for each in (aims.lead, aims.tail, aims.entry, aims.aim, aims.gap)
        )
        edges = gap, gap + (self.gate.edge.depth if self.gate.edge else 0)
        alone = bool(aims.in_dropout[0])
        return Traversal(self._aimer.backwards, lead, manoeuvre, tail, entry, aim, edges, alone)

    def is_open(self, pose: Pose, ahead: float) -> bool:
        """Return whether a straight drive of `ahead` metres would keep within the gate."""
        end = apply_outcome(pose, Displacement(ahead, 0, 0))
        cells = self._course.in_cells([pose, end])[:, :2].ravel()
        return is_clear(self.gate.clearance, *cells)

    def learn(self, step: Stepped) -> None:
        pose, seconds = step.pose, step.seconds or 0.0
        aims = self._aims(np.array([pose]))
        if len(aims.starts) == 0:  # under a skill or a course that has since changed
            return
        way = -1 if self._aimer.backwards else 1
        ahead, left, turn = outcome_between(pose, step.next_pose)
        excess = way * ahead - float(aims.aim[0])
        through = way * ahead > aims.entry[0]
        # Where a climb failed says nothing of where one ends; a run that fell short does.
        completed = step.mishap not in ("tipped", "silent")
        informative = completed and through and (not self.skill or excess > -self._wheelbase)
        error = (excess + self.estimate.overshoot, way * left, turn) if informative else None
        delay = seconds - float(aims.seconds[0])
        succeeded, link_lost = bool(through and not step.mishap), step.mishap == "silent"
        self.estimate.attempts.append(
            Attempt(int(aims.terrain[0]), succeeded, seconds, delay, error, link_lost)
        )

    def _aims(self, poses: Floats) -> Aims:
        return self._aimer.aims(poses, self._traction(), self.estimate.overshoot)


@compiled
def _safe_runs(gate_clearance: Floats, clearance: Floats, starts: Floats, ends: Floats) -> Mask:
    """Return which runs stay within the gate and end on allowed ground."""
    safe = np.zeros(ends.shape[:2], np.bool_)
    for start, particle in np.ndindex(safe.shape):
        x, y = ends[start, particle, 0], ends[start, particle, 1]
        if is_clear(gate_clearance, starts[start, 0], starts[start, 1], x, y):
            safe[start, particle] = clearance[int(y), int(x)] > 0
    return safe


def can_reach(course: Course, start: Pose, passages: Sequence[Passage]) -> bool:
    """Return whether driving and these passages connect the start to the goal."""
    regions = regions_of(course.allowed)
    reached, goals = {regions[course.cell_of(course.nearest_allowed(start))]}, regions[course.goal]
    if np.isin(goals, list(reached)).any():
        return True
    places = course.some_places(SAMPLES)
    links: set[tuple[int, int]] = set()
    for passage in passages:
        edge = passage.gate.edge
        first, count = (edge.heading, 2) if edge else (0, BEARINGS)
        for heading in first + np.arange(count) * math.tau / count:
            ends = passage.links(np.column_stack([places, np.full(len(places), heading)]))
            cells = (((end - course.origin) // course.resolution).astype(int) for end in ends)
            links.update(zip(*(regions[cell[:, 1], cell[:, 0]] for cell in cells), strict=True))
    while more := {to for origin, to in links if to and origin in reached} - reached:
        reached |= more
    return bool(np.isin(goals, list(reached)).any())
