"""Names that users choose from, kept apart so that listing them loads nothing heavy."""

from typing import Literal, get_args

AgentName = Literal["surefoot", "ram-rmax", "rmax", "fitted-q"]
AGENTS: tuple[str, ...] = get_args(AgentName)

MethodName = Literal["surefoot", "paper"]
RewardName = Literal["satisficing", "optimal"]
