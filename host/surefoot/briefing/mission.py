"""From a mission's task to what its learner is told."""

import math

import numpy as np

from surefoot.briefing.course import drawn_course, paint
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.mission.curriculum import hoped_for
from surefoot.mission.layout import Layout
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import Build, Kind, Obstacle
from surefoot.mission.skills import KnownSkill
from surefoot.navigate import Course
from surefoot.tasks.climb import ObstacleSection
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.skill import SkillFile
from surefoot.tasks.tracked import StairsSection

ELBOW_ROOM = 0.06  # wheelbases, for the error in a pose
HIGHEST_DROP = 2 / 3  # wheelbases; the simulated robot noses over from about 0.8
DRIVING_SHARE = 0.6  # of the executor's time limit; the rest is for flippers and for slip


def build_of(task: MissionTask) -> Build:
    size, limits, drop = task.robot.body.scaled(), task.robot.limits, task.climbing.highest_drop
    length = size["wheelbase"]
    corner = math.hypot(length, size["track_gauge"]) / 2 + size["wheel_radius"]
    return Build(
        length,
        corner + ELBOW_ROOM * length,
        limits.speed,
        DRIVING_SHARE * limits.duration * limits.speed,
        HIGHEST_DROP * length if drop is None else drop,
    )


def obstacle_kind(section: StairsSection | ObstacleSection) -> Kind:
    return Kind(section.rise, section.steps, section.run)


def obstacles_of(task: MissionTask) -> list[Obstacle]:
    return [
        Obstacle(each.x, each.y, each.heading, obstacle_kind(each), each.width, each.landing)
        for each in task.obstacles
    ]


def layout_of(task: MissionTask) -> Layout:
    course = drawn_course(task.course)
    dropout = paint(task.radio.dropout, course.terrain.shape, course.resolution)
    return Layout(course.allowed, dropout, course.resolution, obstacles_of(task), build_of(task))


def known_skill(skill: SkillFile) -> KnownSkill:
    task, kind, seconds = skill.task, obstacle_kind(skill.obstacle), skill.seconds or 0.0
    run_out = task.start + skill.manoeuvre.travel - skill.lost - task.last_edge
    return KnownSkill(
        kind, skill.manoeuvre, -task.start, seconds, skill.attempts, skill.climbs, run_out
    )


def mission_course(task: MissionTask, layout: Layout) -> Course:
    """Return the course with one terrain, having checked that a good climber could cross it."""
    ground, start = drawn_course(task.course), Pose(*task.course.start)
    ground.check_start(start)
    keep_off = f"{layout.build.radius:.2f} m from every edge of an obstacle"
    at_start = np.zeros_like(ground.goal)
    at_start[ground.cell_of(start)] = True
    for name, cells in (("start", at_start), ("goal", ground.goal)):
        if not (cells & layout.level).any():
            raise InputError(f"the robot's body does not fit at the {name}; keep it {keep_off}")
        if not (cells & layout.allowed).any():
            raise InputError(f"the {name} is in a dropout zone; move it to where the link works")
    course = Course(ground.terrain, layout.allowed, ground.goal, ground.resolution)
    hopes = [hoped_for(obstacle.kind, layout.build) for obstacle in layout.obstacles]
    if not MissionNavigator(course, layout, task.robot.actions, []).has_way(start, hopes):
        raise InputError(
            "the goal cannot be reached, even by climbing. An obstacle is climbed from its front, "
            f"the robot's centre stops only {keep_off}, and it drives off nothing over "
            f"{layout.build.highest_drop:.2f} m (climbing.highest_drop); leave it a way"
        )
    return course
