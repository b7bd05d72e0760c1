"""A climbing plan, and how far the robot has got with it."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from surefoot.climb.observations import Observation
from surefoot.climb.trials import Move, Planned
from surefoot.tasks.skill import MoveSection

NEAR_ANGLE, NEAR_SHARE = 0.05, 0.97
INTENTIONS = {
    ("flipper", 1): "Turn the flippers up and back",
    ("flipper", -1): "Turn the flippers forward and down",
    ("travel", 1): "Run the tracks forwards",
    ("travel", -1): "Run the tracks in reverse",
}


def plan_in_words(plan: Planned, seen: Sequence[Observation]) -> dict[str, Any]:
    """`seen` is what has been seen since the plan was made."""
    steps = [move_in_words(move) for move in plan.moves]
    for intention, repeats in itertools.groupby(plan.then):
        count = len(list(repeats))
        steps.append(f"{INTENTIONS[intention]}{f', {count} steps' * (count > 1)}.")
    return {"steps": steps, "current": _current(plan.moves, seen)}


def move_in_words(move: Move) -> str:
    return MoveSection.model_construct(**move._asdict()).in_words()


def _current(moves: Sequence[Move], seen: Sequence[Observation]) -> int:
    """A robot that runs a skill tells its steps only afterwards, so go by its readings."""
    step, origin = 0, seen[0].travel if seen else 0.0
    for now in seen:
        if step < len(moves) - 1 and _is_over(moves[step], now, now.travel - origin):
            step, origin = step + 1, now.travel
    return step


def _is_over(move: Move, now: Observation, travelled: float) -> bool:
    if move.control == "flipper":
        return abs(now.flipper - move.target) < NEAR_ANGLE
    if move.until_pitch and now.pitch / move.until_pitch >= 1:
        return True
    return math.copysign(1, move.target) * travelled >= NEAR_SHARE * abs(move.target) - 0.02
