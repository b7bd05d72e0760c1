"""Turns a mission's task and its saved skills into what the learner is told."""

import math
from pathlib import Path

import numpy as np

from surefoot.climb.app.skill import SkillFile, check_robot, skill_paths
from surefoot.climb.app.task import ObstacleSection
from surefoot.climb.trials import MOST_MOVES
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.mission.app.task import MissionTask
from surefoot.mission.curriculum import optimistic_skill
from surefoot.mission.layout import Layout
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.obstacles import KnownSkill, Obstacle, Profile, RobotSpec
from surefoot.navigate import Course
from surefoot.navigate.app.course import drawn_course
from surefoot.navigate.app.grids import grid_of
from surefoot.navigate.app.painting import paint_on
from surefoot.robots.tracked.settings import StairsSection

ELBOW_ROOM = 0.06  # wheelbases, for the error in a pose
HIGHEST_DROP = 2 / 3  # wheelbases; the simulated robot noses over from about 0.8
DRIVING_SHARE = 0.6  # of the executor's time limit; the rest is for flippers and for slip
# Flippers folded further under have their tips near the centre of mass, and raising them again
# can throw the robot onto its nose.
FURTHEST_UNDER = -0.75 * math.pi
EXTRA_STEPS = 6  # at most, beside a manoeuvre's moves


def robot_spec(task: MissionTask) -> RobotSpec:
    size, limits, drop = task.robot.body.scaled(), task.robot.limits, task.climbing.highest_drop
    length = size["wheelbase"]
    # The footprint's corners are rounded, like the wheels there.
    wheel = size["wheel_radius"]
    corner = math.hypot(*(side / 2 - wheel for side in task.robot.footprint)) + wheel
    return RobotSpec(
        length,
        corner + ELBOW_ROOM * length,
        limits.speed,
        DRIVING_SHARE * limits.duration * limits.speed,
        HIGHEST_DROP * length if drop is None else drop,
    )


def obstacle_profile(section: StairsSection | ObstacleSection) -> Profile:
    return Profile(section.rise, section.steps, section.run)


def obstacles_of(task: MissionTask) -> list[Obstacle]:
    return [
        Obstacle(each.x, each.y, each.heading, obstacle_profile(each), each.width, each.landing)
        for each in task.obstacles
    ]


def layout_of(task: MissionTask, ground: Course | None = None) -> Layout:
    """Return the layout on this ground, or else on the course as the task draws it."""
    ground = ground or drawn_course(task)
    dropout = paint_on(grid_of(ground), task.radio.dropout)
    return Layout(ground, dropout, obstacles_of(task), robot_spec(task))


def mission_course(task: MissionTask, layout: Layout) -> Course:
    """Return the course with one terrain, having checked that a good climber could cross it."""
    ground, start = drawn_course(task), Pose(*task.course.start)
    ground.check_start(start)
    keep_off = f"{layout.build.radius:.2f} m from every edge of an obstacle"
    at_start = np.zeros_like(ground.goal)
    at_start[ground.cell_of(start)] = True
    for name, cells in (("start", at_start), ("goal", ground.goal)):
        if not (cells & layout.level).any():
            raise InputError(f"the robot's body does not fit at the {name}; keep it {keep_off}")
        if not (cells & layout.allowed).any():
            raise InputError(f"the {name} is in a dropout zone; move it to where the link works")
    course = ground.replace(allowed=layout.allowed)
    hopes = [optimistic_skill(obstacle.profile, layout.build) for obstacle in layout.obstacles]
    if not MissionNavigator(course, layout, task.robot.actions, []).has_way(start, hopes):
        raise InputError(
            "the goal cannot be reached, even by climbing. An obstacle is climbed from its front, "
            f"the robot's centre stops only {keep_off}, and it drives off nothing over "
            f"{layout.build.highest_drop:.2f} m (climbing.highest_drop)"
            + ". A climb or a dropout needs room to turn beside walls" * bool(ground.walls.any())
            + "; leave it a way"
        )
    return course


def saved_skills(task: MissionTask) -> list[SkillFile]:
    return [skill for path in task.climbing.skills for skill in _skills_at(path, task)]


def skills_in(folder: Path) -> list[SkillFile]:
    """Return those that are ready to use in the folder of a climb or a mission."""
    return [skill for path in skill_paths(folder) if _is_usable(skill := SkillFile.load(path))]


def _is_usable(skill: SkillFile) -> bool:
    angles = [0.0, *(move.target for move in skill.moves if move.control == "flipper")]
    fits = len(skill.moves) + EXTRA_STEPS <= MOST_MOVES
    return skill.learned and fits and angles[-1] >= FURTHEST_UNDER - 1e-3


def _skills_at(path: Path, task: MissionTask) -> list[SkillFile]:
    skills = skills_in(path) if path.is_dir() else [*filter(_is_usable, [SkillFile.load(path)])]
    if not skills:
        raise InputError(
            f"{path} holds no learned skill of up to {MOST_MOVES - EXTRA_STEPS} moves that leaves "
            "the flippers where they can safely be raised; give a skill.json, "
            "or the folder of a run that learned one"
        )
    for skill in skills:
        check_robot(skill, path, task.robot.body, task.robot.limits)
    return skills


def known_skill(skill: SkillFile) -> KnownSkill:
    task, profile, seconds = skill.task, obstacle_profile(skill.obstacle), skill.seconds or 0.0
    run_out = task.start + skill.manoeuvre.travel - skill.lost - task.last_edge
    return KnownSkill(
        profile, skill.manoeuvre, -task.start, seconds, skill.attempts, skill.climbs, run_out
    )
