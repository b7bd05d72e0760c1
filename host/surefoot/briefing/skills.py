"""The skills that a mission is given."""

import math
from pathlib import Path

from surefoot.climb.trials import MOST_MOVES
from surefoot.errors import InputError
from surefoot.tasks.changes import changes
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.skill import SkillFile, skill_paths

# Flippers folded further under have their tips near the centre of mass, and raising them again
# can throw the robot onto its nose.
FURTHEST_UNDER = -0.75 * math.pi
EXTRA_STEPS = 6  # at most, beside a manoeuvre's moves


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
        differing = [f"body.{key}" for key in changes(skill.body, task.robot.body)]
        limits = changes(skill.limits, task.robot.limits)
        limits.pop("silence", None)
        if skill.limits.flipper_min > task.robot.limits.flipper_min:
            del limits["flipper_min"]
        if differing := differing + [f"limits.{key}" for key in limits]:
            raise InputError(
                f"{path} was learned on a robot with another {differing[0]}; "
                "leave it out, or learn it again on this robot"
            )
    return skills
