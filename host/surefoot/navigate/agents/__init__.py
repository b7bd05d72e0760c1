"""The learners behind `Navigator`."""

import numpy as np

from surefoot.navigate.agents.agent import Agent
from surefoot.navigate.agents.rmax import RamRmax, Rmax
from surefoot.navigate.agents.surefoot import Surefoot
from surefoot.navigate.course import Course


def make_agent(name: str, course: Course, actions: int, rng: np.random.Generator) -> Agent:
    if name == "fitted-q":
        from surefoot.navigate.agents.fitted_q import FittedQ  # scikit-learn is slow to load

        return FittedQ(course, actions, rng)
    kinds: dict[str, type[Agent]] = {"surefoot": Surefoot, "ram-rmax": RamRmax, "rmax": Rmax}
    return kinds[name](course, actions, rng)
