"""What a learner sees of a trial."""

import math
from typing import Literal, NamedTuple

TRIAL_SECONDS = 40.0
LEVEL = math.radians(10)  # the most pitch of a robot that stands on top

TrialEnd = Literal["climbed", "tipped", "unfinished"]


class Observation(NamedTuple):
    """Noisy readings. Time and the tracks' travel count from the start of the trial."""

    time: float
    x: float  # of the robot's centre, past the first riser
    z: float  # of the robot's centre, above where it is when standing on the floor
    pitch: float
    flipper: float
    travel: float
