"""A skill on a real robot that no camera is watching."""

from surefoot.experiments.climb.options import skill_of
from surefoot.experiments.climb.placing import have_robot_placed
from surefoot.experiments.desk import Desk
from surefoot.experiments.person import Person
from surefoot.robots.tracked import TrackedRobot
from surefoot.tasks.skill import SkillFile


def attempt_unwatched(
    robot: TrackedRobot, saved: SkillFile, desk: Desk, alone: bool
) -> tuple[str, float]:
    """Return the ending as the robot tells it, `done` if all went well, and the seconds."""
    skill, ask = skill_of(saved.manoeuvre.moves, saved.limits), Person(robot, desk).ask
    try:
        have_robot_placed(robot, saved.limits, saved.task.gap, saved.backwards, ask)
        robot.rearm()
        outcome = robot.run_skill(skill, finish_if_link_drops=alone)
    except BaseException:
        robot.stop()
        raise
    return outcome.ending, outcome.duration
