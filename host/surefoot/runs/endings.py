"""How an episode, a crossing or a trial can end, as the terminal and the reports show it."""

from typing import NamedTuple


class Look(NamedTuple):
    words: str
    colour: str
    marker: str  # matplotlib's


GOOD, BAD, NEITHER = ("#009e73", "o"), ("#d55e00", "X"), ("#777777", "s")

EPISODE_ENDINGS = {
    "goal": Look("reached the goal", *GOOD),
    "out": Look("left the bounds", *BAD),
    "limit": Look("was cut short", *NEITHER),
}
TRIAL_ENDINGS = {
    "climbed": Look("climbed", *GOOD),
    "tipped": Look("tipped over", *BAD),
    "unfinished": Look("did not get up", *NEITHER),
}
MISHAPS = {"stuck": Look("stuck at an edge", *BAD), "silent": Look("lost its link", *BAD)}
ENDINGS = EPISODE_ENDINGS | TRIAL_ENDINGS | MISHAPS
