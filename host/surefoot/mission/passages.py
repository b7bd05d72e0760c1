"""A passage is one action: a straight run through a gate, with a climb in it if it needs one."""

import math
from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.climb.trials import Manoeuvre
from surefoot.compiled import compiled
from surefoot.geometry import Outcome, Pose, apply_outcome, outcome_between
from surefoot.mission.estimates import Attempt, Estimate
from surefoot.mission.layout import Gate, Layout
from surefoot.mission.obstacles import WayUp
from surefoot.navigate.course import Course, distance_inside
from surefoot.navigate.leaps import Prospects
from surefoot.navigate.rays import free_run, is_clear

SECOND_COST = 0.002  # so five more seconds are worth one chance in a hundred of failing
SQUARE = 0.16  # radians by which an edge may be met askew
REACH = 1.0  # wheelbases from a gate within which a passage may begin
RUN_OUT = 1.0  # wheelbases past the last edge at which a skill is taken to end, at the least
SLACK = 3.0  # standard deviations between the aim and forbidden ground
FOOTING = 0.7  # wheelbases before an edge at which the ground matters most
SLIP_RISK = 0.15  # to a skill, times the square of the share of travel that is lost
OVERHEAD = 1.0  # seconds, to hand a run over, speed up and stop
# Standard deviations before any attempt.
SKILL_SPREAD, LEAST_SPREAD = 0.22, 0.06  # wheelbases
DROP_SPREAD, VEER, SWERVE = 0.3, 0.04, 0.07  # of a drop's height, of the distance, and radians

# A lattice: each axis holds the same 64 quantiles of a standard normal, in a different order.
NOISE = np.vectorize(NormalDist().inv_cdf)((np.outer(range(64), (1, 19, 27)) % 64 + 0.5) / 64)


class Traction(NamedTuple):
    """By terrain label: the tracks' travel for each metre gained, and the doubt in that share."""

    travel: Floats
    doubt: Floats


class Dash(NamedTuple):
    """What the robot is handed. Travel is the tracks', and positive in the way that it is going."""

    backwards: bool
    lead: float  # before the manoeuvre
    manoeuvre: Manoeuvre | None
    tail: float
    aim: float  # metres from the start at which it should end
    edges: tuple[float, float]  # and at which it meets the first and last edge of a flight
    alone: bool  # it passes through a dropout zone


class _Aims(NamedTuple):
    """For each pose that a passage can begin from. Lengths are in metres."""

    starts: Ints
    entry: Floats  # where allowed ground ends
    aim: Floats
    spread: Floats  # of the distance gone
    lead: Floats
    tail: Floats
    silent: Floats  # of the way that lies in a dropout zone
    bearings: Floats
    seconds: Floats
    gap: Floats  # to the edge
    footing: Ints  # the terrain label just before the edge


class Passage:
    def __init__(
        self,
        gate: Gate,
        way_up: WayUp | None,
        estimate: Estimate,
        layout: Layout,
        course: Course,
        traction: Callable[[], Traction],
    ) -> None:
        self.gate, self.way_up, self.estimate = gate, way_up, estimate
        self._layout, self._course, self._traction = layout, course, traction
        self._backwards = bool(way_up and way_up.manoeuvre.backwards)
        # A skill was learned with room to spare, and must not run on over a drop.
        build, run_out = layout.build, way_up.run_out if way_up else 0.0
        room = gate.landing - build.radius - SLACK * SKILL_SPREAD * build.length
        self._run_out = max(RUN_OUT * build.length, min(run_out, room))
        self._excess = max(run_out - self._run_out, 0.0)

    @property
    def attempts(self) -> int:
        return len(self.estimate.attempts)

    def chance(self, terrain: int) -> float:
        """Return its chance of working from this terrain. Skills are learned on firm ground."""
        slip = abs(1 - 1 / self._traction().travel[terrain]) if self.way_up else 0.0
        return self.estimate.chance(terrain, SLIP_RISK * float(slip) ** 2)

    def prospects(self, poses: Floats) -> Prospects:
        aims, length, scale = self._aims(poses), self._layout.build.length, self._course.resolution
        starts = poses[aims.starts]
        veer = np.hypot(VEER * aims.aim, LEAST_SPREAD * length / 2)
        prior = np.column_stack([aims.spread, veer, np.full(len(veer), SWERVE)])
        mean, spread = self.estimate.error(prior)
        ahead, left, turn = np.moveaxis(mean + spread[:, None] * NOISE, -1, 0)
        steps = (aims.aim[:, None] + ahead + 1j * left) * np.exp(1j * aims.bearings)[:, None]
        ends = starts[:, None] + np.stack([steps.real, steps.imag, turn], axis=-1)
        safe = _land(self.gate.room, self._course.clearance, starts / scale, ends / scale)
        safe &= aims.aim[:, None] + ahead > aims.entry[:, None]
        seconds = (aims.seconds + self.estimate.delay).clip(OVERHEAD)
        labels, places = np.unique(aims.footing, return_inverse=True)
        chances = np.array([self.chance(label) for label in labels.tolist()])[places]
        worth = chances * np.exp(-SECOND_COST * seconds) / len(NOISE)
        return Prospects(aims.starts, ends, safe * worth[:, None])

    def joins(self, poses: Floats) -> tuple[Floats, Floats]:
        """Return the places that it can begin from, and where it aims from each."""
        aims = self._aims(poses)
        starts = poses[aims.starts, :2]
        way = np.column_stack([np.cos(aims.bearings), np.sin(aims.bearings)])
        return starts, starts + way * aims.aim[:, None]

    def dash(self, pose: Pose) -> Dash:
        """The passage must be on offer at this pose."""
        aims = self._aims(np.array([pose]))
        travel = float(self._traction().travel[aims.footing[0]])
        manoeuvre = self.way_up and self.way_up.with_slip(travel).shortened(self._excess)
        lead, tail, aim, gap = (
            float(each[0]) for each in (aims.lead, aims.tail, aims.aim, aims.gap)
        )
        edges = gap, gap + (self.gate.edge.depth if self.gate.edge else 0)
        return Dash(self._backwards, lead, manoeuvre, tail, aim, edges, bool(aims.silent[0]))

    def is_open(self, pose: Pose, ahead: float) -> bool:
        """Tell whether a straight drive from here would keep within the gate."""
        end = apply_outcome(pose, Outcome(ahead, 0, 0))
        return is_clear(self.gate.room, *np.divide((*pose[:2], *end[:2]), self._course.resolution))

    def learn(self, pose: Pose, next_pose: Pose, seconds: float, upright: bool, safe: bool) -> None:
        """`safe` is whether the robot could drive on."""
        aims = self._aims(np.array([pose]))
        if len(aims.starts) == 0:  # under a skill or a course that has since changed
            return
        way = -1 if self._backwards else 1
        ahead, left, turn = outcome_between(pose, next_pose)
        short = way * ahead - float(aims.aim[0])
        through = way * ahead > aims.entry[0]
        # Where a climb failed says nothing of where one ends; a run that fell short does.
        telling = upright and through and (not self.way_up or short > -self._layout.build.length)
        error = (short + self.estimate.overshoot, way * left, turn) if telling else None
        late = seconds - float(aims.seconds[0])
        attempt = Attempt(int(aims.footing[0]), bool(safe and through), seconds, late, error)
        self.estimate.attempts.append(attempt)

    @cached_property
    def _near(self) -> Floats:
        """Metres from each cell to the ground that only this gate opens."""
        opened = (self.gate.room > 0) & ~self._course.allowed
        rim = math.ceil(REACH * self._layout.build.length / self._course.resolution) + 1
        distance = distance_inside(np.pad(~opened, rim, constant_values=True))
        return distance[rim:-rim, rim:-rim] * self._course.resolution

    def _aims(self, poses: Floats) -> _Aims:
        build, scale, edge = self._layout.build, self._course.resolution, self.gate.edge
        cells = (poses[:, 1::-1] // scale).astype(int).clip(0, np.subtract(self._near.shape, 1))
        bearings = poses[:, 2] + math.pi * self._backwards
        offered = self._near[cells[:, 0], cells[:, 1]] <= REACH * build.length
        lead = beyond = gap = np.zeros(len(poses))
        spread, skill_seconds, advance = LEAST_SPREAD * build.length, 0.0, self.estimate.overshoot
        if edge:
            square = np.cos(bearings - edge.heading)
            gap = (edge[:2] - poses[:, :2]) @ (math.cos(edge.heading), math.sin(edge.heading))
            offered &= (square >= math.cos(SQUARE)) & (gap > 0)
            beyond = (gap + edge.depth) / square.clip(0.5)
            spread = math.hypot(spread, DROP_SPREAD * edge.drop)
            if way_up := self.way_up:
                lead, skill_seconds = (gap - way_up.start) / square.clip(0.5), way_up.seconds
                advance += way_up.start + edge.depth + self._run_out
                beyond = np.maximum(beyond, lead + advance)
                spread = SKILL_SPREAD * build.length
        starts = np.flatnonzero(offered)
        rays = np.column_stack([poses[starts, :2], lead[starts], beyond[starts]]) / scale
        found = scale * _cast(
            (self.gate.room, self._course.clearance, self._course.terrain, self._layout.silent),
            self._traction(),
            rays,
            bearings[starts],
            tuple(
                metres / scale
                for metres in (REACH * build.length, build.longest_run, advance, spread)
            ),
        )
        kept = found[:, 1] > 0
        entry, aim, spreads, lead, tail, silent = found[kept].T
        seconds = OVERHEAD + skill_seconds + (np.abs(lead) + tail) / build.speed
        starts = starts[kept]
        bearings, gap = bearings[starts], gap[starts]
        way = np.column_stack([np.sin(bearings), np.cos(bearings)])
        feet = poses[starts, 1::-1] + way * (gap[:, None] - FOOTING * build.length).clip(0)
        footing = self._course.terrain[tuple((feet // scale).astype(int).T)]
        return _Aims(
            starts, entry, aim, spreads, lead, tail, silent, bearings, seconds, gap, footing
        )


@compiled
def _cast(
    maps: tuple[Floats, Floats, Ints, Mask],
    traction: Traction,
    rays: Floats,
    bearings: Floats,
    sizes: tuple[float, ...],
) -> Floats:
    """Aim each ray at the first place past its gate with room to spare, or else the roomiest.

    A ray is (x, y, lead, least length), in cells. Return the fields of `_Aims` from `entry` to
    `silent`, or zeros.
    """
    room, clearance, terrain, silent = maps
    reach, longest, advance, spread = sizes
    found = np.zeros((len(rays), 6))
    for index in range(len(rays)):
        x, y, lead, least = rays[index]
        dx, dy = math.cos(bearings[index]), math.sin(bearings[index])
        entry = free_run(clearance, x, y, dx, dy, reach)
        if entry > reach or (lead < 0 and free_run(clearance, x, y, -dx, -dy, -lead) < -lead):
            continue
        limit = min(free_run(room, x, y, dx, dy, longest), longest)
        before = lead * traction.travel[terrain[int(y), int(x)]] if lead < 0 else 0.0
        # A run with no climb that has been falling short is made that much longer.
        after, doubt, unheard, best = max(-advance, 0.0), 0.0, 0.0, 0.0
        for run in range(int(limit)):
            row, col = int(y + run * dy), int(x + run * dx)
            kind, wide = terrain[row, col], math.hypot(spread, doubt)
            spare = min(clearance[row, col] / (SLACK * wide), 1.0)
            if run > max(entry, least) and spare > best:
                found[index], best = (entry, float(run), wide, before, after, unheard), spare
                if spare == 1:
                    break
            before += traction.travel[kind] * min(max(lead - run, 0), 1)
            after += traction.travel[kind] * min(max(run + 1 - lead - advance, 0), 1)
            if silent[row, col]:  # elsewhere, the camera can put a short run right
                doubt, unheard = doubt + traction.doubt[kind], unheard + 1
    return found


@compiled
def _land(room: Floats, clearance: Floats, starts: Floats, ends: Floats) -> Mask:
    """Return which runs stay within the gate and end on allowed ground."""
    safe = np.zeros(ends.shape[:2], np.bool_)
    for start, particle in np.ndindex(safe.shape):
        x, y = ends[start, particle, 0], ends[start, particle, 1]
        if is_clear(room, starts[start, 0], starts[start, 1], x, y):
            safe[start, particle] = clearance[int(y), int(x)] > 0
    return safe
