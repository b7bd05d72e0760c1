"""A fresh attempt at a finished skill, from which nothing is learned."""

from surefoot.climb.trials import Checked, Manoeuvre
from surefoot.experiments.climb.options import skill_of
from surefoot.experiments.climb.rig import ClimbRig
from surefoot.tasks.tracked import LimitsSection


def check(rig: ClimbRig, manoeuvre: Manoeuvre, limits: LimitsSection, *, alone: bool) -> Checked:
    rig.begin(manoeuvre.backwards)
    outcome = rig.run_skill(skill_of(manoeuvre.moves, limits), alone=alone)
    return Checked(rig.end or "unfinished", outcome.duration)
