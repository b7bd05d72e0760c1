"""Where a straight run through a gate can begin, and how far it should go from there."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.mission import constants as const
from surefoot.mission.layout import Gate, Layout
from surefoot.mission.obstacles import KnownSkill
from surefoot.mission.traction import Traction
from surefoot.navigate.course import Course
from surefoot.navigate.masks import depth_in, free_run


class Aims(NamedTuple):
    """The planned run from each pose at which a passage can begin. Lengths are in metres."""

    starts: Ints  # indices of those poses
    entry: Floats  # distance at which allowed ground ends
    aim: Floats  # where the run should end
    spread: Floats  # standard deviation of the distance gone
    lead: Floats  # the tracks' travel before the skill
    tail: Floats  # and after it, or in all if there is none
    in_dropout: Floats  # length of the run that lies in a dropout zone
    bearings: Floats
    seconds: Floats
    gap: Floats  # to the edge
    terrain: Ints  # the terrain label just before the edge


class Aimer:
    """Plans straight runs through one gate, with a skill if the gate is a climb."""

    def __init__(
        self, gate: Gate, skill: KnownSkill | None, layout: Layout, course: Course
    ) -> None:
        self._gate, self._skill, self._layout, self._course = gate, skill, layout, course
        self.backwards = bool(skill and skill.manoeuvre.backwards)
        # A skill was learned with room to spare, and must not run on over a drop.
        build, run_out = layout.build, skill.run_out if skill else 0.0
        room = gate.landing - build.radius - const.AIM_MARGIN * const.SKILL_SPREAD * build.wheelbase
        self._run_out = max(const.LEAST_RUN_OUT * build.wheelbase, min(run_out, room))
        self.excess = max(run_out - self._run_out, 0.0)  # metres to take off the skill's end

    def aims(self, poses: Floats, traction: Traction, overshoot: float) -> Aims:
        """Plan a run from each pose that allows one. Past runs went `overshoot` metres too far."""
        build, course, edge = self._layout.build, self._course, self._gate.edge
        scale = course.resolution
        places = poses[:, :2] - course.origin
        cells = (places[:, ::-1] // scale).astype(int).clip(0, np.subtract(self._near.shape, 1))
        bearings = poses[:, 2] + math.pi * self.backwards
        offered = self._near[cells[:, 0], cells[:, 1]]
        lead = least = gap = np.zeros(len(poses))
        spread, skill_seconds, advance = const.RUN_SPREAD * build.wheelbase, 0.0, overshoot
        if edge:
            square = np.cos(bearings - edge.heading)
            gap = (edge[:2] - poses[:, :2]) @ (math.cos(edge.heading), math.sin(edge.heading))
            offered &= (square >= math.cos(const.MOST_SKEW)) & (gap > 0)
            least = (gap + edge.depth) / square.clip(0.5)
            spread = math.hypot(spread, const.DROP_SPREAD * edge.drop)
            if skill := self._skill:
                lead, skill_seconds = (gap - skill.start) / square.clip(0.5), skill.seconds
                advance += skill.start + edge.depth + self._run_out
                least = np.maximum(least, lead + advance)
                spread = const.SKILL_SPREAD * build.wheelbase
        starts = np.flatnonzero(offered)
        found = scale * _cast_rays(
            (self._gate.clearance, course.clearance, course.terrain, self._layout.dropout),
            traction,
            np.column_stack([places[starts], lead[starts], least[starts]]) / scale,
            bearings[starts],
            np.array([const.START_RANGE * build.wheelbase, build.longest_run, advance, spread])
            / scale,
            const.AIM_MARGIN,
        )
        kept = found[:, 1] > 0
        starts, (entry, aim, sigma, lead, tail, dropout) = starts[kept], found[kept].T
        seconds = const.RUN_OVERHEAD + skill_seconds + (np.abs(lead) + tail) / build.speed
        bearings, gap = bearings[starts], gap[starts]
        way = np.column_stack([np.sin(bearings), np.cos(bearings)])
        approach = (gap[:, None] - const.APPROACH * build.wheelbase).clip(0)
        feet = places[starts, ::-1] + way * approach
        labels = course.terrain[tuple((feet // scale).astype(int).T)]
        return Aims(starts, entry, aim, sigma, lead, tail, dropout, bearings, seconds, gap, labels)

    @cached_property
    def _near(self) -> Mask:
        """The cells near enough to the gate for a passage to begin there."""
        opened = (self._gate.clearance > 0) & ~self._course.allowed
        reach = const.START_RANGE * self._layout.build.wheelbase
        return depth_in(~opened) * self._course.resolution <= reach


@compiled
def _cast_rays(
    maps: tuple[Floats, Floats, Ints, Mask],
    traction: Traction,
    rays: Floats,
    bearings: Floats,
    sizes: Floats,
    margin: float,
) -> Floats:
    """Aim each ray at the first place past its gate with room to spare, or else the roomiest.

    Lengths are in cells. A ray is (x, y, lead, least length), and `advance` is the ground that the
    skill covers. Return the fields of `Aims` from `entry` to `in_dropout`, or zeros.
    """
    gate_clearance, clearance, terrain, dropout = maps
    reach, longest, advance, spread = sizes
    found = np.zeros((len(rays), 6))
    for index in range(len(rays)):
        x, y, lead, least = rays[index]
        dx, dy = math.cos(bearings[index]), math.sin(bearings[index])
        entry = free_run(clearance, x, y, dx, dy, reach)
        if entry > reach or (lead < 0 and free_run(clearance, x, y, -dx, -dy, -lead) < -lead):
            continue
        limit = min(free_run(gate_clearance, x, y, dx, dy, longest), longest)
        before = lead * traction.travel[terrain[int(y), int(x)]] if lead < 0 else 0.0
        # A run with no climb that has been falling short is made that much longer.
        after, slip_spread, in_dropout, best = max(-advance, 0.0), 0.0, 0.0, 0.0
        for run in range(int(limit)):
            row, col = int(y + run * dy), int(x + run * dx)
            label, wide = terrain[row, col], math.hypot(spread, slip_spread)
            spare = min(clearance[row, col] / (margin * wide), 1.0)
            if run > max(entry, least) and spare > best:
                found[index], best = (entry, float(run), wide, before, after, in_dropout), spare
                if spare == 1:
                    break
            before += traction.travel[label] * min(max(lead - run, 0), 1)
            after += traction.travel[label] * min(max(run + 1 - lead - advance, 0), 1)
            if dropout[row, col]:  # elsewhere, the camera can put a short run right
                slip_spread += traction.spread[label]
                in_dropout += 1
    return found
