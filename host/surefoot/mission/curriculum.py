"""Which obstacle, if any, is worth learning to climb."""

import math
from collections.abc import Sequence

from surefoot.climb.trials import Manoeuvre
from surefoot.geometry import Pose
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import Build, Kind
from surefoot.mission.skills import KnownSkill

WORTHWHILE = 0.15  # of a crossing's cost that a new skill must promise to save
NEEDLESS = 0.03  # of that cost, under which one more skill adds nothing
HOPED_START = 1.25  # wheelbases before the first riser
HOPED_RUN = 2.5  # wheelbases driven, besides the flight
HOPED_FLIPPING = 1.0  # seconds
HOPED_CHECKS = 20  # all of them passed


def hoped_for(kind: Kind, build: Build) -> KnownSkill:
    """Return about the best that learning could give: the robot drives straight up."""
    seconds = (HOPED_RUN * build.wheelbase + kind.last_edge) / build.speed + HOPED_FLIPPING
    start = HOPED_START * build.wheelbase
    return KnownSkill(kind, Manoeuvre(False, ()), start, seconds, HOPED_CHECKS, HOPED_CHECKS)


def unlearned(navigator: MissionNavigator, practised: Sequence[Kind]) -> list[Kind]:
    """Return one of each kind of obstacle that has no working skill, and might be given one."""
    build, kinds = navigator.layout.build, list[Kind]()
    failed = set(practised) - {skill.kind for skill in navigator.skills}
    served = {p.gate.name for p in navigator.passages.values() if not p.estimate.discredited}
    gates = navigator.layout.gates
    for kind in sorted(gate.climb for gate in gates if gate.climb and gate.name not in served):
        beaten = any(kind.rise >= other.rise and kind.steps >= other.steps for other in failed)
        covered = any(kind.is_like(other, build) for other in (*kinds, *practised))
        if kind.rise < build.wheelbase and not beaten and not covered:
            kinds.append(kind)
    return kinds


def worth_learning(navigator: MissionNavigator, start: Pose, kinds: Sequence[Kind]) -> Kind | None:
    """Return the lowest of the kinds that the best route needs, if that route is much better.

    With a way round, nothing is judged until the robot has driven enough to know its cost.
    """
    if not kinds:
        return None
    stuck = not navigator.has_way(start, navigator.skills)

    def cost(more: Sequence[Kind]) -> float:
        skills = [*navigator.skills, *(hoped_for(kind, navigator.layout.build) for kind in more)]
        if not navigator.has_way(start, skills):
            return math.inf
        return navigator.cost_with(start, skills) or 1.0

    least = cost(kinds)
    if least == math.inf or not (stuck or least < (1 - WORTHWHILE) * cost([])):
        return None
    needed = list(kinds)
    for kind in reversed(kinds):
        others = [other for other in needed if other != kind]
        if others and cost(others) <= (1 + NEEDLESS) * least:
            needed = others
    return needed[0]
