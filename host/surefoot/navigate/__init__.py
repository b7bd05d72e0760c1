"""Learning to reach a goal across terrains whose effect on the robot is not known."""

from surefoot.navigate.course import Course
from surefoot.navigate.navigator import Navigator
from surefoot.navigate.planning.solve import solve
from surefoot.navigate.rewards import Rewards

__all__ = ["Course", "Navigator", "Rewards", "solve"]
