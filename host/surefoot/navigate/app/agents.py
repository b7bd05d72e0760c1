"""What a task tells a built-in agent about the robot."""

from collections.abc import Callable
from functools import partial
from typing import Any

from surefoot.robots.settings import RobotSection


def built_in_agent(name: str, robot: RobotSection) -> str | Callable[..., Any]:
    """Return the agent as `Navigator` takes it. Only `follower` is told the nominal moves."""
    if name != "follower" or not (gauge := robot.turning_gauge):
        return name
    from surefoot.navigate.agents.follower import Follower, nominal_move  # which loads scipy

    moves = {action: nominal_move(*travel, gauge) for action, travel in robot.actions.items()}
    return partial(Follower, moves=moves)
